"""One address made into one file on the spool, unless its content turns out to be known."""

import asyncio
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from accessio.services.renderer import pdf_jobs
from accessio.services.renderer.barriers import LONGEST_BARRIER, is_shown_for_anything
from accessio.services.renderer.error_pages import check_admitted, check_page
from accessio.services.renderer.finding import (
    MOST_STEPS,
    CaptureFailed,
    Finder,
    Found,
    TurnedAway,
    referred,
)
from accessio.services.renderer.printing import Content, Moved, PrintingTab, PrintSettings
from accessio.services.renderer.visits import Fetch, Visit
from accessio.services.renderer.wrappers import wrapped_file
from accessio.shared.browser import BrowserError
from accessio.shared.browser.tools import Tools
from accessio.shared.fetching import FetchError, Response, normalise, redacted
from accessio.shared.fetching.served_names import served_name
from accessio.shared.files.formats import pdf_format
from accessio.shared.html.parsing import decode_html
from accessio.shared.processes.pool import ChildFailed
from accessio.shared.records.captures import PDF, Document
from accessio.shared.records.drafts import Capture
from accessio.shared.sources.credentials import Credentials
from accessio.shared.storage.checksums import sha256_of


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
    visit: Visit = field(default_factory=Visit)
    pdf_only: bool = False  # plain text and pictures are then printed, and other files refused

    @property
    def _fetch(self) -> Fetch:
        fetcher = self.tools.fetcher
        return partial(self.credentials.fetch, fetcher) if self.credentials else fetcher.fetch

    async def make(
        self, url: str, path: Path, known: Sequence[Document] = (), held: Document | None = None
    ) -> Piece:
        """`held` is what this address gave last time. It vouches only if it is among `known`."""
        came_from_listing = self.visit.listing is not None
        try:
            return await self._make(url, path, known, held)
        except (TurnedAway, FetchError) as error:
            if came_from_listing or not await self._listing_may_help(url, error):
                raise
        return await self._make(url, path, known, held)

    async def _listing_may_help(self, url: str, error: TurnedAway | FetchError) -> bool:
        """Some sites serve only those who have the cookie of their listing, or come from it."""
        is_forbidden = isinstance(error, FetchError) and error.status in (401, 403)
        home = self.credentials.home if self.credentials is not None else ""
        if not home or not (is_forbidden or isinstance(error, TurnedAway)):
            return False
        await self.visit.open_listing(self._fetch, home)
        headers = referred([self.visit.listing], url) if self.visit.listing else {}
        return bool(headers.get("Cookie") or (is_forbidden and headers.get("Referer")))

    async def _make(
        self, url: str, path: Path, known: Sequence[Document], held: Document | None
    ) -> Piece:
        """Cheapest first: validators, the bytes' hash, then a page's content."""
        selectors = (None, self.capture.digest)
        vouches = held in known and held is not None and held.selectors in selectors
        trusted = held if vouches else None
        finder = Finder(
            self._fetch,
            self.tools.pool,
            self.capture,
            url,
            trusted,
            held_extension=held.extension if held and not held.printed else None,
            prints_plain=self.pdf_only or (held is not None and held.printed),
            pages=[self.visit.listing] if self.visit.listing else [],
        )
        found = await finder.find(url, path)
        by_bytes = by_bytes_of(known, trusted)
        for _ in range(MOST_STEPS):
            if found.response.status == 304 and trusted:
                return Piece(replace(trusted, origin=url), is_known=True)
            if found.format:
                return await self._from_file(url, found, by_bytes)
            # A page that led to the file last time may do so again, once it is shown.
            if held and not held.printed and held.url == held.origin:
                raise await finder.page_instead(found, held.extension)
            found.sha256 = found.response.sha256
            if same := by_bytes.get(found.sha256):
                return Piece(_as_seen(same, url, found), is_known=True)
            try:
                result = await self._from_page(finder, found, known, held)
            except BrowserError as error:
                raise CaptureFailed(
                    f"{redacted(found.url)} could not be printed. {error}"
                ) from None
            if isinstance(result, Piece):
                return result
            found = await finder.find(
                result.url, path, cookie=result.cookie, is_link=result.is_link
            )
        raise CaptureFailed(f"{redacted(url)} keeps sending the browser to another page.")

    async def _from_file(self, origin: str, found: Found, by_bytes: dict[str, Document]) -> Piece:
        assert found.format
        kind, name, pages = found.format, redacted(found.url), 0
        if kind.media_type == PDF:
            found.sha256, pages = await pdf_jobs.check(self.tools.pool, found.path, name, by_bytes)
        elif self.pdf_only:
            raise CaptureFailed(f"{name} is neither a PDF nor a web page ({kind.media_type}).")
        else:
            found.sha256 = await asyncio.to_thread(sha256_of, found.path)
        if same := by_bytes.get(found.sha256):
            return Piece(_as_seen(same, origin, found), True, found.sha256 == same.sha256)
        new = Document(
            sha256=found.sha256,
            size=found.response.size,
            pages=pages,
            media_type=kind.media_type,
            extension=kind.extension,
            puid=kind.puid,
            captured_at=found.response.started,
            served_name=served_name(found.url, found.response),
        )
        return Piece(_as_seen(new, origin, found))

    async def _from_page(
        self, finder: Finder, found: Found, known: Sequence[Document], held: Document | None
    ) -> Piece | Moved:
        origin = finder.origin
        seconds = self.tools.browser.settings.of(PrintSettings).print_seconds
        pool = self.tools.pool
        async with self.tools.browser.tab(PrintingTab, self.visitor, seconds) as tab:
            content = await tab.read(found, *_for_browser(found), self.capture, pool)
            if isinstance(content, Moved):
                return content
            alike = (document for document in (held, *known) if document in known)
            if same := next((one for one in alike if one and _shows(content, one)), None):
                return Piece(self._as_seen_page(same, origin, found, content), is_known=True)
            check_admitted(found.url, content)
            if not self.capture.content and (file := wrapped_file(found.response.url, content)):
                return Moved(file, await tab.cookie_for(file), is_link=True)
            if held and not held.printed:
                raise await finder.page_instead(found, held.extension)
            if self.capture.files_only:
                raise await finder.page_instead(found, "pdf")
            check_page(found.url, content, self.capture, held)
            pdf = await tab.print(content)
        await self._check_against_missing_page(found, content)
        found.path.write_bytes(pdf)
        name = f"The print of {redacted(found.url)}"
        sha256, pages = await pdf_jobs.check(pool, found.path, name)
        new = Document(
            sha256=sha256,
            size=len(pdf),
            pages=pages,
            puid=pdf_format(pdf).puid,
            captured_at=found.response.started,
            printed=True,
            fingerprint=content.digest,
            gaps=len(content.gaps),
        )
        return Piece(self._as_seen_page(new, origin, found, content))

    async def _check_against_missing_page(self, found: Found, content: Content) -> None:
        """A barrier in any language gives itself away by standing before every address."""
        shown, kind = content.seen.plain, found.page_type or ""
        if self.capture.content or "html" not in kind or not 0 < len(shown) <= LONGEST_BARRIER:
            return
        missing = await self.visit.missing_page(self._fetch, normalise(found.url))
        if missing is None:
            return
        pages = (
            (found.response.content, kind),
            (missing.content, missing.headers.get("content-type", "")),
        )
        urls = [hop.url for one in (found.response, missing) for hop in (*one.history, one)]
        with suppress(ChildFailed):
            if await self.tools.pool.call(is_shown_for_anything, shown, *pages, urls, seconds=20):
                raise TurnedAway(
                    f"{redacted(found.url)} gave the page that its site also gives for an address "
                    f"that does not exist: “{' '.join(shown.split())[:80]}”."
                )

    def _as_seen_page(
        self, page: Document, origin: str, found: Found, content: Content
    ) -> Document:
        page = _as_seen(page, origin, found)
        page = replace(page, selectors=self.capture.digest, unstamped=content.unstamped)
        seen = content.seen
        if seen.scripted or seen.images or seen.frames:
            # A chart can change while the markup around it does not.
            return replace(page, seen_sha256=None, etag=None, last_modified=None)
        return page


def _shows(content: Content, known: Document) -> bool:
    return known.fingerprint == content.digest or (
        content.unstamped is not None and known.unstamped == content.unstamped
    )


def by_bytes_of(known: Sequence[Document], trusted: Document | None) -> dict[str, Document]:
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
