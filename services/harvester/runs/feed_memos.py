"""Spares a run the parsing of a long feed that says what it said last time."""

import re
from collections.abc import Awaitable, Callable

from sqlalchemy import Connection

from accessio.services.harvester.scraping.pages import ListingPage
from accessio.shared.db.database import Database
from accessio.shared.sources.memos import Memo

FEWEST_BYTES = 100_000

_FIRST_ENTRY = re.compile(rb"<(?:\w{1,20}:)?(?:item|entry)[\s>]|\Z")
_MADE_AT = re.compile(rb"<(lastBuildDate|pubDate|updated|dc:date)>[\w\s,:+.-]{0,80}</\1>")


class FeedMemos:
    def __init__(self, database: Database, source_id: str) -> None:
        self._database, self._source_id = database, source_id
        self._memos: list[Memo[ListingPage]] = []

    async def read(
        self, body: bytes, circumstances: object, parse: Callable[[], Awaitable[ListingPage]]
    ) -> ListingPage:
        if len(body) < FEWEST_BYTES:
            return await parse()
        memo = Memo(ListingPage, self._source_id, "feed", [circumstances, *_undated(body)])
        if await self._database.read(memo.recall):
            return next(memo.parts())
        memo.note([page := await parse()])
        self._memos.append(memo)
        return page

    def save(self, tx: Connection) -> None:
        for memo in self._memos:
            memo.save(tx)


def _undated(body: bytes) -> tuple[bytes, memoryview]:
    """The head, without the time that many feeds state anew for each request, and the entries."""
    start = next(_FIRST_ENTRY.finditer(body)).start()
    return _MADE_AT.sub(b"", body[:start]), memoryview(body)[start:]
