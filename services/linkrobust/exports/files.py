"""The files that are made of a document: its robust PDF, its Robust Links and its snapshots."""

import asyncio
import re
from collections.abc import AsyncIterator
from pathlib import Path

from accessio.services.linkrobust.archive import mementos
from accessio.services.linkrobust.documents.views import DocumentWithLinks, LinkView
from accessio.services.linkrobust.exports.embedding import embed
from accessio.services.linkrobust.exports.formats import FORMATS, why_no_snapshot
from accessio.services.linkrobust.exports.marks import Mark
from accessio.services.linkrobust.extraction.found import Box
from accessio.shared.context import Context
from accessio.shared.errors import AccessioError, BadInput, NotFound
from accessio.shared.links.snapshots import as_uri
from accessio.shared.processes.pool import ChildFailed
from accessio.shared.storage.documents import sound_file
from accessio.shared.text.file_names import safe_name


def file_stem(title: str) -> str:
    bare = re.sub(r"(?i)^https?://|\.pdf$", "", title)
    return safe_name(re.sub(r"[^\w.-]+", "-", bare), 150, trim=".-") or "document"


async def write_robust_pdf(context: Context, document: DocumentWithLinks, copy: Path) -> None:
    if not document.sha256 or not document.pages:
        raise NotFound(f"Document {document.id} has no PDF that has been read")
    unread = [str(p.page) for p in document.page_problems if p.kind == "unread_page"]
    notes = [f"Links on these pages could not be read: {', '.join(unread)}."] if unread else []
    marks = [_mark(link) for link in document.cited]
    async with sound_file(context, document.sha256) as original:
        try:
            await context.pool.call(
                embed,
                original,
                copy,
                document.title,
                marks,
                notes,
                seconds=600,
            )
        except (BadInput, ChildFailed) as error:
            raise AccessioError(f"{document.title} {error}") from None


def _mark(link: LinkView) -> Mark:
    version = link.version(beside=True)
    is_anchor_text = bool(link.places) and link.places[0].found_by == "annotation"
    return Mark(
        url=as_uri(link.url),
        places=[[Box(*box) for box in place.boxes] for place in link.places if place.boxes],
        pages=link.pages,
        text=link.text if is_anchor_text and link.text not in link.url else "",
        snapshot_url=version[0] if version else None,
        snapshot_date=f"{version[1]:%Y-%m-%d}" if version else "",
        note=why_no_snapshot(link),
        replaces=link.url != link.found_url,
    )


async def companions(
    context: Context, document: DocumentWithLinks, stem: str
) -> AsyncIterator[tuple[str, bytes]]:
    """Names and contents of all that goes beside the robust PDF."""
    for suffix, (_, write) in FORMATS.items():
        yield f"{stem}.links.{suffix}", await asyncio.to_thread(write, document, True)
    for snapshot_id, name in {
        s.id: s.file for link in document.cited if (s := link.snapshot)
    }.items():
        snapshot = await context.database.read(mementos.snapshot_by_id, snapshot_id)
        assert snapshot
        yield name, await mementos.content_of(context, snapshot)
        yield f"warcs/{Path(name).stem}.warc.gz", await context.store.get(snapshot.warc_key)
