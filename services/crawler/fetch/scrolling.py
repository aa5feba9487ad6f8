"""Opens a page as a reader would, and tells what it then shows."""

import asyncio
from typing import TYPE_CHECKING

from accessio.services.crawler.recording.recorded import View
from accessio.shared.browser.interception import Interceptor, wait_until_quiet

if TYPE_CHECKING:
    from playwright.async_api import Page

MOST_SCROLLS = 50
QUIET_SECONDS = 0.4
RESTLESS_SECONDS = 10
MOST_CHARACTERS = 200_000

_SCROLL = """() => {
  const before = scrollY;
  scrollBy({top: innerHeight, behavior: "instant"});
  return new Promise(done => setTimeout(() => done(scrollY > before), 60));
}"""
_TEXT_FROM_THE_TOP = """most => {
  scrollTo({top: 0, behavior: "instant"});
  return (document.body?.innerText ?? "").slice(0, most).toWellFormed();
}"""


async def open_and_scroll(page: "Page", url: str, interceptor: Interceptor) -> None:
    """Every request goes to the interceptor, and none to the network."""

    async def quiet() -> None:
        await wait_until_quiet(interceptor.busy_at, QUIET_SECONDS, RESTLESS_SECONDS)
        while interceptor.is_waiting:
            await asyncio.sleep(0.05)

    await page.context.route("**/*", interceptor.handle)
    await page.context.route_web_socket(lambda _: True, lambda socket: socket.close())
    await page.goto(url, wait_until="commit")
    await quiet()
    for _ in range(MOST_SCROLLS):
        requests = interceptor.requests
        moved = await page.evaluate(_SCROLL)
        if interceptor.requests > requests or not moved:
            await quiet()
            if not moved and not await page.evaluate(_SCROLL):
                break


async def view_of(page: "Page") -> View:
    text = str(await page.evaluate(_TEXT_FROM_THE_TOP, MOST_CHARACTERS))
    return View(await page.screenshot(type="jpeg", quality=70, animations="disabled"), text)
