"""Named queries by which a search index follows the records."""

from collections.abc import Collection, Iterable

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import Row, where_in
from accessio.shared.db.tables.preservation import takedowns
from accessio.shared.db.tables.records import record_files, records, versions
from accessio.shared.db.tables.search import file_copies
from accessio.shared.records.access import EMBARGO, Aspect, may_see
from accessio.shared.records.queries import PUBLISHED_VERSION

_r, _v = records.c, versions.c
_RECOGNISED_AT = (
    sa.select(sa.func.max(file_copies.c.finished_at))
    .join_from(record_files, file_copies, record_files.c.sha256 == file_copies.c.sha256)
    .where(record_files.c.record_id == _r.id)
)
_STATES = sa.select(
    *_r["id", "revision", "updated_at", "source_id", "status", "filename"],
    *_r["version", "published_version"],
    (_v.number.is_not(None) & may_see(Aspect.DESCRIPTION)).label("is_public"),
    (_v.number.is_not(None) & may_see(Aspect.FILES)).label("is_open"),
    (_v.number.is_not(None) & may_see(Aspect.FILES, on_campus=True)).label("is_open_on_campus"),
    sa.exists().where(takedowns.c.record_id == _r.id).label("is_down"),
    _RECOGNISED_AT.scalar_subquery(),
).outerjoin_from(records, versions, PUBLISHED_VERSION)


def states(connection: Connection, ids: Collection[int] | None) -> Iterable[Row]:
    """How each record stands and what the public may see of it, the oldest first."""
    return of_records(connection, _STATES.order_by(_r.id), ids)


def of_records(
    connection: Connection, query: sa.Executable, ids: Collection[int] | None
) -> Iterable[Row]:
    """A query's rows for these records, or else for all, a few at a time."""
    if ids is None:
        return connection.execute(query, execution_options={"yield_per": 5000})
    return where_in(connection, query, _r.id, sorted(ids))


def ids_of_sources(connection: Connection, source_ids: Collection[str]) -> set[int]:
    return {row.id for row in where_in(connection, sa.select(_r.id), _r.source_id, source_ids)}


def ids_opening_between(connection: Connection, first_day: str, last_day: str) -> set[int]:
    return set(connection.scalars(sa.select(_r.id).where(EMBARGO.between(first_day, last_day))))


def holders_of(connection: Connection, sha256: str) -> list[int]:
    return list(connection.scalars(sa.select(record_files.c.record_id).filter_by(sha256=sha256)))


def current_versions(connection: Connection, ids: Collection[int]) -> dict[tuple[int, int], Row]:
    """Those that staff and the public see, by record and number."""
    is_current = (_v.number == _r.version) | (_v.number == _r.published_version)
    columns = _v["record_id", "number", "title", "date", "mods", "sha256", "size", "url", "files"]
    query = sa.select(*columns).join(records, (_v.record_id == _r.id) & is_current)
    return {(row.record_id, row.number): row for row in of_records(connection, query, ids)}
