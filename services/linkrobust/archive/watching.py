"""Looks at cited addresses again, for rot and for drift from their snapshots."""

import time
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.linkrobust.archive import mementos
from accessio.services.linkrobust.archive.capture import NoSnapshot, visit
from accessio.services.linkrobust.archive.content import similarity
from accessio.services.linkrobust.archive.recording import Recording
from accessio.services.linkrobust.messages import CheckSnapshot
from accessio.services.linkrobust.settings import DAY, LinkSettings
from accessio.shared.context import Context
from accessio.shared.db.database import settings_of, storable
from accessio.shared.db.tables.links import document_links, snapshots
from accessio.shared.fetching import HostBusy
from accessio.shared.fetching.urls import host_of
from accessio.shared.links.statuses import LinkStatus
from accessio.shared.queue import outbox
from accessio.shared.service import Commit, Wait

# Below this share of text in common with its snapshot, a page has drifted.
DRIFT = 0.75
# An address that does not answer is rotten after this many checks in a row.
FAILURES_TO_ROT = 3
CHECKS_AT_A_TIME = 1000

_s = snapshots.c


def queue_checks(tx: Connection, which: sa.ColumnElement[bool]) -> int:
    later = time.time() + settings_of(tx).of(LinkSettings).link_check_days * DAY
    claim = snapshots.update().where(which).values(next_check_at=later).returning(_s.id, _s.url)
    rows: Sequence[sa.Row[Any]] = tx.execute(claim).all()
    outbox.send(
        tx, (CheckSnapshot(snapshot_id=row.id, host=host_of(row.url)[:255]) for row in rows)
    )
    return len(rows)


def cited_by(*conditions: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    cites = document_links.c.snapshot_id == _s.id
    return sa.exists().where(cites, document_links.c.status != LinkStatus.REMOVED, *conditions)


async def queue_due_checks(context: Context) -> None:
    if context.settings.of(LinkSettings).link_check_days:
        is_due = _s.next_check_at <= time.time()
        due = sa.select(_s.id).where(is_due, cited_by()).limit(CHECKS_AT_A_TIME).correlate(None)
        await context.database.write(queue_checks, _s.id.in_(due) & is_due)


async def check_snapshot(context: Context, batch: list[CheckSnapshot]) -> Commit | None:
    (work,) = batch
    if (snapshot := await context.database.read(mementos.snapshot_by_id, work.snapshot_id)) is None:
        return None
    seen: dict[str, Any]
    try:
        now = await visit(context, Recording(context.fetcher, len), snapshot.url)
        share = similarity(snapshot.sketch, now.content.sketch)
        health = "drifted" if share < DRIFT else "unchanged"
        seen = {"health": health, "similarity": share, "failures": 0, "health_note": None}
    except HostBusy as busy:
        raise Wait(busy.retry_after) from None
    except NoSnapshot as failure:
        failures = snapshot.failures + 1
        rotten = (failure.status == LinkStatus.DEAD and not failure.transient) or (
            failures >= FAILURES_TO_ROT and failure.transient
        )
        health = "rotten" if rotten else "failing"
        seen = {
            "health": health,
            "similarity": None,
            "failures": failures,
            "health_note": storable(str(failure)),
        }
        if failure.transient and not rotten:
            seen["next_check_at"] = min(snapshot.next_check_at, time.time() + DAY)
    update = snapshots.update().filter_by(id=snapshot.id).values(checked_at=time.time(), **seen)
    return lambda tx: tx.execute(update)
