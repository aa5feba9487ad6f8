"""The scheduled fixity audit, in slices."""

import time
from contextlib import aclosing
from typing import Annotated

from msgspec import Meta
from sqlalchemy import Connection

from accessio.services.ingest.messages import AuditFiles
from accessio.services.ingest.preservation import audits
from accessio.shared.context import Context
from accessio.shared.db.database import lock, settings_of
from accessio.shared.queue import inspection, outbox
from accessio.shared.service import Commit
from accessio.shared.settings import FromEnvironment
from accessio.shared.storage.inventory import first_use
from accessio.shared.text.w3c_time import DAY

SLICE_SECONDS = 30.0
MOST_DAYS = 36_500  # more may lead past the last date that can be written


class AuditSettings(FromEnvironment, frozen=True, kw_only=True):
    audit_days: Annotated[float, Meta(ge=0)] = 7  # 0 for no scheduled audits


async def audit_slice(context: Context, batch: list[AuditFiles]) -> Commit:
    (position,), kept = batch, []
    deadline = time.monotonic() + SLICE_SECONDS
    async with aclosing(audits.pages(context, position)) as pages:
        async for findings, position in pages:  # noqa: B007
            kept += audits.worth_keeping(findings)
            if time.monotonic() > deadline:
                break

    def commit(tx: Connection) -> None:
        audits.keep_findings(tx, kept, position)
        outbox.send(tx, [] if audits.is_over(position) else [position])

    return commit


def under_way(connection: Connection) -> bool:
    return inspection.has_live(connection, AuditFiles)


def start_audit(tx: Connection) -> None:
    """Unless one is under way."""
    lock(tx, ["audit"])
    if not under_way(tx):
        inspection.cancel(tx, AuditFiles)
        outbox.send(tx, [AuditFiles(started_at=time.time())])


def next_audit_at(connection: Connection) -> float | None:
    """None while audits are off, or there is nothing that could have files."""
    last = audits.last_audit(connection)
    since = last["started_at"] if last else first_use(connection)
    days = min(settings_of(connection).of(AuditSettings).audit_days, MOST_DAYS)
    return since + days * DAY if days and since else None


async def start_when_due(context: Context) -> None:
    due = await context.database.read(next_audit_at)
    if due and due <= time.time():
        await context.database.write(start_audit)
