"""When much of a source changes or vanishes at once, the publisher's site is the likelier cause.

Such changes wait, under one notice, until staff decide or the site comes right.
"""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.alerts.events import NAMING, announce_gone
from accessio.services.ingest.identity.revising import keep, revise
from accessio.services.ingest.identity.rules import is_bulk
from accessio.services.ingest.identity.staging import Staged, stage, take_staged
from accessio.services.ingest.records.record_set import RecordSet, record_sets
from accessio.shared.db.tables.records import quarantines, records, staged_changes
from accessio.shared.db.upsert import insert_missing
from accessio.shared.errors import Conflict
from accessio.shared.records.statuses import (
    StagedKind,
)
from accessio.shared.sources.runs import RowOutcome

_h, _r = quarantines.c, records.c


def quarantine_changes(
    record_set: RecordSet, run_id: str, changes: Sequence[Staged], reason: str
) -> None:
    stage(record_set, [change._replace(kind=StagedKind.QUARANTINED) for change in changes])
    for record, seen, _ in changes:
        record_set.log.add_sighting(seen, RowOutcome.ON_HOLD, reason, record)
    _raise(record_set, "changed", run_id, reason)


def notice_absences(record_set: RecordSet, run_id: str) -> None:
    """After a complete walk. A record that is no longer listed is noted, and always kept."""
    absent = _absent(record_set, run_id)
    gone = record_set.count(absent)
    if gone and is_bulk(gone, of := record_set.count(_r.gone_at.is_(None))):
        _raise(record_set, "vanished", run_id, f"{gone} of {of} records left the listing at once.")
        return
    _lift(record_set, "vanished")
    missed = record_set.find(absent) if gone else []
    for record in missed:
        record.gone_at = record_set.now
        reason = f"“{record.draft.title}” is no longer listed. Its record is kept."
        record_set.log.add(run_id, RowOutcome.GONE, reason, record=record)
    if missed:
        announce_gone(record_set.tx, missed)


def lift_if_empty(record_set: RecordSet) -> None:
    _lift(record_set, "changed", ~sa.exists().where(_quarantined(record_set)))


def end_quarantine(tx: Connection, source_id: str, accept: bool) -> int:
    """Make versions of the quarantined changes, or pass over them for good. Returns how many."""
    with record_sets(tx, [source_id]) as opened:
        record_set = opened[source_id]
        lifted = quarantines.delete().where(_h.source_id == source_id)
        kinds = {row.kind: row.run_id for row in tx.execute(lifted.returning(_h.kind, _h.run_id))}
        if not kinds:
            raise Conflict(f"Nothing of {source_id} is on hold")
        changes = take_staged(record_set, _quarantined(record_set))
        record_set.history.load(change.record for change in changes)
        for record, seen, _ in changes:
            if accept and not record.is_turned_down:
                revise(record_set, record, seen)
            else:
                keep(record, seen)
    if "vanished" not in kinds:
        return len(changes)
    gone = records.update().where(_r.source_id == source_id, _absent(record_set, kinds["vanished"]))
    missed = tx.execute(gone.values(gone_at=record_set.now).returning(*NAMING)).all()
    announce_gone(tx, missed)
    return len(changes) + len(missed)


def _absent(record_set: RecordSet, run_id: str) -> sa.ColumnElement[bool]:
    return _r.gone_at.is_(None) & (_r.listed_at < record_set.run(run_id).sequence)


def _quarantined(record_set: RecordSet) -> sa.ColumnElement[bool]:
    return (staged_changes.c.source_id == record_set.source_id) & (
        staged_changes.c.kind == StagedKind.QUARANTINED
    )


def _raise(record_set: RecordSet, kind: str, run_id: str, reason: str) -> None:
    hold = {"source_id": record_set.source_id, "kind": kind, "run_id": run_id, "reason": reason}
    insert_missing(record_set.tx, quarantines, [{"since": record_set.now, **hold}])


def _lift(record_set: RecordSet, kind: str, *where: sa.ColumnElement[bool]) -> None:
    ours = (_h.source_id == record_set.source_id, _h.kind == kind)
    record_set.tx.execute(quarantines.delete().where(*ours, *where))
