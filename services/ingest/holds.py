"""When much of a source changes or vanishes at once, the publisher's site is the likelier cause.

Such changes are held, under one notice, until staff decide or the site comes right.
"""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.ledger import Ledger, ledgers
from accessio.services.ingest.revisions import is_bulk
from accessio.services.ingest.sightings import keep, revise
from accessio.services.ingest.staging import Staged, stage, take_staged
from accessio.shared.database import insert_or
from accessio.shared.errors import Conflict
from accessio.shared.tables.records import records, source_holds, staged_changes

_h, _r = source_holds.c, records.c


def hold_changes(ledger: Ledger, run_id: str, changes: Sequence[Staged], reason: str) -> None:
    stage(ledger, [change._replace(kind="on_hold") for change in changes])
    for record, seen, _ in changes:
        ledger.log(run_id, "on_hold", reason, seen.draft, record)
    _raise(ledger, "changed", run_id, reason)


def notice_absences(ledger: Ledger, run_id: str) -> None:
    """After a complete walk. A record that is no longer listed is noted, and always kept."""
    absent = _absent(ledger, run_id)
    gone = ledger.count(absent)
    if gone and is_bulk(gone, of := ledger.count(_r.gone_at.is_(None))):
        _raise(ledger, "vanished", run_id, f"{gone} of {of} records left the listing at once.")
        return
    _lift(ledger, "vanished")
    for record in ledger.find(absent) if gone else ():
        record.gone_at = ledger.now
        ledger.touch(record)
        reason = f"“{record.draft.title}” is no longer listed. Its record is kept."
        ledger.log(run_id, "gone", reason, record=record)


def lift_if_empty(ledger: Ledger) -> None:
    _lift(ledger, "changed", ~sa.exists().where(_on_hold(ledger)))


def resolve_hold(tx: Connection, source_id: str, accept: bool) -> int:
    """Make versions of the held changes, or pass over them for good. Returns how many."""
    with ledgers(tx, [source_id]) as opened:
        ledger = opened[source_id]
        lifted = source_holds.delete().where(_h.source_id == source_id)
        holds = {row.kind: row.run_id for row in tx.execute(lifted.returning(_h.kind, _h.run_id))}
        if not holds:
            raise Conflict(f"Nothing of {source_id} is on hold")
        changes = take_staged(ledger, _on_hold(ledger))
        ledger.load_versions(change.record for change in changes)
        for record, seen, _ in changes:
            if accept and record.status != "rejected":
                revise(ledger, record, seen)
            else:
                keep(record, seen)
                ledger.touch(record)
    if "vanished" not in holds:
        return len(changes)
    gone = records.update().where(_r.source_id == source_id, _absent(ledger, holds["vanished"]))
    return len(changes) + tx.execute(gone.values(gone_at=ledger.now)).rowcount


def _absent(ledger: Ledger, run_id: str) -> sa.ColumnElement[bool]:
    return _r.gone_at.is_(None) & (_r.listed_at < ledger.sequence(run_id))


def _on_hold(ledger: Ledger) -> sa.ColumnElement[bool]:
    return (staged_changes.c.source_id == ledger.source_id) & (staged_changes.c.kind == "on_hold")


def _raise(ledger: Ledger, kind: str, run_id: str, reason: str) -> None:
    hold = {"source_id": ledger.source_id, "kind": kind, "run_id": run_id, "reason": reason}
    insert = insert_or(ledger.tx, source_holds).values(since=ledger.now, **hold)
    ledger.tx.execute(insert.on_conflict_do_nothing())


def _lift(ledger: Ledger, kind: str, *where: sa.ColumnElement[bool]) -> None:
    ours = (_h.source_id == ledger.source_id, _h.kind == kind)
    ledger.tx.execute(source_holds.delete().where(*ours, *where))
