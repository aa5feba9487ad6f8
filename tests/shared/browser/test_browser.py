import os
import signal

import pytest
from msgspec.structs import replace

from accessio.shared.browser import Browser, BrowserError
from accessio.shared.errors import BadInput
from accessio.shared.fetching import Fetcher, FetchError, HostBusy, Request
from accessio.shared.settings import Settings
from tests.support.site import Reply, Site

pytestmark = pytest.mark.anyio

SETTINGS = Settings(allow_networks="127.0.0.1/32", host_rate=0)


@pytest.fixture(scope="module")
async def browser(anyio_backend):
    async with Browser(SETTINGS) as started:
        yield started


async def test_no_kind_of_request_reaches_a_closed_address(browser, site):
    with Site("127.0.0.2") as canary:
        closed = canary.url("/")
        site["/away"] = Reply("", 302, {"Location": closed})
        site["/"] = f"<img src={closed}><img src=/away><iframe src={closed}></iframe>"
        async with browser.page() as page:
            await browser.goto(page, site.url())
            await page.evaluate(
                """url => Promise.allSettled([fetch(url), new Promise(done => {
                    new WebSocket(url.replace("http", "ws")).onclose = done })])""",
                closed,
            )
            with pytest.raises(FetchError, match=r"127\.0\.0\.2 is on a private network"):
                await browser.goto(page, site.url("/away"))
            with pytest.raises(FetchError, match="not an http or https address"):
                await browser.goto(page, "about:blank")
        assert canary.requests == []


async def test_a_crash_fails_the_page_and_the_next_one_works(browser, site):
    site["/"] = "<title>Here</title>"
    session = await (await browser.start()).new_browser_cdp_session()
    processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    with pytest.raises(BrowserError):
        async with browser.page() as page:
            os.kill(next(p["id"] for p in processes if p["type"] == "browser"), signal.SIGKILL)
            await page.evaluate("new Promise(() => {})")
    async with browser.page() as page:
        await browser.goto(page, site.url())
        assert await page.title() == "Here"


async def test_navigation_obeys_a_hosts_request_for_a_pause(browser, site):
    site["/"] = Reply("", 429, {"Retry-After": "3600"})
    async with Fetcher(SETTINGS) as fetcher, browser.page() as page:
        await fetcher.fetch(Request(site.url()))
        with pytest.raises(HostBusy):
            await Browser(SETTINGS, fetcher).goto(page, site.url())
    assert len(site.requests) == 1


async def test_the_institutions_proxy_is_used(site, monkeypatch):
    with Site("127.0.0.2") as origin:
        site[origin.url("/a")] = "<title>By proxy</title>"
        # Loopback is never sent to a proxy, so the policy is told to.
        monkeypatch.setattr(
            "accessio.shared.fetching.AddressPolicy.proxy_for",
            lambda *_: site.origin.replace("//", "//staff:word@"),
        )
        settings = Settings(allow_networks="127.0.0.2/32")
        async with Browser(settings) as browser, browser.page() as page:
            await browser.goto(page, origin.url("/a"))
            assert await page.title() == "By proxy"
        assert origin.requests == []
        assert site.requests[0].headers["Proxy-Authorization"] == "Basic c3RhZmY6d29yZA=="


async def test_a_wrong_program_is_named():
    async with Browser(replace(SETTINGS, chromium="/nowhere/chromium")) as browser:
        with pytest.raises(BadInput, match="ACCESSIO_CHROMIUM"):
            await browser.start()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root is sure to be refused the sandbox")
async def test_a_sandbox_that_is_demanded_and_refused_is_named():
    async with Browser(replace(SETTINGS, browser_sandbox="on")) as browser:
        with pytest.raises(BrowserError, match="ACCESSIO_BROWSER_SANDBOX"):
            await browser.start()
