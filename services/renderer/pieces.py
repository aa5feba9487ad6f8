"""One address made into one PDF on the spool, unless its content turns out to be known."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from accessio.services.renderer import pdf_jobs
from accessio.services.renderer.error_pages import check_page
from accessio.services.renderer.finding import MOST_STEPS, CaptureFailed, Finder, Found, referred
from accessio.services.renderer.printing import Content, Moved, PrintingTab, PrintSettings
from accessio.shared.browser import BrowserError
from accessio.shared.browser.tools import Tools
from accessio.shared.fetching import Response, redacted
from accessio.shared.html.parsing import decode_html
from accessio.shared.records.captures import Document
from accessio.shared.records.drafts import Capture
from accessio.shared.sources.credentials import Credentials


@dataclass
class Piece:
    document: Document
    # It is one of the known documents, with fresh validators, and there may be no file.
    is_known: bool = False
    has_stored_bytes: bool = False  # the file is there after all, and can mend the stored one


@dataclass
class PieceMaker:
    tools: Tools
    capture: Capture
    # Pages of one visitor may share cookies and cache. Those of two never do.
    visitor: Hashable
    credentials: Credentials | None = None

    async def make(
        self, url: str, path: Path, known: Sequence[Document] = (), held: Document | None = None
    ) -> Piece:
        """Cheapest first: validators, the bytes' hash, then a page's content.

        `held` is what this address gave last time. It vouches only if it is among `known`.
        """
        selectors = (None, self.capture.digest)
        vouches = held in known and held is not None and held.selectors in selectors
        trusted = held if vouches else None
        was_pdf = held is not None and not held.printed
        fetcher = self.tools.fetcher
        fetch = partial(self.credentials.fetch, fetcher) if self.credentials else fetcher.fetch
        finder = Finder(fetch, self.tools.pool, self.capture, url, trusted, was_pdf)
        found = await finder.find(url, path)
        by_bytes = _by_bytes(known, trusted)
        for _ in range(MOST_STEPS):
            if found.response.status == 304 and trusted:
                return Piece(trusted, is_known=True)
            if found.page_type is None:
                checking = pdf_jobs.check(self.tools.pool, path, redacted(found.url), by_bytes)
                found.sha256, pages = await checking
            else:
                found.sha256 = found.response.sha256
            if same := by_bytes.get(found.sha256):
                is_identical = found.page_type is None and found.sha256 == same.sha256
                return Piece(_as_seen(same, url, found), True, is_identical)
            if found.page_type is None:
                new = Document(sha256=found.sha256, size=found.response.size, pages=pages)
                return Piece(_as_seen(new, url, found))
            try:
                result = await self._from_page(url, found, known, held)
            except BrowserError as error:
                raise CaptureFailed(
                    f"{redacted(found.url)} could not be printed. {error}"
                ) from None
            if isinstance(result, Piece):
                return result
            headers = referred(found.response, result.url) | {"Cookie": result.cookie or ""}
            found = await finder.find(result.url, path, headers)
        raise CaptureFailed(f"{redacted(url)} keeps sending the browser to another page.")

    async def _from_page(
        self, origin: str, found: Found, known: Sequence[Document], held: Document | None
    ) -> Piece | Moved:
        seconds = self.tools.browser.settings.of(PrintSettings).print_seconds
        pool = self.tools.pool
        async with self.tools.browser.tab(PrintingTab, self.visitor, seconds) as tab:
            content = await tab.read(found, *_for_browser(found), self.capture, pool)
            if isinstance(content, Moved):
                return content
            alike = (document for document in (held, *known) if document in known)
            same = next((one for one in alike if one and one.fingerprint == content.digest), None)
            if same:
                return Piece(self._as_seen_page(same, origin, found, content), is_known=True)
            check_page(found.url, content, self.capture, held)
            pdf = await tab.print(content)
        found.path.write_bytes(pdf)
        name = f"The print of {redacted(found.url)}"
        sha256, pages = await pdf_jobs.check(pool, found.path, name)
        new = Document(
            sha256=sha256,
            size=len(pdf),
            pages=pages,
            printed=True,
            fingerprint=content.digest,
            gaps=len(content.gaps),
        )
        return Piece(self._as_seen_page(new, origin, found, content))

    def _as_seen_page(
        self, page: Document, origin: str, found: Found, content: Content
    ) -> Document:
        page = replace(_as_seen(page, origin, found), selectors=self.capture.digest)
        seen = content.seen
        if seen.scripted or seen.images or seen.frames:
            # A chart can change while the markup around it does not.
            return replace(page, seen_sha256=None, etag=None, last_modified=None)
        return page


def _by_bytes(known: Sequence[Document], trusted: Document | None) -> dict[str, Document]:
    """The documents that an answer's SHA-256 can stand for. Of several, the first counts."""
    alike = filter(None, reversed([trusted, *(one for one in known if not one.printed)]))
    return {sha256: one for one in alike for sha256 in (one.sha256, one.seen_sha256) if sha256}


def _as_seen(document: Document, origin: str, found: Found) -> Document:
    response = found.response
    return replace(
        document,
        origin=origin,
        url=found.url,
        seen_sha256=found.sha256,
        etag=response.etag,
        last_modified=_dependable_date(response),
    )


def _dependable_date(response: Response) -> str | None:
    """Last-Modified counts in seconds, so it hides a second change within the same second."""
    is_fresh = response.last_modified == response.headers.get("date")
    return None if is_fresh else response.last_modified


def _for_browser(found: Found) -> tuple[bytes, str]:
    """Chromium would read undeclared UTF-8 as Windows-1252."""
    body, kind = found.response.content, found.page_type or ""
    if kind.startswith("text/"):
        return decode_html(body, kind).encode(), f"{kind.partition(';')[0]}; charset=utf-8"
    return body, kind
