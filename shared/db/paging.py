"""Pages of a query's rows, in the shape of the API's `Page`."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import Row, storable

T = TypeVar("T")


def page_by_id(
    connection: Connection,
    query: sa.Select[*tuple[Any, ...]],
    after: int | str | None,
    limit: int,
    *,
    newest_first: bool = True,
    view: Callable[[Row], Any] = sa.Row._asdict,
    key: str = "id",
) -> dict[str, Any]:
    ids = query.selected_columns[key]
    if after:
        after = storable(after) if isinstance(after, str) else after
        query = query.where(ids < after if newest_first else ids > after)
    rows = connection.execute(query.order_by(ids.desc() if newest_first else ids).limit(limit + 1))
    return page_of(rows.all(), limit, lambda row: getattr(row, key), view)


def page_of(
    found: Sequence[T],
    limit: int,
    cursor: Callable[[T], object],
    view: Callable[[T], Any] = lambda one: one,
) -> dict[str, Any]:
    """`found` has one more than `limit` where a next page exists."""
    following = str(cursor(found[limit - 1])) if len(found) > limit else None
    return {"items": [view(one) for one in found[:limit]], "next": following}
