"""A record's document: new content goes to the store, and known content is recognised."""

import dataclasses
import hashlib
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import AsyncExitStack, ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from accessio.services.renderer import pdf_jobs
from accessio.services.renderer.finding import CaptureFailed
from accessio.services.renderer.pieces import Piece, PieceMaker
from accessio.services.renderer.stamped_pdfs import Difference
from accessio.shared.context import Context
from accessio.shared.errors import NotFound
from accessio.shared.fetching import FetchError, redacted
from accessio.shared.fetching.signed_addresses import unsigned
from accessio.shared.files.formats import pdf_format
from accessio.shared.files.text import content_fingerprint
from accessio.shared.pdf.signature import HEAD_BYTES
from accessio.shared.processes.batching import each_at_once
from accessio.shared.processes.pool import ChildFailed
from accessio.shared.records.captures import PDF, Document, Outcome
from accessio.shared.records.drafts import Draft, Part
from accessio.shared.storage.documents import keep_document, sound_file
from accessio.shared.storage.store import Store

MOST_PARTS = 500
PARTS_AT_ONCE = 4

Describe = Callable[[Document, Path], Awaitable[Document]]


@dataclass
class Capturer:
    maker: PieceMaker
    context: Context
    # Only new content is described, so that proposals revise no held record.
    describe: Describe | None = None

    @property
    def store(self) -> Store:
        return self.context.store

    async def capture(
        self,
        draft: Draft,
        known: Sequence[Document],
        library_copies: Collection[str] = (),
        damaged: Collection[str] = (),
    ) -> Outcome:
        """`damaged` are the digests of stored files that vouch for nothing."""
        if not draft.parts:
            raise CaptureFailed("The row names no main document.")
        if len(draft.parts) > MOST_PARTS:
            raise CaptureFailed(f"A document has 1 to {MOST_PARTS} parts, not {len(draft.parts)}.")
        sound = [document for document in known if document.sha256 not in damaged]
        with self.store.spool() as path:
            if len(draft.parts) == 1:
                url, singles = draft.parts[0].url, [one for one in sound if not one.parts]
                piece = await self._single(url, path, singles, _from(url, sound))
            else:
                piece = await self._merged(draft, path, sound, damaged)
            document = piece.document
            if document.sha256 in library_copies and not piece.is_known:
                return Outcome(result="held")
            if self.describe and not piece.is_known:
                document = await self.describe(document, path)
            if not piece.is_known or piece.has_stored_bytes:
                await keep_document(self.context, document.sha256, path)
            if draft.refill is not None and document.first_page_text is None:
                document = replace(document, first_page_text=await self._first_page(piece, path))
        lost = {old.sha256 for old in known if old not in sound} - {document.sha256}
        result: Literal["same", "stored"] = "same" if piece.is_known else "stored"
        return Outcome(result=result, document=document, lost=tuple(lost))

    async def _first_page(self, piece: Piece, path: Path) -> str:
        if piece.document.media_type != PDF:
            return ""
        if not piece.is_known:
            return await pdf_jobs.first_page_text(self.maker.tools.pool, path)
        async with self.store.local(piece.document.key) as stored:
            return await pdf_jobs.first_page_text(self.maker.tools.pool, stored)

    async def _single(
        self, url: str, path: Path, known: Sequence[Document], held: Document | None
    ) -> Piece:
        piece = await self.maker.make(url, path, known, held)
        new = piece.document
        if piece.is_known:
            return piece
        for old in sorted(known, key=lambda document: document is not held):
            if (old.printed, old.media_type, old.pages) != (new.printed, new.media_type, new.pages):
                continue
            if await self._has_content_of(old, new, path, is_held=old is held):
                return Piece(_as_held(new, old), is_known=True)
            difference = await self._difference(old, new, path)
            if difference is Difference.UNPROVEN and (old is held or held is None):
                difference = await self._difference_by_twin(old, new, path, url)
            if difference is Difference.STAMPS:
                return Piece(_as_held(new, old), is_known=True)
        return piece

    async def _has_content_of(
        self, old: Document, new: Document, path: Path, *, is_held: bool
    ) -> bool:
        if new.printed:
            return False  # a page is compared before it is printed
        name = redacted(new.origin or "")
        new.fingerprint = new.fingerprint or await self._fingerprint(path, new.media_type, name)
        if new.fingerprint is None:
            return False
        # An upgrade can change fingerprints, so the held one is made afresh before it differs.
        is_doubtful = old.fingerprint is None or is_held
        return old.fingerprint == new.fingerprint or (
            is_doubtful and await self._stored_fingerprint(old) == new.fingerprint
        )

    async def _difference(
        self, old: Document, new: Document, path: Path, twin: Path | None = None
    ) -> Difference:
        if new.media_type == PDF and new.captured_at and old.pages == new.pages:
            with suppress(NotFound):
                async with self.store.local(old.key) as stored:
                    pool = self.maker.tools.pool
                    return await pdf_jobs.difference(pool, stored, path, new.captured_at, twin)
        return Difference.CONTENT

    async def _difference_by_twin(
        self, old: Document, new: Document, path: Path, url: str
    ) -> Difference:
        """What differs between two fetches made together is a stamp."""
        with self.store.spool() as twin, suppress(CaptureFailed, FetchError):
            if not (await self.maker.make(url, twin, [new])).is_known:
                return await self._difference(old, new, path, twin)
        return Difference.CONTENT

    async def _fingerprint(self, path: Path, media_type: str, url: str) -> str | None:
        pool = self.maker.tools.pool
        if media_type == PDF:
            return await pdf_jobs.fingerprint(pool, path, redacted(url))
        try:
            return await pool.call(content_fingerprint, path, media_type)
        except ChildFailed:  # the file is kept all the same, and compared by its bytes
            return None

    async def _stored_fingerprint(self, document: Document) -> str | None:
        try:
            async with self.store.local(document.key) as path:
                return await self._fingerprint(path, document.media_type, document.key)
        except (NotFound, CaptureFailed):
            return None

    async def _merged(
        self, draft: Draft, target: Path, known: Sequence[Document], damaged: Collection[str]
    ) -> Piece:
        stored = [part for old in known for part in old.stored_parts if part.sha256 not in damaged]
        of_pdfs = Capturer(dataclasses.replace(self.maker, pdf_only=True), self.context)
        began = time.time()
        with ExitStack() as spool:
            paths = [spool.enter_context(self.store.spool()) for _ in draft.parts]
            pieces = await each_at_once(
                lambda own: of_pdfs._part(*own, stored, _from(own[0].url, known)),
                list(zip(draft.parts, paths, strict=True)),
                PARTS_AT_ONCE,
            )
            parts = tuple(piece.document for piece in pieces)
            if same := next((old for old in known if _is_made_of(old, parts)), None):
                same = replace(same, parts=parts, fingerprint=_fingerprint_of(parts))
                issue = Piece(replace(same, keeps_parts=True), is_known=True)
            else:
                await self._merge(draft, pieces, paths, target)
                issue = await self._issue(draft, parts, target, known, began)
            for piece, path in zip(pieces, paths, strict=True):
                if not piece.is_known or piece.has_stored_bytes:
                    await keep_document(self.context, piece.document.sha256, path)
        return issue

    async def _part(
        self, part: Part, path: Path, stored: Sequence[Document], held: Document | None
    ) -> Piece:
        piece = await self._single(part.url, path, stored, held)
        if piece.is_known and await self.store.size(piece.document.key) is None:
            piece = await self._single(part.url, path, (), held)
        new = piece.document = replace(piece.document, title=part.title)
        if held and _is_as_seen(held, new):
            # An upgrade can change fingerprints, and the issue's is made of its parts'.
            new.fingerprint = held.fingerprint
        new.fingerprint = new.fingerprint or await self._fingerprint(path, PDF, part.url)
        return piece

    async def _merge(
        self, draft: Draft, pieces: Sequence[Piece], paths: Sequence[Path], target: Path
    ) -> None:
        async with AsyncExitStack() as opened:
            # Rows may point at several places in one file, which then goes in once.
            distinct: dict[tuple[str, str | None], tuple[str, Path]] = {}
            for part, piece, path in zip(draft.parts, pieces, paths, strict=True):
                if piece.is_known and not piece.has_stored_bytes:
                    held = sound_file(self.context, piece.document.sha256)
                    path = await opened.enter_async_context(held)
                place = part.url.partition("#")[0], piece.document.fingerprint
                distinct.setdefault(place, (part.title or f"Part {len(distinct) + 1}", path))
            pool = self.maker.tools.pool
            await pdf_jobs.merge(pool, list(distinct.values()), draft.title, target)

    async def _issue(
        self,
        draft: Draft,
        parts: tuple[Document, ...],
        target: Path,
        known: Sequence[Document],
        began: float,
    ) -> Piece:
        pool = self.maker.tools.pool
        sha256, pages = await pdf_jobs.check(pool, target, f"“{draft.title}”")
        with target.open("rb") as file:
            puid = pdf_format(file.read(HEAD_BYTES)).puid
        merged = Document(
            sha256=sha256,
            size=target.stat().st_size,
            pages=pages,
            puid=puid,
            captured_at=began,
            printed=any(part.printed for part in parts),
            fingerprint=_fingerprint_of(parts),
            parts=parts,
            keeps_parts=True,
        )
        for old in known:
            # Parts that were not stored could not be compared singly.
            if old.parts and await self._difference(old, merged, target) is Difference.STAMPS:
                return Piece(_as_held(merged, old), is_known=True)
        return Piece(merged)


def _from(url: str, known: Sequence[Document]) -> Document | None:
    """What `url` gave last time, alone or as a part."""
    seen = [one for document in known for one in (document, *document.parts) if one.origin]
    alike = (one for one in seen if unsigned(one.origin or "") == unsigned(url))
    return next((one for one in seen if one.origin == url), None) or next(alike, None)


def _is_as_seen(held: Document, new: Document) -> bool:
    return (new.seen_sha256 or new.sha256) in (held.sha256, held.seen_sha256) and not (
        new.printed and new.selectors != held.selectors
    )


def _as_held(new: Document, old: Document) -> Document:
    """The stored file, with the validators and the fingerprint of today's."""
    return replace(
        new,
        sha256=old.sha256,
        size=old.size,
        puid=old.puid,
        captured_at=old.captured_at,
        first_page_text=old.first_page_text,
    )


def _is_made_of(issue: Document, parts: Sequence[Document]) -> bool:
    before, now = ({part.sha256 for part in own} for own in (issue.parts, parts))
    return before == now or issue.fingerprint == _fingerprint_of(parts)


def _fingerprint_of(parts: Sequence[Document]) -> str:
    """The same in any order, since listings are reordered."""
    fingerprints = sorted({str(part.fingerprint) for part in parts})
    return hashlib.sha256(" ".join(fingerprints).encode()).hexdigest()
