"""A record as it may go to another system, with the files that may go with it."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection

from accessio.shared.db.database import Row, settings_of
from accessio.shared.db.tables.records import records, versions, with_version
from accessio.shared.installation.position import read_state
from accessio.shared.public.links import public_link, record_path
from accessio.shared.records.access import Aspect, may_see, notice
from accessio.shared.records.files import File, files_of
from accessio.shared.records.queries import OUTGOING

AT_ONCE = 200

_r, _v = records.c, versions.c
_COLUMNS = (
    *OUTGOING,
    *_r["created_at", "updated_at", "published_version"],
    _v.pages,
    may_see(Aspect.DESCRIPTION).label("is_described"),
    may_see(Aspect.FILES).label("is_open"),
    may_see(Aspect.FILES, on_campus=True).label("is_open_on_campus"),
)


class Terms(Struct, frozen=True, kw_only=True):
    """Who may see a record, and where."""

    access: str
    opens_on: str | None
    address: str | None  # of its public page
    persistent_address: str | None = None  # an ARK's, or by the library's own pattern
    is_described: bool  # in public
    is_open: bool
    is_open_on_campus: bool

    def with_addresses_of(self, other: "Terms | None") -> "Terms":
        persistent = other.persistent_address if other else None
        return replace(
            self, address=other.address if other else None, persistent_address=persistent
        )


class Item(Struct, frozen=True, kw_only=True):
    id: int
    source_id: str
    version: int
    identifier: str
    mods: str
    filename: str
    files: tuple[File, ...]  # open or not
    pages: int | None
    created_at: float
    changed_at: float
    terms: Terms
    restriction_note: str | None  # in its MODS

    @property
    def restriction(self) -> str | None:
        said = (notice(self.terms.access, self.terms.opens_on), self.restriction_note)
        return None if self.terms.is_open else " ".join(filter(None, said))

    @property
    def open_files(self) -> dict[str, File]:
        """By names that differ from every other record's, even where case is ignored."""
        files = self.files if self.terms.is_open else ()
        return {f"{self.id}_{file.named_after(self.filename)}": file for file in files}


def identifier_prefix(connection: Connection) -> str:
    """With a record's number it makes an identifier that lasts, unlike any other installation's."""
    return f"accessio-{read_state(connection).id.replace('-', '')[-8:]}-"


def find_items(
    connection: Connection,
    *where: sa.ColumnElement[bool],
    version: sa.ColumnElement[Any] = _r.published_version,
    limit: int | None = None,
) -> list[Item]:
    """In order of number, whoever may see them."""
    query = sa.select(*_COLUMNS).select_from(with_version(version))
    query = query.where(*where).order_by(_r.id).limit(limit)
    prefix = identifier_prefix(connection)
    return [_item(connection, row, prefix) for row in connection.execute(query).all()]


def published_items(connection: Connection, ids: list[int]) -> dict[int, Item]:
    """Those whose description is public."""
    found = find_items(connection, _r.id.in_(ids), may_see(Aspect.DESCRIPTION))
    return {item.id: item for item in found}


def every_item(connection: Connection, *where: sa.ColumnElement[bool]) -> Iterator[Item]:
    after = 0
    while page := find_items(connection, _r.id > after, *where, limit=AT_ONCE):
        yield from page
        after = page[-1].id


def _item(connection: Connection, row: Row, prefix: str) -> Item:
    settings = settings_of(connection)
    address = settings.public(record_path(row.id)) if row.published_version == row.number else None
    cited = address and public_link(settings, row.id)
    terms = Terms(
        access=row.access,
        opens_on=row.opens_on,
        address=address,
        persistent_address=None if cited == f"{address}.html" else cited,
        is_described=bool(row.is_described),
        is_open=bool(row.is_open),
        is_open_on_campus=bool(row.is_open_on_campus),
    )
    return Item(
        id=row.id,
        source_id=row.source_id,
        version=row.number,
        identifier=f"{prefix}{row.id}",
        mods=row.mods,
        filename=row.filename,
        files=files_of(row),
        pages=row.pages,
        created_at=row.created_at,
        changed_at=row.updated_at,
        terms=terms,
        restriction_note=row.restriction,
    )
