"""From a record's address to the PDF or the page that it stands for."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from accessio.services.renderer.landing import onward_links
from accessio.shared.errors import AccessioError
from accessio.shared.fetching import Request, Response, normalise, redacted
from accessio.shared.fetching.urls import host_of
from accessio.shared.pdf.signature import HEAD_BYTES, header_offset, looks_like_html
from accessio.shared.processes.pool import ChildFailed, ProcessPool
from accessio.shared.records.captures import Document
from accessio.shared.records.drafts import Capture

LARGEST_DOCUMENT = 2 << 30
LARGEST_PAGE = 32 << 20
MOST_STEPS = 4

_HTML = ("text/html", "application/xhtml+xml")
_PRINTABLE = ("text/plain", "image/jpeg", "image/png", "image/gif", "image/webp")
_NAMES_PDF = re.compile(r"\.pdf(?:$|[&;])", re.I)


class CaptureFailed(AccessioError):
    """The message becomes the record's flag."""


@dataclass
class Found:
    """A 2xx answer, whose body is at `path`, or a 304."""

    url: str  # as last asked for, before any redirect
    response: Response
    path: Path
    page_type: str | None = None  # the Content-Type under which to show it; None for a PDF
    sha256: str | None = None  # of the answer, once it has been examined


@dataclass
class Finder:
    fetch: Callable[[Request], Awaitable[Response]]
    pool: ProcessPool
    capture: Capture
    origin: str
    held: Document | None = None  # whose validators may be sent
    pdf_only: bool = False

    async def find(self, url: str, path: Path, headers: dict[str, str] | None = None) -> Found:
        follow = self.capture.follow
        must_be_pdf = self.pdf_only
        for _ in range(MOST_STEPS):
            found = await self._fetch(url, path, headers)
            response = found.response
            if response.status == 304:
                return found
            head = response.body.head(HEAD_BYTES)
            if header_offset(head) is not None:
                return found
            must_be_pdf = must_be_pdf or _promises_pdf(url, response)
            found.page_type = _page_type(found, head, must_be_pdf)
            link, cited, refresh = await self._links(found, head, follow)
            # A source that selects content wants the page, not the PDF that the page cites.
            link = link or (cited if follow or not self.capture.content else None)
            if not (link or refresh):
                if follow:
                    raise CaptureFailed(
                        f"{redacted(url)} has no link that matches follow “{follow}”."
                    )
                if must_be_pdf:
                    raise CaptureFailed(f"{redacted(url)} gave a web page instead of the PDF.")
                if _sent_home(self.origin, response):
                    raise CaptureFailed(
                        f"{redacted(self.origin)} now leads to the site's home page."
                    )
                return found
            if link:
                follow, must_be_pdf = None, True
            url = link or refresh or url
            headers = referred(response, url)
        raise CaptureFailed(f"{redacted(url)} leads from page to page, and never to a document.")

    async def _fetch(self, url: str, path: Path, headers: dict[str, str] | None) -> Found:
        request = Request(url, headers=headers, to_file=path, max_bytes=LARGEST_DOCUMENT)
        if self.held and self.held.url == url:
            request.etag, request.last_modified = self.held.etag, self.held.last_modified
        response = (await self.fetch(request)).raise_for_status()
        is_unasked = response.status == 304 and not (request.etag or request.last_modified)
        if is_unasked or (response.ok and not response.size):
            raise CaptureFailed(f"{redacted(url)} gave an empty answer.")
        return Found(url, response, path)

    async def _links(
        self, found: Found, head: bytes, follow: str | None
    ) -> tuple[str | None, str | None, str | None]:
        assert found.page_type
        if not found.page_type.startswith(_HTML):
            return None, None, None
        page = found.response
        if (
            not follow
            and len(head) == page.size
            and not re.search(b"pdf_url|refresh", head.lower())
        ):
            return None, None, None
        try:
            return await self.pool.call(
                onward_links, found.path, found.page_type, page.url, follow, seconds=20
            )
        except ChildFailed as error:
            raise CaptureFailed(f"Reading {redacted(found.url)} {error}.") from None


def cookies_set(page: Response) -> list[str]:
    """The Set-Cookie lines that the page's own host sent on the way to it."""
    hops = (hop for hop in (*page.history, page) if host_of(hop.url) == host_of(page.url))
    return [line for hop in hops for line in hop.headers.get("set-cookie", "").split("\n") if line]


def referred(page: Response, link: str) -> dict[str, str]:
    """Some publishers give the file only to those who come from its page."""
    is_as_secure = link.startswith("https") or not page.url.startswith("https")
    if host_of(normalise(link)) != host_of(page.url) or not is_as_secure:
        return {}
    cookies = [line.partition(";")[0] for line in cookies_set(page)]
    return {"Referer": page.url, "Cookie": "; ".join(cookies)}


def _promises_pdf(url: str, response: Response) -> bool:
    disposition = response.headers.get("content-disposition", "").rstrip('"')
    address = urlsplit(url)
    names = (
        unquote(address.path),
        unquote(address.query),
        urlsplit(response.url).path,
        disposition,
    )
    return response.media_type == "application/pdf" or any(map(_NAMES_PDF.search, names))


def _page_type(found: Found, head: bytes, must_be_pdf: bool) -> str:
    response, name = found.response, redacted(found.url)
    kind = response.media_type
    if kind not in _HTML and looks_like_html(head):
        kind = "text/html"
    if kind not in _HTML and (must_be_pdf or kind not in _PRINTABLE):
        wanted = "not a PDF" if must_be_pdf else "neither a PDF nor a web page"
        label = f" ({kind[:80]})" if kind and kind != "application/pdf" else ""
        raise CaptureFailed(f"{name} is {wanted}{label}.")
    if response.size > LARGEST_PAGE:
        raise CaptureFailed(f"{name} is a page of over {LARGEST_PAGE >> 20} MB, the limit.")
    return f"{kind}; charset={response.charset}" if response.charset else kind


def _sent_home(url: str, response: Response) -> bool:
    """Many sites answer for a missing page with a redirect to their front page."""
    asked, reached = urlsplit(normalise(url)), urlsplit(response.url)
    is_deep = not re.fullmatch(r"/((index|default|home)(\.\w+)?)?", asked.path)
    return is_deep and (reached.netloc, reached.path, reached.query) == (asked.netloc, "/", "")
