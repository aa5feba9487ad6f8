"""What a caller may see of a record. Every route to one goes through `shown`."""

from dataclasses import dataclass
from functools import cached_property

from fastapi import Request
from sqlalchemy import Connection

from accessio.services.publisher import formats, reading
from accessio.services.publisher.addresses import Addresses
from accessio.shared.context import Context
from accessio.shared.db.database import Row
from accessio.shared.errors import BadInput, NotFound
from accessio.shared.public.campus import is_on_campus
from accessio.shared.records import editions
from accessio.shared.records.access import Access, notice
from accessio.shared.records.editions import Edition
from accessio.shared.records.files import MAIN, File, files_of
from accessio.shared.records.mods.reading import Description, describe
from accessio.shared.records.queries import published_versions


class Gone(NotFound):
    code = "gone"
    http_status = 410


class Withdrawn(Gone):
    """With what its tombstone may say."""

    def __init__(self, last: Row) -> None:
        super().__init__("This record has been withdrawn")
        self.last = last

    @property
    def said(self) -> Description:
        return describe(self.last.mods)


class Closed(BadInput):
    code = "restricted"
    http_status = 403


@dataclass
class Shown:
    publication: Row  # what the journal has of the record
    version: Row
    is_pinned: bool  # asked for by its own address
    on_campus: bool
    is_for_campus: bool  # its files are open to this caller, if at all, only for being there

    @property
    def pinned(self) -> int | None:
        return self.version.number if self.is_pinned else None

    @cached_property
    def files(self) -> tuple[File, ...]:
        """Those that are open."""
        return files_of(self.version) if self.version.is_open else ()

    @property
    def notice(self) -> str | None:
        return notice(self.version.access, self.version.opens_on)

    def mods(self, here: Addresses) -> str:
        return formats.outgoing_mods(self.version, self.files, here, self.pinned)

    def summary(self, here: Addresses) -> formats.Summary:
        pdf = next((file.sha256 for file in self.files if file.is_main_pdf), None)
        return formats.summarise(self.mods(here), self.version.id, pdf, here, self.pinned)

    def file(self, number: int) -> File:
        self.require_open()
        if file := next((each for each in self.files if each.number == number), None):
            return file
        raise NotFound("This record has no file" if number == MAIN else "There is no such file")

    def require_open(self) -> None:
        if not self.version.is_open:
            raise Closed(self.notice or "The files are closed")


async def shown(
    request: Request, context: Context, record_id: int, number: int | None = None
) -> Shown:
    on_campus = is_on_campus(request, context.settings)
    return await context.database.read(_shown, record_id, number, on_campus)


def public_editions(connection: Connection, record: Shown) -> list[tuple[Edition, Row]]:
    """Oldest first."""
    held = [e for e in editions.editions_of(connection, record.version.id) if not e.is_withdrawn]
    numbers = [edition.number for edition in held]
    rows = editions.visible_versions(
        connection, record.version.id, numbers, on_campus=record.on_campus
    )
    return [(edition, rows[edition.number]) for edition in held if edition.number in rows]


def _shown(connection: Connection, record_id: int, number: int | None, on_campus: bool) -> Shown:
    if (row := reading.publication(connection, record_id)) is None:
        raise NotFound("There is no such record")
    approved = published_versions(connection, [record_id], on_campus=on_campus).get(record_id)
    if row.version is None or approved is None:
        if last := editions.withdrawn_version(connection, record_id):
            raise Withdrawn(last)
        raise Gone("This record has been withdrawn")
    is_for_campus = approved.access != Access.PUBLIC
    if number in (None, approved.number):
        return Shown(row, approved, number is not None, on_campus, is_for_campus)
    edition = next(
        (e for e in editions.editions_of(connection, record_id) if e.number == number), None
    )
    if edition is None:
        raise NotFound("There is no such version")
    rows = editions.visible_versions(connection, record_id, [edition.number], on_campus=on_campus)
    if edition.is_withdrawn or not rows:
        raise Gone("This version has been withdrawn")
    return Shown(row, rows[edition.number], True, on_campus, is_for_campus)
