"""A destination's batches. One counts as sent only once it has been handed over."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import sqlalchemy as sa
from msgspec import Struct
from sqlalchemy import Connection

from accessio.services.ingest.destinations import register
from accessio.services.ingest.destinations.changes import (
    Changes,
    changes_for,
    entries_of,
    last_handed_over,
)
from accessio.services.ingest.destinations.register import Destination
from accessio.services.ingest.destinations.rules import Change, Entry
from accessio.services.ingest.destinations.tables import destination_batches, destination_entries
from accessio.services.ingest.preservation.list_manifests import DESTINATIONS, MANIFESTS
from accessio.shared.context import Context
from accessio.shared.db.database import insert_rows
from accessio.shared.db.upsert import upsert
from accessio.shared.errors import Conflict, NotFound

MOST_RECORDS = 10_000
MOST_BYTES = 2 << 30  # a download is put together on disk first
_LARGEST_NUMBER = 2**31 - 1

_b, _e = destination_batches.c, destination_entries.c


class Batch(Struct, frozen=True, kw_only=True):
    destination_id: str
    number: int
    made_at: float
    made_by: str
    handed_over_at: float | None
    awaits_folder: bool


async def make_batch(
    context: Context, destination: Destination, actor: str
) -> tuple[Batch | None, int]:
    """It takes the place of one that was never handed over. Also says how many did not fit."""
    changes = await context.database.read(changes_for, destination)
    taken = _fitting(changes)
    batch = await context.database.write(_save, destination, changes.since, taken, actor)
    return batch, len(changes.entries) - len(taken)


def hand_over(tx: Connection, batch: Batch, altered: Sequence[Entry]) -> None:
    """The first time, note that the destination has it, and what it got other than as listed."""
    register.lock_destination(tx, batch.destination_id)
    now = find(tx, batch.destination_id, batch.number)
    if now.made_at != batch.made_at:
        raise Conflict(f"Batch {batch.number} was made anew a moment ago. Ask for it again.")
    if not now.handed_over_at:
        tx.execute(_update(batch).values(handed_over_at=time.time()))
        key = ["destination_id", "batch", "record_id"]
        upsert(tx, destination_entries, key, _rows(batch, altered))
        MANIFESTS.changed(tx, DESTINATIONS)


def note_in_folder(tx: Connection, batch: Batch) -> None:
    tx.execute(_update(batch).values(awaits_folder=False))
    MANIFESTS.changed(tx, DESTINATIONS)


def find(connection: Connection, destination_id: str, number: int) -> Batch:
    own = destination_batches.select().filter_by(destination_id=destination_id, number=number)
    if not 0 < number <= _LARGEST_NUMBER or not (row := connection.execute(own).first()):
        raise NotFound(f"“{destination_id}” has no batch {number}.")
    return msgspec.convert(row, Batch, from_attributes=True)


def awaiting_folder(connection: Connection, destination_id: str) -> list[Batch]:
    own = destination_batches.select().filter_by(destination_id=destination_id, awaits_folder=True)
    rows = connection.execute(own.order_by(_b.number)).all()
    return msgspec.convert(rows, list[Batch], from_attributes=True)


def entries_in(connection: Connection, batch: Batch) -> list[Entry]:
    own = destination_entries.select().filter_by(
        destination_id=batch.destination_id, batch=batch.number
    )
    return entries_of(connection.execute(own.order_by(_e.record_id)))


def counted(entries: Iterable[Entry]) -> dict[str, int]:
    counts = Counter("left_out" if entry.left_out else entry.change.value for entry in entries)
    return {name: counts[name] for name in (*(each.value for each in Change), "left_out")}


def _fitting(changes: Changes) -> list[Entry]:
    """At least one, however large."""
    size = 0
    for count, entry in enumerate(changes.entries):
        size += changes.sizes.get(entry.record_id, 0)
        if count == MOST_RECORDS or (count and size > MOST_BYTES):
            return changes.entries[:count]
    return changes.entries


def _save(
    tx: Connection, destination: Destination, since: int, entries: Sequence[Entry], actor: str
) -> Batch | None:
    register.lock_destination(tx, destination.id)
    register.find(tx, destination.id)
    if last_handed_over(tx, destination.id) != since:
        raise Conflict("Another batch was handed over a moment ago. Try again.")
    for table, number in ((destination_entries, _e.batch), (destination_batches, _b.number)):
        tx.execute(table.delete().filter_by(destination_id=destination.id).where(number > since))
    if not entries:
        return None
    batch = Batch(
        destination_id=destination.id,
        number=since + 1,
        made_at=time.time(),
        made_by=actor,
        handed_over_at=None,
        awaits_folder=bool(destination.cron),
    )
    tx.execute(destination_batches.insert().values(msgspec.structs.asdict(batch)))
    insert_rows(tx, destination_entries, _rows(batch, entries))
    return batch


def _rows(batch: Batch, entries: Sequence[Entry]) -> list[dict[str, Any]]:
    own = {"destination_id": batch.destination_id, "batch": batch.number}
    return [row | own for row in msgspec.to_builtins(entries)]


def _update(batch: Batch) -> sa.Update:
    own = {"destination_id": batch.destination_id, "number": batch.number}
    return destination_batches.update().filter_by(**own)
