"""Writes a batch. It is made from the records each time, so a later restriction holds for it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

import sqlalchemy as sa
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection

from accessio.services.ingest.destinations import batches
from accessio.services.ingest.destinations.batches import Batch
from accessio.services.ingest.destinations.register import Destination
from accessio.services.ingest.destinations.rules import Change, Entry, as_listed
from accessio.services.ingest.exports.formats.catalogue import MarcWriter
from accessio.services.ingest.exports.formats.exporting import write_item, writer_of
from accessio.shared.context import Context
from accessio.shared.db.database import in_chunks
from accessio.shared.db.tables.records import records
from accessio.shared.errors import Conflict
from accessio.shared.marc.from_mods import Holding, deletion
from accessio.shared.marc.record import Status
from accessio.shared.records import items
from accessio.shared.records.editions import withdrawn_numbers
from accessio.shared.records.items import Item
from accessio.shared.tabular.csv_writing import csv_line

CONTENTS = "contents.csv"
_STATUSES = {Change.NEW: Status.NEW, Change.CHANGED: Status.CORRECTED}


class Packed(Struct):
    entry: Entry  # as it went
    identifier: str
    notes: list[str] = []
    is_damaged: bool = False


async def pack(
    context: Context, destination: Destination, batch: Batch, folder: Path
) -> list[Packed]:
    """Into an empty folder: one folder for each kind of change, and a list of all."""
    listed = await context.database.read(batches.entries_in, batch)
    prefix = await context.database.read(items.identifier_prefix)
    packed: list[Packed] = []
    for change in Change:
        own, place = [entry for entry in listed if entry.change is change], folder / change
        if own and change is Change.WITHDRAWN:
            withdrawn = [Packed(entry, f"{prefix}{entry.record_id}") for entry in own]
            await asyncio.to_thread(_write_withdrawals, destination, batch, withdrawn, place)
            packed += withdrawn
        elif own:
            packed += [
                each async for each in _write(context, destination, batch, own, place, prefix)
            ]
    if not batch.handed_over_at and all(each.entry.left_out for each in packed):
        causes = (f"Record {each.entry.record_id}: {each.entry.note}" for each in packed[:3])
        raise Conflict(f"Nothing of batch {batch.number} can be sent. {' '.join(causes)}")
    _write_contents(packed, folder / CONTENTS)
    altered = {each.entry for each in packed} - set(listed)
    await context.database.write(batches.hand_over, batch, list(altered))
    return packed


async def _write(
    context: Context,
    destination: Destination,
    batch: Batch,
    entries: Sequence[Entry],
    folder: Path,
    prefix: str,
) -> AsyncIterator[Packed]:
    folder.mkdir()
    status, is_empty = _STATUSES[entries[0].change], True
    writer = writer_of(destination.format, destination.columns, destination.agency, status)(folder)
    for some in in_chunks(entries, items.AT_ONCE):
        for entry, item in zip(some, await context.database.read(_items, some), strict=True):
            if isinstance(item, str):
                left_out = replace(entry, left_out=True, note=item)
                yield Packed(left_out, f"{prefix}{entry.record_id}")
                continue
            done = await write_item(context, writer, replace(item, changed_at=batch.made_at))
            if done.left_out:
                left_out = replace(entry, left_out=True, note=done.problem or done.notes[0])
                yield Packed(left_out, item.identifier, is_damaged=bool(done.problem))
            else:
                is_empty = False
                yield Packed(replace(entry, terms=item.terms), item.identifier, done.notes)
    writer.close()
    if is_empty:
        for path in list(folder.iterdir()):
            path.unlink()
        folder.rmdir()


def _items(connection: Connection, entries: Sequence[Entry]) -> list[Item | str]:
    now = items.published_items(connection, [entry.record_id for entry in entries])
    then: dict[int, Item] = {}
    for number in {entry.version for entry in entries}:
        own = records.c.id.in_([entry.record_id for entry in entries if entry.version == number])
        then |= {i.id: i for i in items.find_items(connection, own, version=sa.literal(number))}
    for record_id, item in now.items():
        is_earlier = record_id in then and then[record_id].version < item.version
        if is_earlier and then[record_id].version in withdrawn_numbers(connection, record_id):
            del then[record_id]
    return [as_listed(e, then.get(e.record_id), now.get(e.record_id)) for e in entries]


def _write_withdrawals(
    destination: Destination, batch: Batch, withdrawn: Sequence[Packed], folder: Path
) -> None:
    folder.mkdir()
    listed = "".join(f"{each.identifier}\n" for each in withdrawn)
    (folder / "identifiers.txt").write_text(listed, encoding="utf-8")
    if destination.is_marc:
        agency, at = destination.agency, batch.made_at
        writer = MarcWriter(folder, agency, as_xml=destination.format == "marcxml")
        for each in withdrawn:
            holding = Holding(number=each.identifier, agency=agency, entered_at=at, changed_at=at)
            writer.add_record(deletion(holding))
        writer.close()


def _write_contents(packed: Sequence[Packed], path: Path) -> None:
    lines = [["identifier", "record", "change", "note"]]
    for each in packed:
        entry = each.entry
        note = " ".join(filter(None, [entry.note, *each.notes]))
        change = "left out" if entry.left_out else entry.change.value
        lines.append([each.identifier, str(entry.record_id), change, note])
    path.write_text("".join(map(csv_line, lines)), "utf-8", newline="")
