"""A record's document: new content goes to the store, and known content is recognised."""

import dataclasses
import hashlib
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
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
from accessio.shared.storage.documents import keep_document
from accessio.shared.storage.store import Store

MOST_PARTS = 500
PARTS_AT_ONCE = 4


@dataclass
class Capturer:
    maker: PieceMaker
    context: Context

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
                piece = await self._single(draft.parts[0].url, path, sound)
            else:
                piece = await self._merged(draft, path, sound)
            document = piece.document
            if document.sha256 in library_copies and not piece.is_known:
                return Outcome(result="held")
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

    async def _single(self, url: str, path: Path, known: Sequence[Document]) -> Piece:
        singles = [document for document in known if not document.parts]
        held = _from(url, known)
        piece = await self.maker.make(url, path, singles, held)
        new = piece.document
        if piece.is_known:
            return piece
        for old in sorted(singles, key=lambda document: document is not held):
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

    async def _merged(self, draft: Draft, target: Path, known: Sequence[Document]) -> Piece:
        earlier = [part for document in known for part in document.parts]
        maker, began = dataclasses.replace(self.maker, pdf_only=True), time.time()

        async def get(part: Part, path: Path, known_parts: Sequence[Document]) -> Piece:
            piece = await maker.make(part.url, path, known_parts, _from(part.url, known))
            if piece.document.fingerprint is None:
                piece.document.fingerprint = await self._fingerprint(path, PDF, part.url)
            return piece

        async def for_each(jobs: list[Callable[[], Awaitable[Piece]]]) -> list[Piece]:
            return await each_at_once(lambda job: job(), jobs, PARTS_AT_ONCE)

        async def complete(part: Part, path: Path, piece: Piece) -> Piece:
            return await get(part, path, ()) if piece.is_known else piece

        with ExitStack() as spool:
            paths = [spool.enter_context(self.store.spool()) for _ in draft.parts]
            pieces = await for_each(
                [
                    partial(get, part, path, earlier)
                    for part, path in zip(draft.parts, paths, strict=True)
                ]
            )
            parts = tuple(piece.document for piece in pieces)
            for old in known:
                if old.fingerprint == _fingerprint_of(parts):
                    return Piece(replace(old, parts=parts), is_known=True)
            pieces = await for_each(
                [partial(complete, *own) for own in zip(draft.parts, paths, pieces, strict=True)]
            )
            parts = tuple(piece.document for piece in pieces)
            # Rows may point at several places in one file, which then goes in once.
            distinct: dict[tuple[str, str | None], tuple[str, Path]] = {}
            for part, path, got in zip(draft.parts, paths, parts, strict=True):
                name = part.title or f"Part {len(distinct) + 1}"
                distinct.setdefault((part.url.partition("#")[0], got.fingerprint), (name, path))
            pool = self.maker.tools.pool
            await pdf_jobs.merge(pool, list(distinct.values()), draft.title, target)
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
        )
        for old in known:
            if old.parts and await self._difference(old, merged, target) is Difference.STAMPS:
                return Piece(_as_held(merged, old), is_known=True)
        return Piece(merged)


def _from(url: str, known: Sequence[Document]) -> Document | None:
    """What `url` gave last time, alone or as a part."""
    seen = [one for document in known for one in (document, *document.parts) if one.origin]
    alike = (one for one in seen if unsigned(one.origin or "") == unsigned(url))
    return next((one for one in seen if one.origin == url), None) or next(alike, None)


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


def _fingerprint_of(parts: Sequence[Document]) -> str:
    """The same in any order, since listings are reordered."""
    fingerprints = sorted({str(part.fingerprint) for part in parts})
    return hashlib.sha256(" ".join(fingerprints).encode()).hexdigest()
