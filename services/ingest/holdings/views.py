"""Holdings as staff see them."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import Row, storable
from accessio.shared.db.paging import page_by_id
from accessio.shared.db.tables.records import HOLDING_POSITION, holdings
from accessio.shared.sources.saved import load_saved

_h = holdings.c


def find_holdings(
    connection: Connection, source_id: str | None, q: str, after: str | None, limit: int
) -> dict[str, Any]:
    query = sa.select(holdings, HOLDING_POSITION.label("position"))
    if source_id:
        load_saved(connection, source_id)
        query = query.where(_h.source_id == source_id)
    if wanted := storable(q.strip()[:500]):
        query = query.where(_h.value.icontains(wanted, autoescape=True))
    return page_by_id(
        connection, query, after, limit, newest_first=False, view=_view, key="position"
    )


def count_holdings(connection: Connection) -> list[dict[str, Any]]:
    counted = sa.select(_h.source_id, sa.func.count(), sa.func.count(_h.matched_key_hash))
    return [
        {"source": source_id or None, "count": count, "matched": matched}
        for source_id, count, matched in connection.execute(
            counted.group_by(_h.source_id).order_by(_h.source_id)
        )
    ]


def _view(row: Row) -> dict[str, Any]:
    return {
        "id": row.value_hash,
        "source": row.source_id or None,
        "value": row.value,
        "matched": row.matched_key_hash is not None,
    }
