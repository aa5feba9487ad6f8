"""A page open in the browser: snapshots of it, and waiting until its scripts are done."""

import asyncio
import time
from contextlib import suppress
from importlib.resources import files
from typing import Any

from playwright.async_api import Error, Page, Request, Response

from accessio.shared.browser import Browser, BrowserError
from accessio.shared.browser.interception import wait_until_quiet
from accessio.shared.fetching import redacted
from accessio.shared.fetching.urls import host_of, resolve
from accessio.shared.html import selector_syntax
from accessio.shared.sources.credentials import Credentials

QUIET_SECONDS = 0.15
# Clocks, carousels and long polls never come to rest.
RESTLESS_SECONDS = 1.5
REQUEST_SECONDS = 10
ANSWER_SECONDS = 60

_SCRIPT = files(__package__).joinpath("live_page.js").read_text("utf-8").rstrip().rstrip(";")
_MARKS = {
    "numberMark": selector_syntax.NUMBER_MARK,
    "linkMark": selector_syntax.LINK_MARK,
    "hiddenMark": selector_syntax.HIDDEN_MARK,
    "frameTag": selector_syntax.FRAME_TAG,
    "shadowTag": selector_syntax.SHADOW_TAG,
}


class LivePage:
    def __init__(self, browser: Browser, page: Page, embedded: bool) -> None:
        """`embedded`: snapshots take in frames and shadow roots."""
        self._browser, self._page, self._embedded = browser, page, embedded
        self._next_number = 1
        self._requests: dict[Request, float] = {}  # under way, with when they began
        self._answered_at = 0.0
        self._failure: str | None = None
        page.on("request", self._started)
        page.on("response", self._answered)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._failed)

    @property
    def url(self) -> str:
        return self._page.url

    @property
    def loading(self) -> bool:
        return bool(self._requests)

    @property
    def busy_at(self) -> float:
        """When a request was last under way."""
        return time.monotonic() if self.loading else self._answered_at

    @property
    def failure(self) -> str | None:
        """What went wrong with a request to the site since `forget_requests`."""
        for request, began in self._requests.items():
            if time.monotonic() > began + REQUEST_SECONDS:
                self._note(request, "did not answer in time")
        return self._failure

    def forget_requests(self) -> None:
        self._requests.clear()
        self._failure = None

    async def open(self, url: str, credentials: Credentials) -> None:
        if credentials:
            await self._send_secrets(credentials)
        response = await self._browser.goto(self._page, url, "domcontentloaded")
        if response and response.status >= 400:
            raise BrowserError(f"{redacted(url)} answered HTTP {response.status}.")
        await self.wait_until_quiet()

    async def snapshot(self) -> str:
        html, self._next_number = await self._run(
            "snapshot", next=self._next_number, embedded=self._embedded, **_MARKS
        )
        return str(html)

    async def click(self, number: int) -> None:
        self.forget_requests()
        await self._browser.in_turn(self.url, lambda: self._run("click", number=number))
        await self.wait_until_quiet()

    async def scroll(self, box: int | None, last: int | None) -> bool:
        """Whether it was at the bottom already. Without `box`, whatever holds `last` scrolls."""
        at_bottom = bool(await self._run("scroll", box=box, last=last))
        if self.loading:
            await self._browser.in_turn(self.url, self.wait_until_quiet)
        return at_bottom

    async def trace_link(self, number: int, seconds: float) -> None:
        await self._run("traceLink", number=number, seconds=seconds)

    async def wait_until_quiet(self) -> None:
        async def is_still(idle: float) -> bool:
            return idle > RESTLESS_SECONDS or await self._run("quietFor") > QUIET_SECONDS

        await wait_until_quiet(lambda: self.busy_at, QUIET_SECONDS, REQUEST_SECONDS, is_still)

    async def _run(self, command: str, **options: Any) -> Any:
        for _ in range(5):
            try:
                async with asyncio.timeout(ANSWER_SECONDS):
                    return await self._page.evaluate(_SCRIPT, [command, options])
            except TimeoutError:
                raise BrowserError(f"its scripts ran on for {ANSWER_SECONDS} seconds") from None
            except Error as error:
                if "context was destroyed" not in str(error):
                    raise
                await self._page.wait_for_load_state("domcontentloaded")
        raise BrowserError("it keeps loading other pages")

    def _started(self, request: Request) -> None:
        if request.resource_type in ("document", "script", "stylesheet", "xhr", "fetch"):
            self._requests[request] = time.monotonic()

    def _ended(self, request: Request) -> None:
        if self._requests.pop(request, None):
            self._answered_at = time.monotonic()

    def _answered(self, response: Response) -> None:
        # Many lists end on a 404 for the page after the last.
        if response.status >= 400 and response.status != 404:
            self._note(response.request, f"answered HTTP {response.status}")

    def _failed(self, request: Request) -> None:
        self._ended(request)
        if "ERR_ABORTED" not in (request.failure or ""):
            self._note(request, "gave no answer")

    def _note(self, request: Request, outcome: str) -> None:
        if request.resource_type in ("document", "xhr", "fetch") and _same_site(
            request.url, self.url
        ):
            self._failure = f"{redacted(request.url)} {outcome}"

    async def _send_secrets(self, credentials: Credentials) -> None:
        """Request by request: the headers that Playwright sets would follow a redirect anywhere."""
        session = await self._page.context.new_cdp_session(self._page)

        async def release(paused: dict[str, Any]) -> None:
            url, headers = paused["request"]["url"], paused["request"]["headers"]
            changes = {"requestId": paused["requestId"]}
            if (signed := credentials.signed(url)) != url:
                changes["url"] = signed
            if credentials.belong_to(url):
                merged = {n.lower(): v for n, v in (*headers.items(), *credentials.headers.items())}
                changes["headers"] = [{"name": n, "value": v} for n, v in merged.items()]
            with suppress(Error):
                await session.send("Fetch.continueRequest", changes)

        session.on("Fetch.requestPaused", release)
        await session.send("Fetch.enable")


def _same_site(url: str, page_url: str) -> bool:
    """Roughly: a list's data may come from a sister host, and trackers do not count."""
    one, other = resolve(url), resolve(page_url)
    return bool(one and other and host_of(one).split(".")[-2:] == host_of(other).split(".")[-2:])
