"""Takes in PDFs and finds their links."""

from functools import partial
from pathlib import Path

import msgspec
from sqlalchemy import Connection

from accessio.services.linkrobust.documents import changes
from accessio.services.linkrobust.extraction.document import ExtractionSettings, extract
from accessio.services.linkrobust.messages import FindLinks
from accessio.shared.context import Context
from accessio.shared.db.tables.links import link_documents
from accessio.shared.derivatives.texts import layer_of
from accessio.shared.errors import BadInput, NotFound
from accessio.shared.fetching import FetchError, HostBusy, Request, redacted
from accessio.shared.links.statuses import DocumentStatus
from accessio.shared.pdf.reading import identify
from accessio.shared.processes.pool import ChildFailed
from accessio.shared.queue.messages.links import PdfOffered
from accessio.shared.queue.messages.pipeline import DocumentHeld
from accessio.shared.records import queries as record_queries
from accessio.shared.service import Commit, Wait
from accessio.shared.storage.documents import keep_document, sound_file

LARGEST_PDF = 500 << 20


async def store_pdf(context: Context, spooled: Path, name: str) -> str:
    """Returns the SHA-256. Raises `BadInput` for anything but a whole PDF."""
    try:
        sha256, _ = await context.pool.call(identify, str(spooled))
    except (BadInput, ChildFailed) as error:
        raise BadInput(f"{name} {error}") from None
    await keep_document(context, sha256, spooled)
    return str(sha256)


def add_held(tx: Connection, batch: list[DocumentHeld]) -> None:
    for held in batch:
        version = record_queries.version_with_file(tx, held.record_id, held.version, held.sha256)
        if version is None:
            continue  # taken down meanwhile
        about = {"date": version.date, "identifier": version.url, "sha256": held.sha256}
        changes.add_pdf(tx, "record", version.title, record_id=held.record_id, **about)


def add_offered(tx: Connection, batch: list[PdfOffered]) -> None:
    for offer in batch:
        about = {"identifier": offer.identifier, "recipients": [offer.recipient]}
        changes.add_pdf(
            tx,
            "offer",
            redacted(offer.identifier),
            offer.pdf_url,
            published=offer.published,
            **about,
        )


async def find_links(context: Context, batch: list[FindLinks]) -> Commit | None:
    (work,) = batch
    fail = partial(changes.fail, document_id=work.document_id)
    try:
        sha256 = (await context.database.read(changes.document_row, work.document_id)).sha256
    except NotFound:
        return None  # taken down meanwhile
    try:
        sha256 = sha256 or await _download(context, work.download or "")
    except HostBusy as busy:
        raise Wait(busy.retry_after) from None
    except (FetchError, BadInput) as error:
        return partial(fail, problem=str(error))
    async with sound_file(context, sha256) as path:
        settings = context.settings.of(ExtractionSettings)
        shared_with_search = partial(layer_of, context, context.pool, sha256, path)
        try:
            found = await extract(context.pool, path, settings, shared_with_search)
        except (BadInput, ChildFailed) as error:
            return partial(fail, problem=f"The file {error}.")

    def commit(tx: Connection) -> None:
        read = {
            "sha256": sha256,
            "pages": found.pages,
            "page_problems": msgspec.to_builtins(found.problems),
        }
        unread = link_documents.update().filter_by(
            id=work.document_id, status=DocumentStatus.READING
        )
        if tx.execute(unread.values(read)).rowcount:
            changes.add_links(tx, work.document_id, found.links)

    return commit


async def _download(context: Context, url: str) -> str:
    with context.store.spool() as path:
        response = await context.fetcher.fetch(
            Request(url, to_file=path, max_bytes=LARGEST_PDF, retries=4)
        )
        response.raise_for_status()
        return await store_pdf(context, path, redacted(url))
