"""Finding a record's file on its landing page, for repositories whose records do not name it."""

import re
from typing import TYPE_CHECKING

from accessio.services.harvester.repositories.faulty_xml import Element
from accessio.shared.fetching import FetchError, HostBusy, Request
from accessio.shared.fetching.urls import resolve
from accessio.shared.html.parsing import absolute_url, base_url, parse_html
from accessio.shared.html.references import prompt_refresh
from accessio.shared.pdf.signature import HEAD_BYTES, header_offset
from accessio.shared.processes.pool import ChildFailed
from accessio.shared.records.mods.reading import NS, Description, text_of
from accessio.shared.sources.credentials import Credentials

if TYPE_CHECKING:  # `accessio harvest` starts 0.1 s sooner without it
    from accessio.shared.context import Context

LARGEST_PAGE = 8 << 20
MOST_REFRESHES = 3

_NOT_TEXT = re.compile(
    r"(?i)(?:still|moving)? ?image|photograph.*|sound.*|audio|video|data ?set|software.*"
    r"|physical ?object|three dimensional object"
)


def media_types(mods: Element) -> list[str]:
    stated = mods.iterfind(f"{NS}physicalDescription/{NS}internetMediaType")
    return [text_of(element).lower() for element in stated]


def landing_page(mods: Element, said: Description) -> str | None:
    """The page that may lead to a PDF. None for pictures, recordings and data."""
    types, kinds = media_types(mods), list(filter(None, [said.resource_type, *said.genres]))
    if "application/pdf" not in types:
        if types and all(kind.startswith(("image/", "audio/", "video/")) for kind in types):
            return None
        if kinds and all(map(_NOT_TEXT.fullmatch, kinds)):
            return None
    urls = mods.findall(f"{NS}location/{NS}url")
    pages = [url for url in urls if url.get("access") not in ("raw object", "preview")]
    pages.sort(key=lambda url: not url.get("usage", "").startswith("primary"))
    # DSpace's MODS gives its handle only as an identifier.
    handles = [e for e in mods.iterfind(NS + "identifier") if e.get("type") in ("uri", "hdl")]
    return next(filter(None, (resolve(text_of(element)) for element in pages + handles)), None)


async def cited_file(context: "Context", credentials: Credentials, url: str) -> str | None:
    """The address to capture, or None where the page offers no PDF. Raises `HostBusy`.

    A page that cannot be read is itself that address: the renderer then reports the failure as
    any other, and the next run tries again.
    """
    address = url
    try:
        for _ in range(MOST_REFRESHES):
            request = Request(address, max_bytes=LARGEST_PAGE, seconds=60)
            page = (await credentials.fetch(context.fetcher, request)).raise_for_status()
            if header_offset(page.body.head(HEAD_BYTES)) is not None:
                return address
            cited, refresh = await context.pool.call(
                _onward, page.content, page.headers.get("content-type"), page.url, seconds=20
            )
            if cited or not refresh:
                return cited
            address = refresh
    except HostBusy:
        raise
    except (FetchError, ChildFailed):
        return url
    return None


def _onward(page: bytes, content_type: str | None, url: str) -> tuple[str | None, str | None]:
    root = parse_html(page, content_type)
    tag = root.css_first('meta[name$="citation_pdf_url" i][content]')
    cited = tag.attrs.sget("content").strip() if tag else ""
    base = base_url(root, url)
    links = (
        (a.attrs.sget("href"), f"{a.attrs.sget('class')} {a.text()}") for a in root.css("a[href]")
    )
    galleys = (
        address.replace("/article/view/", "/article/download/")
        for href, words in links
        if _is_pdf_galley(address := absolute_url(base, href) or "", words, url)
    )
    found = absolute_url(base, cited) if cited else next(galleys, None)
    return found and resolve(found), prompt_refresh(root, url)


def _is_pdf_galley(address: str, words: str, page: str) -> bool:
    """Open Journal Systems cites no galley that lies on another site. Its page only links to it."""
    is_own = "/article/view/" in page and address.rpartition("/")[0] == page.partition("?")[0]
    return (
        is_own and bool(re.search(r"(?i)\bpdf\b", words)) and "supplementary" not in words.lower()
    )
