"""What follows a finished crawl, a step at a time: its index, takedowns, checks and search.

A crawl has at most one `TendCrawl`, so two workers never rewrite the same WARC.
"""

from collections.abc import Callable

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.crawler.collections import addresses, searching
from accessio.services.crawler.crawls import state
from accessio.services.crawler.crawls.overview import OVERVIEWS
from accessio.services.crawler.messages import CheckReplay, TendCrawl
from accessio.services.crawler.statuses import CrawlStatus
from accessio.services.crawler.takedowns import sweeping
from accessio.shared.context import Context
from accessio.shared.db.database import Row, lock
from accessio.shared.db.tables.crawls import crawl_addresses, crawl_upkeep, crawls
from accessio.shared.db.upsert import insert_missing, upsert
from accessio.shared.queue import inspection, outbox
from accessio.shared.service import Commit

_u = crawl_upkeep.c
_Step = Callable[[Connection], dict[str, object]]  # gives the new values of the crawl's upkeep


def order(tx: Connection) -> None:
    """For each crawl that lacks something: a new one, or any after an upgrade or a recovery."""
    lock(tx, ["crawl upkeep"])
    searching.forget_closed(tx)
    ordered = {message.crawl_id for message in inspection.queued(tx, TendCrawl, parked_too=True)}
    outbox.send(tx, (TendCrawl(crawl_id=n) for n in tx.scalars(_due(tx)).all() if n not in ordered))


async def tend(context: Context, batch: list[TendCrawl]) -> Commit:
    (message,) = batch
    crawl_id = message.crawl_id
    crawl, stamp = await context.database.read(_standing, crawl_id)
    if crawl.swept == stamp:
        step = await _search(context, crawl)
    else:
        step = await _index(context, crawl) or await _sweep(context, crawl, stamp)

    def commit(tx: Connection) -> None:
        state.locked_state(tx, crawl_id)
        lock(tx, ["crawl upkeep"])
        if changes := step(tx):
            upsert(tx, crawl_upkeep, ["crawl_id"], [{"crawl_id": crawl_id, **changes}])
        if tx.scalar(_due(tx).where(crawls.c.id == crawl_id)):
            outbox.send(tx, [message])

    return commit


def _due(connection: Connection) -> sa.Select[int]:
    is_swept = _u.swept == sweeping.stamp(connection)
    is_done = sa.exists().where(
        _u.crawl_id == crawls.c.id,
        is_swept,
        (_u.searched == searching.DONE) | ~searching.IS_OPEN.correlate(crawls),
    )
    return sa.select(crawls.c.id).where(crawls.c.status == CrawlStatus.FINISHED, ~is_done)


def _standing(connection: Connection, crawl_id: int) -> tuple[Row, str]:
    query = OVERVIEWS.add_columns(*_u["indexed", "swept", "searched"])
    query = query.outerjoin(crawl_upkeep, _u.crawl_id == crawls.c.id)
    return connection.execute(query.where(crawls.c.id == crawl_id)).one(), sweeping.stamp(
        connection
    )


async def _index(context: Context, crawl: Row) -> _Step | None:
    rows, last = await addresses.next_rows(context, crawl, crawl.indexed or 0)

    def keep(tx: Connection) -> dict[str, object]:
        insert_missing(tx, crawl_addresses, rows)
        return {"indexed": last}

    return keep if last != (crawl.indexed or 0) else None


async def _sweep(context: Context, crawl: Row, stamp: str) -> _Step:
    finish = await sweeping.sweep(context, crawl)

    def keep(tx: Connection) -> dict[str, object]:
        finish(tx)
        if crawl.swept is None:
            check = CheckReplay(
                crawl_id=crawl.patched_id or crawl.id,
                pages="lacking" if crawl.patched_id else "pictured",
            )
            outbox.send(tx, [check])
        return {"swept": stamp}

    return keep


async def _search(context: Context, crawl: Row) -> _Step:
    after = crawl.searched or 0
    pages = await searching.next_pages(context, crawl, after)

    def keep(tx: Connection) -> dict[str, object]:
        if tx.scalar(sa.select(_u.searched).filter_by(crawl_id=crawl.id)) != after:
            return {}  # the collection has changed, and search begins again
        searching.keep_pages(tx, crawl, [page for page in pages.values() if page])
        return {"searched": max(pages) if len(pages) == searching.AT_ONCE else searching.DONE}

    return keep
