"""A crawl's row with what the API shows beside it: its list's title, and how its seeds fared."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.crawler.crawls import state
from accessio.services.crawler.tables import crawl_seeds
from accessio.shared.db.tables.crawls import crawl_plans, crawls

_dead_end = crawl_seeds.c.location.is_not(None) & crawl_seeds.c.problem.is_not(None)
_answered = crawl_seeds.c.status.between(200, 399) & ~_dead_end
_seeds = sa.select(sa.func.count()).where(crawl_seeds.c.crawl_id == crawls.c.id)
_title = sa.select(crawl_plans.c.title).where(crawl_plans.c.id == crawls.c.plan_id)

OVERVIEWS = sa.select(
    *state.STATE,
    sa.func.coalesce(_title.scalar_subquery(), crawls.c.plan_id).label("plan_title"),
    _seeds.where(_answered).scalar_subquery().label("seeds_answered"),
    _seeds.where(~_answered).scalar_subquery().label("seeds_failed"),
)


def overview(connection: Connection, crawl_id: int) -> dict[str, Any]:
    known = state.state(connection, crawl_id).id
    return connection.execute(OVERVIEWS.where(crawls.c.id == known)).one()._asdict()
