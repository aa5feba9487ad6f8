"""Reads back what the browser showed of a page while it was crawled."""

import asyncio

from accessio.services.crawler.recording import captures
from accessio.services.crawler.recording.recorded import View
from accessio.shared.context import Context
from accessio.shared.warc.reading import read_record


async def view_seen(context: Context, crawl_id: int, url: str) -> View | None:
    """None for a page that was not opened in the browser."""
    parts = []
    for key, offset, length in await context.database.read(captures.view_places, crawl_id, url):
        member = await captures.member_at(context.store, key, offset, length)
        parts.append((await asyncio.to_thread(read_record, member)).body.read())
    return View(parts[0], parts[1].decode()) if parts else None


async def text_seen(context: Context, crawl_id: int, url: str) -> str | None:
    view = await view_seen(context, crawl_id, url)
    return view.text if view else None
