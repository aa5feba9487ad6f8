"""Lets the browser build a page whose content comes from scripts. We do its fetching."""

from contextlib import suppress
from typing import TYPE_CHECKING

from accessio.services.linkrobust.archive.recording import Recording
from accessio.shared.browser import Browser
from accessio.shared.browser.interception import Answer, Interceptor, wait_until_quiet
from accessio.shared.fetching import FetchError
from accessio.shared.html.inert_pages import Part, as_part

if TYPE_CHECKING:
    from playwright.async_api import Request


SECONDS = 120
QUIET_SECONDS = 0.5
RESTLESS_SECONDS = 30
_PASSED_ON = ("accept", "content-type", "referer")

# Styles that scripts made live only in the browser's memory, and so do canvases.
_SERIALISE = """() => {
  const rules = (sheet) => [...sheet.cssRules].map((rule) => rule.cssText).join("\\n");
  for (const style of document.querySelectorAll("style"))
    if (style.sheet && !style.textContent.trim()) style.textContent = rules(style.sheet);
  for (const sheet of document.adoptedStyleSheets)
    document.head.appendChild(document.createElement("style")).textContent = rules(sheet);
  for (const image of document.images)
    if (image.currentSrc) image.src = image.currentSrc;
  for (const canvas of document.querySelectorAll("canvas"))
    try {
      const {width, height, className} = canvas;
      const src = canvas.toDataURL();
      canvas.replaceWith(Object.assign(new Image(), {src, width, height, className}));
    } catch {}
  document.querySelectorAll("noscript").forEach((node) => node.remove());
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  return doctype + document.documentElement.outerHTML;
}"""


async def render(browser: Browser, recording: Recording, url: str) -> Part:
    """The page as its scripts leave it. Its address is the one that they navigated to last."""
    from playwright.async_api import Error

    shown = url

    async def answer(request: "Request") -> Answer | None:
        nonlocal shown
        if request.method not in ("GET", "POST") or request.resource_type in ("media", "ping"):
            return None
        body = (request.post_data_buffer or b"") if request.method == "POST" else None
        passed = {name: value for name, value in request.headers.items() if name in _PASSED_ON}
        if (response := await recording.part(request.url, body, passed)) is None:
            return None
        part = as_part(response)
        if request.is_navigation_request() and request.frame.parent_frame is None:
            shown = response.url
        return Answer(response.status, {"content-type": part.content_type}, part.content)

    interceptor = Interceptor(answer, abort_as="failed")
    async with browser.page(SECONDS) as page:
        await page.context.route("**/*", interceptor.handle)
        try:
            await page.goto(url, wait_until="commit")
            await wait_until_quiet(interceptor.busy_at, QUIET_SECONDS, RESTLESS_SECONDS)
            markup: str = await page.evaluate(_SERIALISE)
            if page.url.startswith("chrome-error:"):
                raise FetchError(
                    "Its script leads to a page that could not be had.", transient=True
                )
        finally:
            with suppress(Error):
                await page.context.unroute_all(behavior="ignoreErrors")
    return Part(shown, "text/html; charset=utf-8", markup.encode(errors="replace"))
