"""A listing page, fetched once and kept for a day while someone points at it."""

import asyncio
import hashlib
import re
import time
from contextlib import suppress
from typing import Literal

import msgspec

from accessio.shared.browser import Browser
from accessio.shared.errors import BadInput, NotFound
from accessio.shared.fetching import Fetcher, FetchError, Request
from accessio.shared.fetching.urls import redacted, resolve
from accessio.shared.html.parsing import base_url, decode_html, parse_html
from accessio.shared.processes.pool import ProcessPool
from accessio.shared.sources.listing import Listing
from accessio.shared.storage.store import Store

FOLDER = "pointing"
LARGEST_PAGE = 10 << 20
LARGEST_STYLESHEET = 2 << 20
MOST_STYLESHEETS = 8

_BEGINS_AS_FEED = re.compile(r"(?s)(\s|<!--.*?-->|<[?!][^<>]*>)*+<(rss|feed|rdf:RDF)\b")


class KeptPage(msgspec.Struct):
    address: str  # as asked for: a redirect can lead elsewhere next year
    url: str
    text: str
    kind: Literal["page", "feed", "api"] = "page"
    scripted: bool = False  # as a browser showed it, after its scripts
    stylesheets: list[str] = []


async def fetch_page(typed: str, fetcher: Fetcher, listing: Listing | None = None) -> KeptPage:
    """`listing` lends its keys and headers."""
    address = _address(typed)
    request = Request(address, max_bytes=LARGEST_PAGE, seconds=45, retries=1)
    answer = listing.credentials.fetch(fetcher, request) if listing else fetcher.fetch(request)
    response = (await answer).raise_for_status()
    text = decode_html(response.content, response.headers.get("content-type"))
    page = KeptPage(address, response.url, text)
    if text.lstrip()[:1] in ("{", "["):
        page.kind = "api"
    elif _BEGINS_AS_FEED.match(text[:2000]):
        page.kind = "feed"
    elif text.startswith("%PDF") or "\0" in text[:1000]:
        raise BadInput(
            f"{redacted(address)} is a file. Give the address of the page that lists it."
        )
    return page


async def render_page(typed: str, browser: Browser, listing: Listing | None = None) -> KeptPage:
    address = _address(typed)
    async with browser.page(seconds=60) as tab:
        if listing and listing.credentials:
            from accessio.services.harvester.scraping.live_page import LivePage

            await LivePage(browser, tab, embedded=False).open(address, listing.credentials)
        else:
            await browser.goto(tab, address, wait_until="networkidle")
        return KeptPage(address, tab.url, (await tab.content())[:LARGEST_PAGE], scripted=True)


def _address(typed: str) -> str:
    typed = typed.strip().strip("<>\"'")
    # A browser's address bar hides the scheme.
    has_scheme = re.match(r"[a-z][a-z0-9+]*:(?!\d)", typed, re.IGNORECASE)
    if address := resolve(typed if has_scheme else f"https://{typed}"):
        return address
    raise BadInput(f"“{redacted(typed)[:200]}” is not a web address. Copy it from the address bar.")


async def add_stylesheets(page: KeptPage, fetcher: Fetcher, pool: ProcessPool) -> None:
    """So that the copy looks like the page. Only the page's own site is asked."""

    async def text_of(url: str | None, inline: str) -> str:
        with suppress(FetchError):
            if url:
                request = Request(
                    url, max_bytes=LARGEST_STYLESHEET, seconds=8, retries=0, redirects=0
                )
                response = await fetcher.fetch(request)
                return response.content.decode("utf-8-sig", "replace") if response.ok else ""
        return inline

    sheets = await pool.call(_stylesheets, page)
    page.stylesheets = [
        text for text in await asyncio.gather(*(text_of(*s) for s in sheets)) if text
    ]


def _stylesheets(page: KeptPage) -> list[tuple[str | None, str]]:
    root, site = parse_html(page.text), resolve("/", page.url) or ""
    base, sheets, linked = base_url(root, page.url), list[tuple[str | None, str]](), 0
    for node in root.css("style, link[rel~=stylesheet i][href]:not([media=print])"):
        url = resolve(node.attrs.sget("href"), base)
        if node.tag == "style":
            sheets.append((None, node.text()))
        elif url and url.startswith(site) and (linked := linked + 1) <= MOST_STYLESHEETS:
            sheets.append((url, ""))
    return sheets


async def keep_page(store: Store, page: KeptPage) -> str:
    key = key_for(page)
    await store.put(key, msgspec.msgpack.encode(page))
    return key.removeprefix(f"{FOLDER}/")


def key_for(what: object) -> str:
    """Where to keep something for as long as a page is kept."""
    return f"{FOLDER}/{_today()}-{hashlib.sha256(msgspec.msgpack.encode(what)).hexdigest()[:24]}"


async def kept_page(store: Store, page_id: str) -> KeptPage:
    with suppress(NotFound):
        if re.fullmatch(r"[0-9]+-[0-9a-f]+", page_id[:60]) and len(page_id) < 60:
            return msgspec.msgpack.decode(await store.get(f"{FOLDER}/{page_id}"), type=KeptPage)
    raise NotFound("The copy of that page is no longer kept. Paste its address again.")


async def drop_old_pages(store: Store) -> None:
    fresh = (f"{FOLDER}/{_today()}-", f"{FOLDER}/{_today() - 1}-")
    for key in [key async for key in store.keys(FOLDER) if not key.startswith(fresh)]:
        await store.delete(key)


def _today() -> int:
    return int(time.time() // 86_400)
