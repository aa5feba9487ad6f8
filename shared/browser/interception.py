"""Answers a page's requests in the network's place, and tells when the page has gone quiet."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from accessio.shared.fetching import FetchError

if TYPE_CHECKING:
    from playwright.async_api import Request, Route


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Interceptor:
    """A request that gets None or a `FetchError` is aborted.

    A navigation that is "aborted" leaves the page as it is. One that has "failed" replaces it.
    """

    def __init__(
        self, respond: Callable[["Request"], Awaitable[Answer | None]], abort_as: str = "aborted"
    ) -> None:
        self._respond, self._abort_as = respond, abort_as
        self.requests = self._open = 0
        self._answered_at = time.monotonic()

    @property
    def is_waiting(self) -> bool:
        return self._open > 0

    def busy_at(self) -> float:
        return time.monotonic() if self._open else self._answered_at

    async def handle(self, route: "Route") -> None:
        from playwright.async_api import Error

        self.requests += 1
        self._open += 1
        try:
            with suppress(Error):  # the page has gone
                answer = None
                with suppress(FetchError):
                    answer = await self._respond(route.request)
                if answer is None:
                    await route.abort(self._abort_as)
                else:
                    status, headers, body = answer
                    await route.fulfill(status=status, headers=dict(headers), body=body)
        finally:
            self._open -= 1
            self._answered_at = time.monotonic()


async def wait_until_quiet(
    busy_at: Callable[[], float],
    quiet: float,
    longest: float,
    is_still: Callable[[float], Awaitable[bool]] | None = None,
) -> None:
    """Until no request has been under way for `quiet` seconds. A page that polls is never quiet.

    `is_still` is then asked about the page itself, and told how long the network has been idle.
    """
    began = time.monotonic()
    while (now := time.monotonic()) < began + longest:
        idle = now - max(busy_at(), began)
        if idle > quiet and (is_still is None or await is_still(idle)):
            return
        await asyncio.sleep(0.03)
