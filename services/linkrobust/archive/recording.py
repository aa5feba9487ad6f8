"""Fetches for one snapshot, within its budget, and writes every exchange to its WARC."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from accessio.shared.fetching import Fetcher, FetchError, Request, Response
from accessio.shared.processes.batching import each_at_once
from accessio.shared.warc.writing import WarcWriter, unchunked

LARGEST_FILE = 64 << 20
LARGEST_PART = 10 << 20
MOST_PARTS = 200
MOST_PART_BYTES = 40 << 20
ACCEPT_PAGE = "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8"


class Recording:
    def __init__(self, fetcher: Fetcher, write: Callable[[bytes], object]) -> None:
        self.fetcher = fetcher
        self.warc = WarcWriter(write)
        self.responses: dict[str, Response | None] = {}
        self._bytes = 0

    async def page(self, url: str) -> Response:
        headers = {"Accept": ACCEPT_PAGE}
        return await self._fetch(
            Request(url, headers=headers, max_bytes=LARGEST_FILE, seconds=120, retries=1, wire=True)
        )

    async def part(
        self, url: str, body: bytes | None = None, headers: Mapping[str, str] | None = None
    ) -> Response | None:
        """None where it could not be had, or the budget is spent. With `body`, it is a POST."""
        if body is None and (known := self.responses.get(url)):
            return known
        if len(self.responses) > MOST_PARTS or self._bytes > MOST_PART_BYTES:
            return None
        self.responses[url if body is None else f"{len(self.responses)} {url}"] = None
        method = "GET" if body is None else "POST"
        request = Request(
            url, method, headers, body, max_bytes=LARGEST_PART, seconds=30, retries=1, wire=True
        )
        try:
            response = await self._fetch(request)
        except FetchError:
            return None
        self._bytes += response.size
        return response

    async def parts(self, urls: list[str], referrer: str, deadline: float) -> None:
        """Fetch what can be had until `deadline`, by the event loop's clock."""
        with suppress(TimeoutError):
            async with asyncio.timeout_at(deadline):
                await each_at_once(partial(self.part, headers={"Referer": referrer}), urls, most=6)

    async def _fetch(self, request: Request) -> Response:
        response = await self.fetcher.fetch(request)
        for hop in (*response.history, response):
            self.warc.exchange(unchunked(hop))
        if request.method == "GET":
            self.responses[request.url] = self.responses[response.url] = response
        return response
