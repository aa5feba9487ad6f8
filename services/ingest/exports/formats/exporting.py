"""An export in a destination's format, which appears whole or not at all."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial
from pathlib import Path

import sqlalchemy as sa
from msgspec import Struct

from accessio.services.ingest.exports.formats.catalogue import MarcWriter
from accessio.services.ingest.exports.formats.dspace import DSpaceWriter
from accessio.services.ingest.exports.formats.spreadsheets import PRESETS, SpreadsheetWriter
from accessio.services.ingest.exports.formats.writers import Writer
from accessio.services.ingest.exports.staging import require_empty, staged
from accessio.shared.context import Context
from accessio.shared.db.tables.records import records
from accessio.shared.errors import NotFound
from accessio.shared.marc.holdings import agency_code
from accessio.shared.marc.record import Status
from accessio.shared.records.items import AT_ONCE, Item, find_items
from accessio.shared.records.statuses import FOLLOWED
from accessio.shared.sources.saved import saved_source
from accessio.shared.storage.documents import DamagedFile, sound_file

MARC_FORMATS = ("marc", "marcxml")
FORMATS = (*MARC_FORMATS, "dspace", *PRESETS)


class Written(Struct):
    id: int
    version: int
    identifier: str
    files: list[str] = []
    left_out: bool = False
    notes: list[str] = []
    problem: str | None = None


async def export_as(
    context: Context,
    folder: Path,
    name: str,
    *,
    with_pending: bool = False,
    source_id: str | None = None,
    columns: Sequence[str] = (),
    agency: str | None = None,
) -> AsyncIterator[Written]:
    make_writer = writer_of(name, columns, agency_code(context.settings, agency))
    if name not in MARC_FORMATS or folder.is_file():
        require_empty(folder, f"An export for {name}")
    async with staged(folder) as staging:
        writer = make_writer(staging)
        async for item in _items(context, with_pending, source_id):
            written = await write_item(context, writer, item)
            written.files = [
                str(folder / Path(file).relative_to(staging)) for file in written.files
            ]
            yield written
        writer.close()


def writer_of(
    name: str, columns: Sequence[str], agency: str, status: Status = Status.NEW
) -> Callable[[Path], Writer]:
    if name in PRESETS:
        return partial(SpreadsheetWriter, preset=PRESETS[name].with_columns(columns))
    if name in MARC_FORMATS:
        return partial(MarcWriter, agency=agency, as_xml=name == "marcxml", status=status)
    return DSpaceWriter


async def _items(
    context: Context, with_pending: bool, source_id: str | None
) -> AsyncIterator[Item]:
    if source_id:
        await saved_source(context, source_id)
    ours = records.c.source_id == source_id if source_id else sa.true()
    ours &= records.c.status.in_(FOLLOWED)
    version = records.c.version if with_pending else records.c.published_version
    page, after = partial(find_items, version=version, limit=AT_ONCE), 0
    while found := await context.database.read(page, ours, records.c.id > after):
        for item in found:
            yield item
        after = found[-1].id


async def write_item(context: Context, writer: Writer, item: Item) -> Written:
    written = Written(item.id, item.version, item.identifier, left_out=True)
    place = writer.folder_for_files(item)
    if not item.terms.is_described:
        written.notes = ["It is for staff only, and was left out."]
    elif writer.needs_file and not item.open_files:
        written.notes = ["It has no file that is open to all, and was left out."]
    else:
        try:
            written.files = await _copy_files(context, item, place) if place else []
        except (NotFound, DamagedFile) as fault:
            written.problem = str(fault)
            return written
        written.left_out, written.notes = False, await asyncio.to_thread(writer.add, item)
        if place and item.files and not item.terms.is_open:
            written.notes.append(f"Its files were left out. {item.restriction}")
    return written


async def _copy_files(context: Context, item: Item, place: Path) -> list[str]:
    """All of them, or none."""
    place.mkdir(exist_ok=True)
    try:
        for name, file in item.open_files.items():
            async with sound_file(context, file.sha256) as stored:
                await asyncio.to_thread(shutil.copyfile, stored, place / name)
    except (NotFound, DamagedFile):
        for name in item.open_files:
            (place / name).unlink(missing_ok=True)
        if not any(place.iterdir()):
            place.rmdir()
        raise
    return [str(place / name) for name in item.open_files]
