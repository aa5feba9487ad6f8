"""Named queries for lists of records. Each reads about as many rows as it returns."""

from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import Row
from accessio.shared.db.tables.finding_aids import record_addresses
from accessio.shared.db.tables.records import records, versions, with_version
from accessio.shared.db.tables.sources import sources
from accessio.shared.derivatives.drawable import has_thumbnail
from accessio.shared.records.access import Access, Aspect, may_see
from accessio.shared.records.files import files_of

_r, _v, _a = records.c, versions.c, record_addresses.c
_PUBLIC = (
    sa.select(
        *_r["id", "source_id", "sort_date"],
        *_v["number", "title", "date", "names", "pages", "sha256", "size", "url", "files"],
        may_see(Aspect.FILES).label("is_open"),
    )
    .select_from(with_version(_r.published_version))
    .where(may_see(Aspect.DESCRIPTION))
)


def public_records(connection: Connection, ids: Sequence[int]) -> list[Row]:
    """Those that anyone may see, in the order given."""
    found = {row.id: row for row in connection.execute(_PUBLIC.where(_r.id.in_(ids)))}
    return [found[record_id] for record_id in ids if record_id in found]


def shows_thumbnail(row: Row) -> bool:
    """Of a row that a query here has given."""
    return bool(row.is_open) and has_thumbnail(files_of(row))


def with_thumbnails(connection: Connection, ids: Sequence[int]) -> set[int]:
    return {row.id for row in public_records(connection, ids) if shows_thumbnail(row)}


def public_of_source(
    connection: Connection, source_id: str, before: tuple[str, int] | None, limit: int
) -> Sequence[Row]:
    """The latest-dated first. `before` is a `sort_date` and an id."""
    query = _PUBLIC.where(_r.source_id == source_id)
    if before:
        query = query.where(sa.tuple_(_r.sort_date, _r.id) < before)
    return connection.execute(query.order_by(_r.sort_date.desc(), _r.id.desc()).limit(limit)).all()


def sources_with_public_records(connection: Connection, ids: Collection[str]) -> set[str]:
    """Of sources that had some a moment ago, those that staff have not just closed."""
    others = sources.alias()
    opened_singly = sa.exists().where(
        _r.source_id == others.c.id, _r.access != Access.STAFF, _r.published_version.is_not(None)
    )
    closed = sa.select(others.c.id).where(others.c.access == Access.STAFF, ~opened_singly)
    return set(ids) - set(connection.scalars(closed))


def public_at(connection: Connection, keys: Collection[str], limit: int) -> Sequence[Any]:
    """The id and a version's number, for public records that stood at one of these addresses."""
    query = _PUBLIC.with_only_columns(_r.id, _a.version).where(
        _a.record_id == _r.id, _a.key.in_(keys), _a.version <= _r.published_version
    )
    return connection.execute(query.order_by(_a.record_id.desc()).limit(limit)).all()
