"""Pages of the warm browser: isolated from each other, polite, and unable to hang a caller."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeVar, cast

from accessio.shared.browser.chromium import BrowserError, gist, launch
from accessio.shared.browser.proxy import PolicyProxy
from accessio.shared.fetching import Fetcher, normalise, redacted
from accessio.shared.fetching.urls import host_of, name_of
from accessio.shared.settings import Settings

if TYPE_CHECKING:
    from playwright import async_api
    from playwright.async_api import Page

VIEWPORT = {"width": 1280, "height": 1024}
CLOSE_SECONDS = 10
IDLE_TAB_SECONDS = 5
# Bounds how stale a tab's cache can be, and how much memory it can gather.
OLDEST_TAB_SECONDS = 60


class Tab:
    """A page in a browser context of its own. Subclasses keep what they set up on it."""

    context_options: ClassVar[dict[str, Any]] = {}

    def __init__(self, browser: "Browser", page: "Page") -> None:
        self.browser = browser
        self.page = page
        self.opened_at = time.monotonic()
        self.reusable = True

    async def set_up(self) -> None:
        """Called once, before the tab's first use."""


T = TypeVar("T", bound=Tab)


class Browser:
    """Starts Chromium when a page is first wanted, and again after it has crashed.

    Pass the process's fetcher, so that navigation and downloads share each host's politeness.
    """

    def __init__(self, settings: Settings, fetcher: Fetcher | None = None) -> None:
        self.settings = settings
        self._owns_fetcher = fetcher is None
        self._fetcher = fetcher or Fetcher(settings)
        self._proxy = PolicyProxy(self._fetcher.policy)
        self._playwright: async_api.Playwright | None = None
        self._chromium: async_api.Browser | None = None
        self._starting = asyncio.Lock()
        self._room = asyncio.Semaphore(self.settings.browser_pages)
        self._idle: dict[Tab, tuple[object, asyncio.TimerHandle]] = {}
        self._closing: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def start(self) -> "async_api.Browser":
        from playwright.async_api import async_playwright

        async with self._starting:
            if self._chromium is None or not self._chromium.is_connected():
                await self._stop()
                await self._proxy.start()
                self._playwright = await async_playwright().start()
                self._chromium = await launch(self._playwright, self.settings)
            return self._chromium

    async def close(self) -> None:
        async with self._starting:
            await self._stop()
        await self._proxy.close()
        if self._owns_fetcher:
            await self._fetcher.close()

    @asynccontextmanager
    async def page(self, seconds: float | None = 120, **options: Any) -> AsyncIterator["Page"]:
        """A page with no cookies or storage. `options` are those of Playwright's `new_context`."""
        async with self.tab(Tab, None, seconds, **options) as tab:
            yield tab.page

    @asynccontextmanager
    async def tab(
        self, kind: type[T], visitor: Hashable, seconds: float | None = 120, **options: Any
    ) -> AsyncIterator[T]:
        """A tab that only the same `visitor` has used before; for None, a new one.

        Playwright's errors in the block, and running past `seconds`, raise BrowserError.
        """
        from playwright.async_api import Error

        async with self._room:
            tab = cast(T | None, self._take_idle((kind, visitor)))
            keep = False
            try:
                async with asyncio.timeout(seconds) as limit:
                    if tab is None:
                        tab = kind(self, await self._new_page(kind.context_options | options))
                        await tab.set_up()
                    yield tab
                keep = visitor is not None and tab.reusable
            except TimeoutError:
                if not limit.expired():
                    raise
                raise BrowserError(f"The page took longer than {seconds:g} seconds.") from None
            except Error as error:
                raise BrowserError(f"The browser failed: {gist(error)}.") from None
            finally:
                if tab and keep:
                    self._keep_idle(tab, (kind, visitor))
                elif tab:
                    self._dispose(tab)

    async def goto(
        self,
        page: "Page",
        url: str,
        wait_until: Literal["domcontentloaded", "load", "networkidle"] = "load",
    ) -> "async_api.Response | None":
        """Navigate in the host's turn. Any status is a response; no answer is an error."""
        from playwright.async_api import Error

        asked = [normalise(url)]

        def note(request: "async_api.Request") -> None:
            if request.is_navigation_request():
                asked.append(request.url)

        page.on("requestfailed", note)
        try:
            response = await self.in_turn(asked[0], lambda: page.goto(url, wait_until="commit"))
            await page.wait_for_load_state(wait_until)
        except Error as error:
            refusal = self._proxy.failures.get(name_of(host_of(asked[-1])))
            if refusal and "ERR_SOCKS" in str(error):
                raise refusal from None
            raise BrowserError(f"{redacted(url)} could not be opened: {gist(error)}.") from None
        finally:
            page.remove_listener("requestfailed", note)
        return cast("async_api.Response | None", response)

    async def in_turn(self, url: str, navigate: Callable[[], Awaitable[Any]]) -> Any:
        """Do something that asks `url`'s host for a page, such as a click, in that host's turn."""
        async with self._fetcher.turn(url):
            return await navigate()

    async def _new_page(self, options: dict[str, Any]) -> "Page":
        defaults: dict[str, Any] = {
            "user_agent": self._fetcher.user_agent,
            "viewport": VIEWPORT,
            "accept_downloads": False,
            "service_workers": "block",
        }
        chromium = await self.start()
        guard: dict[str, Any] = {"proxy": {"server": self._proxy.url, "bypass": "<-loopback>"}}
        options = defaults | options | guard
        try:
            context = await chromium.new_context(**options)
        except Exception as error:
            if "closed" not in str(error):
                raise
            # When Playwright's driver has died, the browser still counts as connected.
            if self._chromium is chromium:
                self._chromium = None
            context = await (await self.start()).new_context(**options)
        return await context.new_page()

    def _take_idle(self, owner: object) -> Tab | None:
        for tab, (last_owner, timer) in list(self._idle.items()):
            if tab.page.is_closed() or time.monotonic() > tab.opened_at + OLDEST_TAB_SECONDS:
                self._dispose(tab)
            elif last_owner == owner:
                timer.cancel()
                del self._idle[tab]
                return tab
        return None

    def _keep_idle(self, tab: Tab, owner: object) -> None:
        if len(self._idle) >= self.settings.browser_pages:
            self._dispose(next(iter(self._idle)))
        timer = asyncio.get_running_loop().call_later(IDLE_TAB_SECONDS, self._dispose, tab)
        self._idle[tab] = owner, timer

    def _dispose(self, tab: Tab) -> None:
        if idle := self._idle.pop(tab, None):
            idle[1].cancel()
        closing = asyncio.create_task(self._close_context(tab.page.context))
        self._closing.add(closing)
        closing.add_done_callback(self._closing.discard)

    async def _close_context(self, context: "async_api.BrowserContext") -> None:
        try:
            await asyncio.wait_for(context.close(), CLOSE_SECONDS)
        except TimeoutError:
            if context.browser is self._chromium:
                self._chromium = None  # wedged: the next page starts another
        except Exception:  # it went with a crashed browser
            return

    async def _stop(self) -> None:
        for _, timer in self._idle.values():
            timer.cancel()
        self._idle.clear()
        playwright, self._playwright, self._chromium = self._playwright, None, None
        if playwright:
            # The driver closes its browser, and kills one that does not answer.
            with suppress(Exception):
                await asyncio.wait_for(playwright.stop(), 4 * CLOSE_SECONDS)
        for closing in self._closing:
            closing.cancel()
        await asyncio.gather(*self._closing, return_exceptions=True)
