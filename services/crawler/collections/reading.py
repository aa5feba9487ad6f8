"""What the public may read of a collection."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.crawler.tables import crawl_seeds
from accessio.shared.db.database import Row, storable, where_in
from accessio.shared.db.tables.crawls import crawl_addresses, crawl_plans, crawl_upkeep, crawls
from accessio.shared.errors import NotFound
from accessio.shared.public.address_keys import address_keys
from accessio.shared.public.collections import SHOWN_CAPTURES, described

SEEDS_ON_A_PAGE = 100
MOST_DATES = 2000

_a = crawl_addresses.c
_EDITIONS = (
    sa.select(crawls.c.id)
    .join(crawl_upkeep, crawl_upkeep.c.crawl_id == crawls.c.id)
    .where(crawl_upkeep.c.swept.is_not(None), crawls.c.patched_id.is_(None))
)


def collections(connection: Connection) -> Sequence[Row]:
    return connection.execute(described().order_by("title")).all()


def collection(connection: Connection, plan_id: str, on_campus: bool = False) -> Row:
    query = described(on_campus=on_campus).where(crawl_plans.c.id == storable(plan_id))
    if (row := connection.execute(query).first()) is None:
        raise NotFound("There is no such collection.")
    return row


def require_edition(connection: Connection, plan_id: str, crawl_id: int) -> None:
    if not connection.scalar(_EDITIONS.where(crawls.c.plan_id == plan_id, crawls.c.id == crawl_id)):
        raise NotFound("The collection has no such crawl.")


def seeds(connection: Connection, plan_id: str, after: str) -> list[dict[str, Any]]:
    """A page of those that any of its crawls has had, and one more, with their dates of capture."""
    ours = crawl_seeds.c.crawl_id.in_(_EDITIONS.where(crawls.c.plan_id == plan_id))
    query = sa.select(crawl_seeds.c.url).where(ours, crawl_seeds.c.url > storable(after))
    query = query.distinct().order_by(crawl_seeds.c.url).limit(SEEDS_ON_A_PAGE + 1)
    keys = {url: address_keys(url)[0] for url in connection.scalars(query)}
    shown = SHOWN_CAPTURES.add_columns(_a.address_key).where(_a.plan_id == plan_id)
    dates: dict[str, dict[int, Row]] = {}
    for row in where_in(connection, shown.order_by(_a.visit_id), _a.address_key, keys.values()):
        dates.setdefault(row.address_key, {})[row.edition] = row
    return [{"url": url, "captures": [*dates.get(key, {}).values()]} for url, key in keys.items()]


def captures_of(connection: Connection, plan_id: str, urls: Sequence[str]) -> list[Row]:
    """One from each crawl, the newest first."""
    keys = {address_keys(url)[0] for url in urls}
    query = SHOWN_CAPTURES.where(_a.plan_id == plan_id, _a.address_key.in_(keys))
    rows = connection.execute(query.order_by(_a.visit_id.desc()).limit(MOST_DATES)).all()
    # The spelling that was asked for comes last, and so stays.
    found = {row.edition: row for row in sorted(rows, key=lambda row: row.url in urls)}
    return sorted(found.values(), key=lambda row: -row.captured_at)
