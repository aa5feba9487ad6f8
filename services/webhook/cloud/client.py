"""Web Scraper Cloud's API. Its token is in every address, so no error here quotes one."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any, Generic, TypeVar

import httpx
import msgspec

from accessio.services.webhook.cloud import allowance
from accessio.services.webhook.settings import WebhookSettings
from accessio.shared.context import Context
from accessio.shared.fetching import FetchError
from accessio.shared.service import Wait

T = TypeVar("T")

MOST_BYTES = 128_000_000
ENDED = ("finished", "stopped", "failed")

_Number = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


class Job(msgspec.Struct):
    id: _Number
    status: str
    sitemap_id: int | str | None = None
    sitemap_name: str | None = None
    stored_record_count: _Number | None = None
    jobs_failed: int | None = None
    jobs_empty: int | None = None
    jobs_no_value: int | None = None
    time_created: int | None = None

    @property
    def row_count(self) -> int:
        return self.stored_record_count or 0


class ProblemPage(msgspec.Struct):
    url: str
    type: str


class Answer(msgspec.Struct, Generic[T]):
    success: bool
    data: T
    last_page: int = 1


class Cloud:
    def __init__(self, context: Context, client: httpx.AsyncClient, token: str) -> None:
        self._database = context.database
        self._client = client
        self._token = token

    async def reserve(self, calls: int) -> None:
        """Comes before the calls. Raises `Wait` if the rate limit has no room for them."""
        if seconds := await self._database.write(allowance.reserve_calls, calls):
            raise Wait(seconds)

    async def job(self, job_id: int) -> Job:
        return (await self._answer(f"scraping-job/{job_id}", Answer[Job])).data

    async def jobs(self, page: int) -> Answer[list[Job]]:
        return await self._answer("scraping-jobs", Answer[list[Job]], page=page)

    async def problem_pages(self, job_id: int) -> list[ProblemPage]:
        """The first page of them."""
        path = f"scraping-job/{job_id}/problematic-urls"
        return (await self._answer(path, Answer[list[ProblemPage]])).data

    async def rows(self, job_id: int) -> bytes:
        return await self._get(f"scraping-job/{job_id}/json")

    async def _answer(self, path: str, shape: type[Answer[T]], **query: Any) -> Answer[T]:
        try:
            answer = msgspec.json.decode(await self._get(path, **query), type=shape, strict=False)
        except msgspec.DecodeError as error:
            raise FetchError(f"Web Scraper Cloud's {path} cannot be read: {error}.") from None
        if not answer.success:
            raise FetchError(f"Web Scraper Cloud could not give {path}.")
        return answer

    async def _get(self, path: str, **query: Any) -> bytes:
        body = bytearray()
        try:
            params = {**query, "api_token": self._token}
            async with self._client.stream("GET", path, params=params) as response:
                await self._check(response, path)
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MOST_BYTES:
                        too_large = f"is larger than the limit of {MOST_BYTES:,} bytes"
                        raise FetchError(f"Web Scraper Cloud's {path} {too_large}.", "size")
        except httpx.HTTPError as error:
            cause = f"Web Scraper Cloud did not answer in full ({type(error).__name__})."
            raise FetchError(cause, transient=True) from None
        return bytes(body)

    async def _check(self, response: httpx.Response, path: str) -> None:
        status = response.status_code
        if status == 429 or response.headers.get("X-RateLimit-Remaining") == "0":
            seconds = _seconds_to_reset(response.headers)
            await self._database.write(allowance.pause, seconds)
            if status == 429:
                raise Wait(seconds)
        if status in (401, 403):
            refused = f"Web Scraper Cloud refused ACCESSIO_CLOUD_TOKEN (HTTP {status})."
            raise FetchError(refused, "status", status=status)
        if status != 200:
            failed = f"Web Scraper Cloud answered HTTP {status} for {path}."
            raise FetchError(failed, "status", status=status, transient=status >= 500)


@asynccontextmanager
async def connect(context: Context) -> AsyncIterator[Cloud]:
    settings = context.settings.of(WebhookSettings)
    if settings.cloud_token is None:
        raise FetchError("Set ACCESSIO_CLOUD_TOKEN to Web Scraper Cloud's API token.", "refused")
    async with context.fetcher.client(base_url=settings.cloud_url, timeout=120) as client:
        yield Cloud(context, client, settings.cloud_token)


def _seconds_to_reset(headers: httpx.Headers) -> float:
    retry_after, reset = headers.get("Retry-After", ""), headers.get("X-RateLimit-Reset", "")
    seconds: float = allowance.WINDOW_SECONDS
    if retry_after.isdecimal():
        seconds = int(retry_after)
    elif reset.isdecimal():
        seconds = int(reset) - time.time()
    return min(max(seconds, 0), allowance.WINDOW_SECONDS) + 1
