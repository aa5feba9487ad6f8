"""A fetched page in Chromium: let it settle, describe its content, and print it if wanted."""

import asyncio
import hashlib
import json
import time
from base64 import b64decode, b64encode
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import msgspec

from accessio.services.renderer.finding import Found, cookies_set
from accessio.services.renderer.landing import as_browser_selectors
from accessio.services.renderer.stamps import without_stamps
from accessio.shared.browser import BrowserError, Tab
from accessio.shared.browser.interception import wait_until_quiet
from accessio.shared.browser.pages import VIEWPORT
from accessio.shared.errors import AccessioError
from accessio.shared.fetching.exchange import TRANSIENT_STATUSES
from accessio.shared.fetching.urls import host_of
from accessio.shared.processes.pool import ProcessPool
from accessio.shared.records.captures import PDF
from accessio.shared.records.drafts import Capture
from accessio.shared.settings import FromEnvironment

if TYPE_CHECKING:
    from playwright import async_api

QUIET_SECONDS = 10
PAPER_INCHES = {"letter": (8.5, 11), "a4": (8.27, 11.69)}
WIDEST_INCHES = 50
MARGINS_INCHES = 0.8
SHRUNK_PIXELS_PER_INCH = 96 * 1.5  # Chromium shrinks a wide page by this much at most
_BUILDS_PAGE = ("document", "stylesheet", "script", "xhr", "fetch")


class PrintSettings(FromEnvironment, frozen=True, kw_only=True):
    paper: Literal["letter", "a4"] = "letter"
    print_seconds: Annotated[float, msgspec.Meta(gt=0)] = 90


class Link(msgspec.Struct, frozen=True):
    url: str
    text: str
    downloads: bool


class Seen(msgspec.Struct, rename="camel"):
    """What `page/arrange.js` reports."""

    unfinished: bool = False
    busy: bool = False
    markup: str | None = None
    matches: int = 0
    text: str = ""  # with a description of the drawings
    plain: str = ""  # how the words alone begin, a line for each block
    controls: list[str] = []  # the labels of buttons and links
    # The same of the page with its banners and dialogs, if there is next to nothing else.
    whole_text: str = ""
    whole_controls: list[str] = []
    links: list[Link] = []
    is_viewer: bool = False
    shown_pdfs: list[str] = []
    frame_urls: list[str] = []
    images: list[str] = []
    frames: int = 0
    headings: list[str] = []
    asks_password: bool = False
    embeds_pdf: bool = False
    scripted: bool = False
    width: float = 0

    @property
    def is_blank(self) -> bool:
        return not (self.text or self.images or self.frames)


class Content(msgspec.Struct):
    seen: Seen
    digest: str
    # What the content may need and failed in a way that may pass: the status, or 0, by address.
    gaps: dict[str, int]
    unstamped: str | None = None  # the digest without the page's stamps, if it has any
    frames_viewer: bool = False
    loaded_pdfs: list[str] = []  # that frames and scripts asked for


class Moved(msgspec.Struct):
    """The page sent the browser elsewhere."""

    url: str
    cookie: str | None = None
    is_link: bool = False  # the page only wraps the file there


class PrintingTab(Tab):
    """Chromium is handed the page that the fetcher got, so the publisher is asked only once."""

    context_options: ClassVar[dict[str, Any]] = {"viewport": None, "no_viewport": True}

    async def set_up(self) -> None:
        self._paper = self.browser.settings.of(PrintSettings).paper
        self._room = (PAPER_INCHES[self._paper][0] - MARGINS_INCHES) * SHRUNK_PIXELS_PER_INCH
        self._waiting: dict[str, Any] | None = None
        self._moved: asyncio.Future[Moved] = asyncio.get_running_loop().create_future()
        self._open: set[async_api.Request] = set()
        self._answers: dict[str, async_api.Response] = {}
        self._failed: dict[async_api.Request, int] = {}
        self.page.on("request", self._on_request)
        self.page.on("response", self._on_response)
        self.page.on("requestfinished", self._on_end)
        self.page.on("requestfailed", self._on_failure)
        self._session = await self.page.context.new_cdp_session(self.page)
        self._session.on("Fetch.requestPaused", self._on_navigation)
        # Laid out at full size in a tiny window: nobody looks at it, and painting it is costly.
        screen = {"deviceScaleFactor": 1, "mobile": False, "dontSetVisibleSize": True}
        tree, *_ = await asyncio.gather(
            self._session.send("Page.getFrameTree"),
            self._session.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}]}),
            self._session.send("Emulation.setDeviceMetricsOverride", VIEWPORT | screen),
            self.page.add_init_script(_page_script()),
            self.page.emulate_media(media="print", reduced_motion="reduce"),
        )
        self._frame_id = tree["frameTree"]["frame"]["id"]

    async def read(
        self, found: Found, body: bytes, kind: str, capture: Capture, pool: ProcessPool
    ) -> Content | Moved:
        """Show `body`, of the media type `kind`, as the page that was found."""
        response = found.response
        # The fragment chooses the page on sites that are built by script.
        url = response.url + "".join(found.url.partition("#")[1:])
        headers = [("content-type", kind), *(("set-cookie", c) for c in cookies_set(response))]
        if "#" in url:
            await self.page.goto("about:blank")  # or Chromium might only scroll the last page
        self._waiting = {
            "responseCode": 200,
            "responseHeaders": [{"name": name, "value": value} for name, value in headers],
            "body": b64encode(body).decode(),
        }
        self._moved = asyncio.get_running_loop().create_future()
        reading = asyncio.create_task(self._load(url, capture, pool))
        either: list[asyncio.Future[Any]] = [reading, self._moved]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)
        return self._moved.result() if self._moved.done() else reading.result()

    async def print(self, content: Content) -> bytes:
        """Where a table would be cut off even when shrunk, the paper is made wider."""
        width, height = PAPER_INCHES[self._paper]
        is_wide = content.seen.width > self._room + 1
        if is_wide:
            width = min(width * 1.02 * content.seen.width / self._room, WIDEST_INCHES)
        options = {
            "paperWidth": width,
            "paperHeight": height,
            "preferCSSPageSize": not is_wide,
            "printBackground": True,
            "generateTaggedPDF": True,
            "generateDocumentOutline": True,
        }
        return b64decode((await self._session.send("Page.printToPDF", options))["data"])

    async def _load(self, url: str, capture: Capture, pool: ProcessPool) -> Content:
        await self.page.goto(url, wait_until="commit", timeout=0)
        wanted = {"content": capture.content, "hide": capture.hide, "room": self._room}
        seen = await self._call("settleAndFinish", wanted)
        if seen.unfinished:
            raise BrowserError("The page never finished loading.")
        if seen.busy:
            await self._wait_for_quiet()
            seen = await self._call("finish", wanted)
        if seen.markup:
            wanted |= await pool.call(as_browser_selectors, seen.markup, capture, seconds=20)
            seen = await self._call("finish", wanted)
        if seen.matches and seen.is_blank:
            # Some sites' print styles hide everything.
            self.reusable = False
            await self.page.emulate_media(media="screen")
            await self._session.send("Emulation.setEmulatedMedia", {"media": "screen"})
            seen = await self._call("finish", wanted)
        return await self._describe(seen)

    async def _call(self, function: str, argument: object) -> Seen:
        """Cheaper than `page.evaluate`, which installs a script of its own in each document."""
        expression = f"__accessio.{function}({json.dumps(argument)})"
        answer = await self._session.send(
            "Runtime.evaluate",
            {"expression": expression, "awaitPromise": True, "returnByValue": True},
        )
        if "exceptionDetails" in answer:
            cause = str(answer["result"].get("description", "")).partition("\n")[0][:200]
            raise BrowserError(f"The page could not be prepared for printing ({cause}).")
        return msgspec.convert(answer["result"]["value"], Seen)

    async def _wait_for_quiet(self) -> None:
        """Until scripts have their data and have used it. Some poll for ever, hence the limit."""

        def busy_at() -> float:
            return time.monotonic() if self._open else 0

        async def is_still(_: float) -> bool:
            answers = len(self._answers)
            await self.page.evaluate("__accessio.settle()")
            return not self._open and answers == len(self._answers)

        with suppress(TimeoutError):
            async with asyncio.timeout(QUIET_SECONDS):
                await wait_until_quiet(busy_at, 0, QUIET_SECONDS, is_still)

    async def _describe(self, seen: Seen) -> Content:
        texts, images = [seen.text], list(seen.images)
        frames = [await self._read_frame(index) for index in range(seen.frames)]
        for framed in frames:
            texts.append(framed.text)
            images += framed.images
        unique = list(dict.fromkeys(images))
        digests = await asyncio.gather(*map(self._image_digest, unique))
        by_url = dict(zip(unique, digests, strict=True))
        pictures = [by_url[url] for url in images]
        unstamped = [without_stamps(text, time.time()) for text in texts]
        own_host = host_of(self.page.url)
        gaps = {
            request.url: status
            for request, status in (dict.fromkeys(self._open, 0) | self._failed).items()
            if _first_url(request) in by_url
            or (request.resource_type in _BUILDS_PAGE and host_of(request.url) == own_host)
        }
        return Content(
            seen,
            _digest(texts, pictures),
            gaps,
            unstamped=_digest(unstamped, pictures) if unstamped != texts else None,
            frames_viewer=any(framed.is_viewer for framed in frames),
            loaded_pdfs=[
                url
                for url, answer in self._answers.items()
                if url.startswith("http") and answer.headers.get("content-type", "").startswith(PDF)
            ],
        )

    async def cookie_for(self, url: str) -> str:
        cookies = await self.page.context.cookies(url)
        return "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in cookies)

    async def _read_frame(self, index: int) -> Seen:
        """Charts are often embedded as frames."""
        from playwright.async_api import Error

        with suppress(Error):  # it holds no page, or has gone
            handle = await self.page.evaluate_handle(f"__accessio.embedded({index})")
            element = handle.as_element()
            if element and (frame := await element.content_frame()):
                await frame.evaluate("__accessio.settle()")
                seen = await frame.evaluate("__accessio.finish({hide: []})")
                return msgspec.convert(seen, Seen)
        return Seen()

    async def _image_digest(self, url: str) -> str | None:
        from playwright.async_api import Error

        answer = self._answers.get(url)
        if answer and answer.ok and answer.request not in self._open:
            with suppress(Error):
                return hashlib.sha256(await answer.body()).hexdigest()
        return None

    async def _on_navigation(self, event: dict[str, Any]) -> None:
        from playwright.async_api import Error

        paused, request = {"requestId": event["requestId"]}, event["request"]
        send = self._session.send
        with suppress(Error):  # the tab was closed meanwhile
            if event["frameId"] != self._frame_id:
                try:
                    await self.browser.in_turn(
                        request["url"], lambda: send("Fetch.continueRequest", paused)
                    )
                except AccessioError:
                    await send("Fetch.failRequest", paused | {"errorReason": "Failed"})
            elif self._waiting:
                page, self._waiting = self._waiting, None
                self._open.clear()
                self._answers.clear()
                self._failed.clear()
                await send("Fetch.fulfillRequest", paused | page)
            else:
                if not self._moved.done():
                    self._moved.set_result(
                        Moved(
                            request["url"] + request.get("urlFragment", ""),
                            request["headers"].get("Cookie"),
                        )
                    )
                await send("Fetch.fulfillRequest", paused | {"responseCode": 204})

    def _on_request(self, request: "async_api.Request") -> None:
        if request.resource_type in (*_BUILDS_PAGE, "image") and request.url.startswith("http"):
            self._open.add(request)

    def _on_response(self, answer: "async_api.Response") -> None:
        self._answers[_first_url(answer.request)] = answer
        if answer.status in TRANSIENT_STATUSES:
            self._failed[answer.request] = answer.status

    def _on_failure(self, request: "async_api.Request") -> None:
        if request in self._open and request.failure != "net::ERR_ABORTED":
            self._failed.setdefault(request, 0)
        self._on_end(request)

    def _on_end(self, request: "async_api.Request") -> None:
        self._open.discard(request)


def _digest(texts: list[str], pictures: list[str | None]) -> str:
    return hashlib.sha256(msgspec.json.encode([texts, pictures])).hexdigest()


def _first_url(request: "async_api.Request") -> str:
    while request.redirected_from:
        request = request.redirected_from
    return request.url


@cache
def _page_script() -> str:
    folder = Path(__file__).with_name("page")
    parts = [
        (folder / f"{name}.js").read_text("utf-8") for name in ("settle", "content", "arrange")
    ]
    return "(() => {\n" + "\n".join(parts) + "\n})();"
