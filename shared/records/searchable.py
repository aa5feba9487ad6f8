"""Named queries by which a search index follows the records."""

from collections.abc import Collection, Hashable, Sequence

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import Row
from accessio.shared.db.tables.preservation import takedowns
from accessio.shared.db.tables.records import records, versions
from accessio.shared.db.tables.sources import sources
from accessio.shared.records.access import Aspect, may_see, today

_r, _v = records.c, versions.c
_PUBLISHED = (_v.record_id == _r.id) & (_v.number == _r.published_version)
_TOTALS = sa.select(sa.func.count(), sa.func.sum(_r.revision), sa.func.max(_r.updated_at))
_TERMS = sa.select(*sources.c["id", "access", "embargo"]).order_by(sources.c.id)
_STATES = sa.select(
    *_r["id", "revision", "updated_at", "source_id", "status", "filename"],
    *_r["version", "published_version"],
    (_v.number.is_not(None) & may_see(Aspect.DESCRIPTION)).label("is_public"),
    (_v.number.is_not(None) & may_see(Aspect.FILES)).label("is_open"),
    sa.exists().where(takedowns.c.record_id == _r.id).label("is_down"),
).outerjoin_from(records, versions, _PUBLISHED)


def summary(connection: Connection) -> Hashable:
    """Differs whenever `states` would, and costs far less."""
    totals = tuple(connection.execute(_TOTALS).one())
    return totals, tuple(map(tuple, connection.execute(_TERMS))), today()


def states(connection: Connection, ids: Collection[int] | None = None) -> Sequence[Row]:
    """How each record stands, and what the public may see of it."""
    return connection.execute(_STATES if ids is None else _STATES.where(_r.id.in_(ids))).all()


def current_versions(connection: Connection, ids: Collection[int]) -> dict[tuple[int, int], Row]:
    """Those that staff and the public see, by record and number."""
    is_current = (_v.number == _r.version) | (_v.number == _r.published_version)
    columns = _v["record_id", "number", "title", "date", "mods", "sha256", "size", "url", "files"]
    query = sa.select(*columns).join(records, (_v.record_id == _r.id) & is_current)
    found = connection.execute(query.where(_r.id.in_(ids)))
    return {(row.record_id, row.number): row for row in found}
