"""Reads a crawl's captures back from the store, also while it runs."""

import asyncio
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.crawler.crawls import state
from accessio.services.crawler.frontier.visits import Visit, decode_visit, key_of
from accessio.services.crawler.recording.warc_storage import locate
from accessio.services.crawler.tables import crawl_visits
from accessio.shared.context import Context
from accessio.shared.db.tables.crawls import crawls
from accessio.shared.errors import NotFound, TooLarge
from accessio.shared.fetching import Response
from accessio.shared.fetching.failures import readable_size
from accessio.shared.warc.reading import read_record

LARGEST_SHOWN = 64 << 20
MOST_REDIRECTS = 10

_v = crawl_visits.c


def visit_of(connection: Connection, crawl_id: int, url: str) -> Visit:
    """The visit that has what the address led to."""
    for _ in range(MOST_REDIRECTS):
        query = sa.select(_v.visit).where(_v.crawl_id == crawl_id, _v.key == key_of(url))
        packed = connection.scalar(query.order_by(_v.id.desc()).limit(1))
        if packed is None:
            break
        visit = decode_visit(packed)
        if visit.location is None:
            if visit.warc < 0:
                raise NotFound(f"This address was not captured: {visit.trouble}")
            return visit
        url = visit.location
    raise NotFound("This crawl has no capture of this address.")


async def response_of(context: Context, crawl_id: int, url: str) -> Response:
    key, offset, length = await context.database.read(_place, crawl_id, url)
    member = b"".join([part async for part in context.store.stream(key, offset, offset + length)])
    return (await asyncio.to_thread(read_record, member)).response()


def _place(connection: Connection, crawl_id: int, url: str) -> tuple[str, int, int]:
    crawl: sa.Row[Any] = state.state(connection, crawl_id)
    visit = visit_of(connection, crawl_id, url)
    if visit.held and visit.novelty != "novel":
        # The content is in the crawl that was running when the original was fetched.
        holder = sa.select(*state.STATE).where(
            crawls.c.plan_id == crawl.plan_id, crawls.c.started_at <= visit.held.original.started
        )
        crawl = connection.execute(holder.order_by(crawls.c.id.desc()).limit(1)).one()
        visit = visit_of(connection, crawl.id, visit.url)
    if visit.size > LARGEST_SHOWN:
        raise TooLarge(
            f"Captures over {readable_size(LARGEST_SHOWN)} are not shown here. This one is at "
            f"byte {visit.offset} of the crawl's WARC number {visit.warc}."
        )
    return *locate(connection, crawl, visit.warc, visit.offset), visit.length
