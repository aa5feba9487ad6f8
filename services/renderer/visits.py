"""What one source's site is asked once for many documents: its cookies, and a missing page."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from secrets import token_hex

from accessio.shared.fetching import FetchError, Request, Response
from accessio.shared.fetching.urls import split
from accessio.shared.sources.web_scraper import expand_range

LARGEST_PAGE = 32 << 20
LARGEST_MISSING_PAGE = 2 << 20

Fetch = Callable[[Request], Awaitable[Response]]


@dataclass
class Visit:
    listing: Response | None = None  # once a document has been refused without its cookies
    _answers: dict[str, Response | None] = field(default_factory=dict)
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    _nonsense: str = field(default_factory=lambda: token_hex(8))

    async def open_listing(self, fetch: Fetch, start_url: str) -> None:
        self.listing = await self._ask(fetch, expand_range(start_url)[0], LARGEST_PAGE)

    async def missing_page(self, fetch: Fetch, url: str) -> Response | None:
        """The answer for an address like `url` that cannot exist, if that claims success."""
        scheme, _, host, target = split(url)
        *folders, name = target.partition("?")[0].rstrip("/").split("/")
        if not name:
            return None  # many sites show their home page for whatever they lack
        # In /news/123/any-words, the number alone chooses the page.
        steps = [self._nonsense if re.search(r"\d", step) else step for step in folders]
        nowhere = f"{scheme}://{host}{'/'.join(steps)}/{self._nonsense}"
        return await self._ask(fetch, nowhere, LARGEST_MISSING_PAGE)

    async def _ask(self, fetch: Fetch, url: str, max_bytes: int) -> Response | None:
        async with self._turn:
            if url not in self._answers:
                self._answers[url] = None
                with suppress(FetchError):
                    answer = await fetch(Request(url, retries=0, max_bytes=max_bytes, seconds=20))
                    self._answers[url] = answer if answer.ok else None
        return self._answers[url]
