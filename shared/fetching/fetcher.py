"""Requests in, responses out: redirects, retries, politeness and limits."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, Self

import pycurl
from msgspec.structs import replace

from accessio.shared.fetching.bodies import Body, decompressed
from accessio.shared.fetching.exchange import (
    REDIRECTS,
    TRANSIENT_STATUSES,
    Request,
    Response,
    brief_backoff,
    unreadable,
)
from accessio.shared.fetching.failures import FetchError
from accessio.shared.fetching.headers import TOKEN, header_lines
from accessio.shared.fetching.multiplexing import Multiplexer
from accessio.shared.fetching.policy import AddressPolicy
from accessio.shared.fetching.politeness import RateLimiter, RateLimiters
from accessio.shared.fetching.transfer import Transfer
from accessio.shared.fetching.urls import host_of, name_of, normalise, redacted, split
from accessio.shared.settings import Settings

if TYPE_CHECKING:
    import httpx

    from accessio.shared.db.database import Database

OPEN_TRANSFERS = 400


class Fetcher:
    """Call `fetch` from as many tasks as you like: each host's gate sets the pace."""

    def __init__(self, settings: Settings, database: "Database | None" = None) -> None:
        self.policy = AddressPolicy(settings.allow_networks)
        self.user_agent = settings.user_agent
        self._leases = None
        if database is not None:
            from accessio.shared.fetching.host_leases import HostLeases

            self._leases = HostLeases(database)
        self.limiters = RateLimiters(settings, self._leases.ask if self._leases else None)
        self._multiplexer = Multiplexer(OPEN_TRANSFERS)
        self._spare: list[Transfer] = []
        self._room = asyncio.Semaphore(OPEN_TRANSFERS)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        self._multiplexer.close()
        if self._leases:
            await self._leases.close()
        while self._spare:
            self._spare.pop().curl.close()

    def client(self, **options: Any) -> "httpx.AsyncClient":
        """An httpx client for API calls, under the same address policy."""
        from accessio.shared.fetching.clients import guarded_client

        return guarded_client(self.policy, self.user_agent, **options)

    @asynccontextmanager
    async def turn(self, url: str) -> AsyncIterator[None]:
        """Count as one request to the host of `url`, for a client that dials by itself."""
        request = Request(normalise(url))
        limiter = self.limiters[host_of(request.url)]
        await limiter.enter(request)
        try:
            yield
        finally:
            limiter.leave()

    def is_waiting(self, request: Request) -> bool:
        """Whether the request still waits at its host's gate, so that cancelling wastes nothing."""
        limiter = self.limiters[host_of(normalise(request.url))]
        return any(waiting is request and not turn.done() for turn, waiting in limiter.waiting)

    async def fetch(self, request: Request) -> Response:
        """Any status is a response: see `raise_for_status`. No answer is a `FetchError`."""
        first = url = normalise(request.url)
        if request.method != "GET" and not TOKEN(request.method):
            raise FetchError(f"“{request.method[:20]}” is not an HTTP method.", "url")
        history: list[Response] = []
        backoff, retried = request.backoff or brief_backoff, 0
        while True:
            try:
                response = await self._hop(request, first, url, history)
            except FetchError as error:
                if (pause := backoff(request, error, retried)) is None:
                    if error.partial:
                        error.partial.history = history
                    raise
            else:
                status = response.status
                if status in REDIRECTS and request.redirects and "location" in response.headers:
                    history.append(response)
                    if len(history) > request.redirects:
                        raise _endless(first, history)
                    url = normalise(response.headers["location"], url)
                    if status < 307 and request.method not in ("GET", "HEAD"):
                        request = replace(request, method="GET", body=None)
                    continue
                if (pause := backoff(request, response, retried)) is None:
                    response.history = history
                    return response
            await asyncio.sleep(pause)
            retried += 1

    async def _hop(
        self, request: Request, first: str, url: str, history: list[Response]
    ) -> Response:
        scheme, user, host, target = split(url)
        lines, secret_lines = header_lines(request, first, url, self.user_agent, history)
        if user:
            url = f"{scheme}://{host}{target}"
        if proxy := self.policy.proxy_for(scheme, name_of(host)):
            await self.policy.check_proxied(name_of(host))
        limiter = self.limiters[host]
        if not limiter.enter_now(request):
            await limiter.enter(request)
        try:
            async with self._room:
                response, failure = await self._transfer(
                    request, url, lines + secret_lines, proxy, limiter
                )
        finally:
            limiter.leave()
        if response is not None and request.wire:
            opening = f"{request.method} {target} HTTP/1.1".encode()
            response.sent = b"\r\n".join([opening, *lines, b"", request.body or b""])
        if failure:
            raise failure
        assert response is not None
        if not request.wire and "content-encoding" in response.headers:
            if response.body.in_memory and response.size < 1 << 14:
                _decompress(response, request)
            else:
                await asyncio.to_thread(_decompress, response, request)
        if request.to_file:
            if response.ok:
                response.body.spill()
            else:
                response.body.disown_path()
        return response

    async def _transfer(
        self,
        request: Request,
        url: str,
        lines: list[bytes],
        proxy: str | None,
        limiter: RateLimiter,
    ) -> tuple[Response | None, Exception | None]:
        transfer = self._spare.pop() if self._spare else Transfer(self.policy)
        transfer.prepare(request, url, lines, proxy)
        started = time.time()
        failure = None
        try:
            await self._multiplexer.perform(transfer.curl)
        except pycurl.error as error:
            failure = transfer.failure(error, request, url, time.time() - started)
        except asyncio.CancelledError:
            transfer.abandon()
            raise
        if failure and not request.wire:
            transfer.abandon()
        response = transfer.response(request, url, started)
        if response is None:
            failure = failure or FetchError(
                f"{redacted(url)} gave no whole answer.", transient=True
            )
        elif isinstance(failure, FetchError) and request.wire:
            response.truncated = (
                "length" if failure.cause == "size"
                else "time" if failure.cause == "timeout"
                else "disconnect"
            )  # fmt: skip
            failure.partial = response
        overloaded = response is None or response.status in TRANSIENT_STATUSES
        if request.pace == "harvest":
            limiter.observe(
                None if overloaded else transfer.curl.getinfo(pycurl.STARTTRANSFER_TIME)
            )
        if overloaded and response is not None and (pause := response.retry_after):
            limiter.pause(pause)
        self._spare.append(transfer)
        return response, failure


def _decompress(response: Response, request: Request) -> None:
    packed = response.body
    packed.disown_path()
    response.body = Body(request.to_file, request.spool_folder)
    try:
        for data in decompressed(packed, response.headers["content-encoding"], request.max_bytes):
            response.body.write(data)
    except FetchError as error:
        response.body.disown_path()
        raise unreadable(response.url, error) from None


def _endless(first: str, history: list[Response]) -> FetchError:
    circular = len({hop.url for hop in history}) < len(history)
    how = "in a loop" if circular else f"more than {len(history) - 1} times"
    return FetchError(f"{redacted(first)} redirects {how}.", "redirects")
