"""Manifests of seed lists, of finished crawls, and of their takedowns."""

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.crawler.messages import WriteCrawlManifest
from accessio.services.crawler.statuses import CrawlStatus
from accessio.services.crawler.tables import (
    crawl_hosts,
    crawl_seeds,
    crawl_shares,
    crawl_urls,
    crawl_visits,
)
from accessio.services.crawler.takedowns.tables import capture_takedowns
from accessio.shared.db.tables import crawls as tables
from accessio.shared.db.tables.crawls import crawl_plans, crawls
from accessio.shared.manifests.tables import Rows, TableManifests

_OF_A_CRAWL = (
    crawl_shares,
    crawl_seeds,
    crawl_hosts,
    crawl_urls,
    crawl_visits,
    tables.crawl_warcs,
    tables.crawl_pieces,
)


def plan_changed(tx: Connection, plan_id: str) -> None:
    MANIFESTS.changed(tx, f"plan-{plan_id}")


def crawl_finished(tx: Connection, crawl_id: int) -> None:
    MANIFESTS.changed(tx, f"crawl-{crawl_id}")


def takedowns_changed(tx: Connection) -> None:
    MANIFESTS.changed(tx, "takedowns")


def _names(connection: Connection) -> list[str]:
    finished = connection.scalars(
        sa.select(crawls.c.id).filter_by(status=CrawlStatus.FINISHED)
    ).all()
    plans = connection.scalars(sa.select(crawl_plans.c.id))
    return [*(f"crawl-{number}" for number in finished), *(f"plan-{name}" for name in plans)]


def _rows(name: str) -> list[Rows]:
    kind, _, which = name.partition("-")
    if kind == "takedowns":
        return [Rows(capture_takedowns)]
    if kind == "plan":
        return [Rows(crawl_plans, crawl_plans.c.id == which)]
    parts = (Rows(table, table.c.crawl_id == int(which)) for table in _OF_A_CRAWL)
    return [Rows(crawls, crawls.c.id == int(which)), *parts]


def _unpublish(tx: Connection, name: str) -> None:
    kind, _, plan_id = name.partition("-")
    if kind == "plan":
        tx.execute(crawl_plans.update().filter_by(id=plan_id).values(access=None))


MANIFESTS = TableManifests("crawls", WriteCrawlManifest, _names, _rows, _unpublish)
