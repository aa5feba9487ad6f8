"""The records that may go to another system, each with the files that may go with it."""

from collections.abc import AsyncIterator, Sequence

import sqlalchemy as sa
from msgspec import Struct
from sqlalchemy import Connection

from accessio.shared.context import Context
from accessio.shared.db.database import Row
from accessio.shared.db.tables.records import records, versions, with_version
from accessio.shared.installation.position import read_state
from accessio.shared.records.access import Aspect, may_see, notice
from accessio.shared.records.files import File, files_of
from accessio.shared.records.queries import OUTGOING
from accessio.shared.records.statuses import FOLLOWED
from accessio.shared.sources.saved import saved_source

AT_ONCE = 200

_r, _v = records.c, versions.c


class Item(Struct, kw_only=True):
    id: int
    version: int
    identifier: str  # lasting, and unlike any other installation's
    mods: str
    filename: str
    files: tuple[File, ...]  # open or not
    pages: int | None
    created_at: float
    changed_at: float
    address: str | None  # of its public page
    is_described: bool  # in public
    is_open: bool
    is_open_on_campus: bool
    restriction: str | None

    @property
    def open_files(self) -> dict[str, File]:
        """By names that differ from every other record's, even where case is ignored."""
        files = self.files if self.is_open else ()
        return {f"{self.id}_{file.named_after(self.filename)}": file for file in files}


async def items(context: Context, with_pending: bool, source_id: str | None) -> AsyncIterator[Item]:
    if source_id:
        await saved_source(context, source_id)
    installation = (await context.database.read(read_state)).id.replace("-", "")[-8:]
    number = _r.version if with_pending else _r.published_version
    query = sa.select(
        *OUTGOING,
        *_r["created_at", "published_version"],
        _v.pages,
        _v.created_at.label("changed_at"),
        may_see(Aspect.DESCRIPTION).label("is_described"),
        may_see(Aspect.FILES).label("is_open"),
        may_see(Aspect.FILES, on_campus=True).label("is_open_on_campus"),
    ).select_from(with_version(number))
    query = query.where(
        _r.status.in_(FOLLOWED), _r.source_id == source_id if source_id else sa.true()
    )

    def page(connection: Connection, after: int) -> Sequence[Row]:
        return connection.execute(query.where(_r.id > after).order_by(_r.id).limit(AT_ONCE)).all()

    after = 0
    while rows := await context.database.read(page, after):
        for row in rows:
            address = context.settings.public(f"/published/records/{row.id}")
            closed = " ".join(filter(None, [notice(row.access, row.opens_on), row.restriction]))
            yield Item(
                id=row.id,
                version=row.number,
                identifier=f"accessio-{installation}-{row.id}",
                mods=row.mods,
                filename=row.filename,
                files=files_of(row),
                pages=row.pages,
                created_at=row.created_at,
                changed_at=row.changed_at,
                address=address if row.published_version == row.number else None,
                is_described=bool(row.is_described),
                is_open=bool(row.is_open),
                is_open_on_campus=bool(row.is_open_on_campus),
                restriction=None if row.is_open else closed,
            )
        after = rows[-1].id
