"""Revisions and possible moves wait here for the end of their run."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import sqlalchemy as sa

from accessio.services.ingest.records.model import Record, Sighting
from accessio.services.ingest.records.record_set import RecordSet
from accessio.shared.db.database import where_in
from accessio.shared.db.tables.records import records, staged_changes
from accessio.shared.records.statuses import (
    StagedKind,
)

_s = staged_changes.c


class Staged(NamedTuple):
    record: Record
    seen: Sighting
    kind: StagedKind


def stage(record_set: RecordSet, changes: Sequence[Staged]) -> None:
    rows = [
        {
            "source_id": record_set.source_id,
            "run_id": seen.run_id,
            "record_id": record.id,
            "kind": kind,
            "sighting": seen,
        }
        for record, seen, kind in changes
    ]
    if rows:
        record_set.tx.execute(staged_changes.insert(), rows)


def take_staged(record_set: RecordSet, *where: sa.ColumnElement[bool]) -> list[Staged]:
    """Remove these changes from the stage and return them, oldest first."""
    taken = staged_changes.delete().where(*where)
    rows = record_set.tx.execute(taken.returning(_s.id, _s.record_id, _s.kind, _s.sighting)).all()
    held = {r.id: r for r in record_set.find_by(records.c.id, {row.record_id for row in rows})}
    return [
        Staged(held[row.record_id], msgspec.convert(row.sighting, Sighting), StagedKind(row.kind))
        for row in sorted(rows, key=lambda row: row.id)
        if row.record_id in held
    ]


def quarantined_digests(record_set: RecordSet) -> dict[int, str]:
    """By record, the digest of the row whose change is in quarantine."""
    digests = sa.select(_s.record_id, _s.sighting["draft", "digest"].as_string())
    quarantined = digests.where(
        _s.source_id == record_set.source_id, _s.kind == StagedKind.QUARANTINED
    )
    return {row[0]: row[1] for row in record_set.tx.execute(quarantined)}


def unstage(record_set: RecordSet, outdated: Sequence[Record]) -> set[int]:
    """Drop the revisions that a later sighting replaces. Returns the quarantined records."""
    drop = staged_changes.delete().where(_s.kind != StagedKind.MOVE)
    ids = (record.id for record in outdated)
    dropped = where_in(record_set.tx, drop.returning(_s.record_id, _s.kind), _s.record_id, ids)
    return {row.record_id for row in dropped if row.kind == StagedKind.QUARANTINED}
