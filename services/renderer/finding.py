"""From a record's address to the file or the page that it stands for."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from accessio.services.renderer.absences import absence_in_page
from accessio.services.renderer.landing import onward_links, viewed_file
from accessio.services.renderer.served import error_message, promised_extension
from accessio.services.renderer.visits import LARGEST_PAGE, Fetch
from accessio.shared.errors import AccessioError
from accessio.shared.fetching import Request, Response, normalise, redacted
from accessio.shared.fetching.headers import cookies_for
from accessio.shared.fetching.served_names import served_name
from accessio.shared.fetching.urls import host_of
from accessio.shared.files import formats
from accessio.shared.files.formats import BINARY, TEXTUAL, BadFile, Format
from accessio.shared.files.pronom import with_puid
from accessio.shared.pdf.signature import HEAD_BYTES, header_offset, looks_like_html
from accessio.shared.processes.pool import ChildFailed, ProcessPool
from accessio.shared.records.captures import Absence, Document
from accessio.shared.records.drafts import Capture

LARGEST_DOCUMENT = 2 << 30
MOST_STEPS = 4
ANY_FILE = "*"

_HTML = ("text/html", "application/xhtml+xml")
_PRINTABLE = ("text/plain", "image/jpeg", "image/png", "image/gif", "image/webp")


class CaptureFailed(AccessioError):
    """The message becomes the record's flag."""


class TurnedAway(CaptureFailed):
    """The site gave something else, as it may to a visitor without its cookies."""

    def __init__(self, message: str, absence: Absence | None = None) -> None:
        super().__init__(message)
        self.absence = absence


@dataclass
class Found:
    """A 2xx answer, whose body is at `path`, or a 304."""

    url: str  # as last asked for, before any redirect
    response: Response
    path: Path
    format: Format | None = None  # of a file
    page_type: str | None = None  # the Content-Type under which to show a page
    sha256: str | None = None  # of the answer, once it has been examined


@dataclass
class Finder:
    fetch: Fetch
    pool: ProcessPool
    capture: Capture
    origin: str
    held: Document | None = None  # whose validators may be sent
    held_extension: str | None = None  # if the address gave a file last time
    prints_plain: bool = False  # plain text and pictures count as pages
    pages: list[Response] = field(default_factory=list)  # on the way here

    async def find(
        self, url: str, path: Path, *, cookie: str | None = None, is_link: bool = False
    ) -> Found:
        """`is_link`: a page gave `url` as that of its file. `cookie` is a browser's."""
        follow, due = (None, ANY_FILE) if is_link else (self.capture.follow, None)
        for _ in range(MOST_STEPS):
            headers = referred(self.pages, url) | ({"Cookie": cookie} if cookie else {})
            found = await self._fetch(url, path, headers)
            response = found.response
            if response.status == 304:
                return found
            head = response.body.head(HEAD_BYTES)
            if header_offset(head) is not None and not formats.has_signature(head):
                found.format = formats.pdf_format(head)
                return found
            promised = promised_extension(url, response)
            if promised == "pdf" or not self.prints_plain:
                due = promised or due
            found.page_type = _page_type(found, head, promised, self.prints_plain and not due)
            if found.page_type is None:
                found.format = await self._format(found, head, promised, due)
                return found
            self.pages.append(response)
            link, cited, refresh = await self._links(found, head, follow)
            # A source that selects content wants the page, not the PDF that the page cites.
            link = link or (cited if follow or not self.capture.content else None)
            if not (link or refresh):
                await self._check_last_page(found, follow, due)
                return found
            if link:
                follow, due = None, ANY_FILE
            url, cookie = link or refresh or url, None
        raise CaptureFailed(f"{redacted(url)} leads from page to page, and never to a document.")

    async def page_instead(self, found: Found, extension: str) -> TurnedAway:
        wanted = "PDF" if extension == "pdf" else "file"
        message = f"{redacted(found.url)} gave a web page instead of the {wanted}."
        return TurnedAway(message, await self._absence(found))

    async def _absence(self, found: Found) -> Absence | None:
        if _sent_home(self.origin, found.response):
            return Absence.CERTAIN
        with suppress(ChildFailed):
            return await self.pool.call(absence_in_page, found.path, found.page_type, seconds=20)
        return None

    async def _check_last_page(self, found: Found, follow: str | None, due: str | None) -> None:
        if follow:
            message = f"{redacted(found.url)} has no link that matches follow “{follow}”."
            # A page that is still there may only have a new layout.
            is_gone = await self._absence(found) is Absence.CERTAIN
            raise TurnedAway(message, Absence.CERTAIN if is_gone else None)
        if due:
            raise await self.page_instead(found, due)
        if _sent_home(self.origin, found.response):
            message = f"{redacted(self.origin)} now leads to the site's home page."
            raise TurnedAway(message, Absence.CERTAIN)

    async def _format(
        self, found: Found, head: bytes, promised: str | None, due: str | None
    ) -> Format:
        response, name = found.response, redacted(found.url)
        called = served_name(found.url, response) or ""
        try:
            kind = await self.pool.call(formats.identify, found.path, called, response.media_type)
        except BadFile as error:
            raise CaptureFailed(f"{name} {error}.") from None
        except ChildFailed as error:
            raise CaptureFailed(f"Reading {name} {error}.") from None
        wanted = self.held_extension if due in (None, ANY_FILE) else due
        if wanted and wanted in BINARY and not _may_replace(BINARY[wanted], kind, head):
            raise TurnedAway(f"{name} is not {_a_file(wanted)}.")
        if formats.is_text(head) and not formats.has_signature(head):
            is_named = bool(promised or formats.extension_of(called))
            if (words := error_message(head, kind, is_named=is_named)) is not None:
                raise TurnedAway(f"{name} gave a message instead of a file: “{words}”.")
        return await with_puid(self.pool, kind, found.path)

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
            and not re.search(b"pdf_url|refresh|viewer", head.lower())
            and not viewed_file(page.url)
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


def referred(pages: list[Response], link: str) -> dict[str, str]:
    """Some publishers give the file only to those who come from its page, with its cookies."""
    if not pages:
        return {}
    link, last = normalise(link), pages[-1].url
    cookies = cookies_for([hop for page in pages for hop in (*page.history, page)], link)
    if last.startswith("https") and not link.startswith("https"):
        return {}
    return {"Referer": last if host_of(link) == host_of(last) else "", "Cookie": cookies}


def _a_file(extension: str) -> str:
    return "a PDF" if extension == "pdf" else f"a .{extension} file"


def _may_replace(wanted: Format, kind: Format, head: bytes) -> bool:
    """A document may come in another format than announced, but a picture there is a notice."""
    if kind.media_type.startswith("image/") and not wanted.media_type.startswith("image/"):
        return False
    is_table = wanted.extension == "xls" and kind.extension == "csv"  # often labelled so
    return is_table or formats.has_signature(head)


def _page_type(found: Found, head: bytes, promised: str | None, prints_plain: bool) -> str | None:
    """None for a file."""
    response, kind = found.response, found.response.media_type
    is_data = promised in TEXTUAL or kind.endswith(("/xml", "/json", "/csv"))
    if formats.has_signature(head):
        is_page = False
    elif is_data:  # its values may hold markup
        is_page = bool(re.match(rb"(\xef\xbb\xbf)?\s*<", head)) and looks_like_html(head)
        is_page &= not head.lstrip().startswith(b"<?xml") or b"<html" in head[:4096].lower()
    else:
        is_page = looks_like_html(head) or (kind in _HTML and b"\0\0" not in head)
    if not (is_page or (prints_plain and kind in _PRINTABLE)):
        return None
    if response.size > LARGEST_PAGE:
        limit = LARGEST_PAGE >> 20
        raise CaptureFailed(f"{redacted(found.url)} is a page of over {limit} MB, the limit.")
    kind = "text/html" if is_page and kind not in _HTML else kind
    return f"{kind}; charset={response.charset}" if response.charset else kind


def _sent_home(url: str, response: Response) -> bool:
    """Many sites answer for a missing page with a redirect to their front page."""
    asked, reached = urlsplit(normalise(url)), urlsplit(response.url)
    is_deep = not re.fullmatch(r"/((index|default|home)(\.\w+)?)?", asked.path)
    return is_deep and (reached.netloc, reached.path, reached.query) == (asked.netloc, "/", "")
