"""Decides whether a draft needs proposals, and has them made from its file."""

import logging
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from accessio.shared.context import Context
from accessio.shared.derivatives.texts import layer_of
from accessio.shared.describing.proposal import describe_file
from accessio.shared.describing.scans import describe_scan
from accessio.shared.describing.stand_ins import is_stand_in
from accessio.shared.describing.surroundings import with_surroundings
from accessio.shared.errors import AccessioError, Unavailable, as_outage
from accessio.shared.pdf.tesseract import OcrSettings
from accessio.shared.records.brought import Brought
from accessio.shared.records.captures import Document
from accessio.shared.records.drafts import Draft
from accessio.shared.records.mods.reading import describe
from accessio.shared.records.proposals import Proposed
from accessio.shared.sources.source import Source

log = logging.getLogger(__name__)

SECONDS = 30


def wants_proposals(source: Source, draft: Draft) -> bool:
    """Reading a file takes longer than all else in a run, so a full row spares it."""
    if source.propose is not None:
        return source.propose
    # Nobody would check them, or a repository's own cataloguers have.
    if not source.review or source.harvest:
        return False
    lacks_names = not draft.names and "name" in source.metadata
    lacks_required = any(flag.code == "missing_field" for flag in draft.flags)
    lacks_title = is_stand_in(draft.title, _address(draft))
    return bool(draft.brought or not draft.date or lacks_title or lacks_names or lacks_required)


async def described(
    context: Context, source: Source, draft: Draft, document: Document, spooled: Path | None = None
) -> Document:
    """The document with its way of arrival and its proposals. `spooled` spares the store."""
    brought = draft.brought
    if brought:
        document = replace(document, arrival=brought.arrival)
    if not wants_proposals(source, draft):
        return document
    proposed, url = await _read(context, document, bool(brought), spooled), _address(draft)
    around = brought or Brought(arrival="", link_text=draft.link_text)
    proposed = with_surroundings(proposed, around, url)
    if is_stand_in(draft.title, url) or draft.title == around.stand_in:
        proposed = replace(proposed, instead_of=describe(draft.mods).title)
    return replace(document, proposed=proposed)


async def _read(
    context: Context, document: Document, waits_for_ocr: bool, spooled: Path | None = None
) -> Proposed:
    """A file that cannot be described is kept all the same. A listed one never waits for OCR."""
    try:
        async with nullcontext(spooled) if spooled else context.store.local(document.key) as path:
            name = f"file.{document.extension}"
            found = await context.pool.call(describe_file, path, name, seconds=SECONDS)
            if waits_for_ocr and document.pages and not found.has_text:
                shared_with_search = partial(layer_of, context, context.pool, document.sha256, path)
                settings = context.settings.of(OcrSettings)
                with suppress(AccessioError):  # its flag will say why
                    found = (
                        await describe_scan(context.pool, path, settings, shared_with_search)
                        or found
                    )
            return found.kept()
    except Exception as error:
        if isinstance(outage := as_outage(error), Unavailable):
            raise outage from error
        log.info("Nothing is proposed for %s: %s", document.key, error)
        return Proposed()


def _address(draft: Draft) -> str | None:
    return draft.parts[0].url if draft.parts else None
