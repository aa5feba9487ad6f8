"""Takes in PDFs and finds their links."""

from functools import partial
from pathlib import Path

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.linkrobust import documents
from accessio.services.linkrobust.extraction.document import ExtractionSettings, extract
from accessio.services.linkrobust.manifests import MANIFESTS
from accessio.shared.children import ChildFailed, Named
from accessio.shared.errors import BadInput, NotFound
from accessio.shared.fetching import FetchError, HostBusy, Request, shown
from accessio.shared.messages.links import FindLinks, PdfOffered
from accessio.shared.messages.pipeline import DocumentHeld
from accessio.shared.service import Commit, Context, Handler, Wait, in_transaction
from accessio.shared.stored_documents import keep_document, sound_file
from accessio.shared.tables.links import link_documents
from accessio.shared.tables.records import versions

LARGEST_PDF = 500 << 20


async def store_pdf(context: Context, spooled: Path, name: str) -> str:
    """Returns the SHA-256. Raises `BadInput` for anything but a whole PDF."""
    try:
        sha256, _ = await context.children.call(
            Named("accessio.shared.pdf.reading", "identify"), str(spooled)
        )
    except (BadInput, ChildFailed) as error:
        raise BadInput(f"{name} {error}") from None
    await keep_document(context, sha256, spooled)
    return str(sha256)


def add_held(tx: Connection, batch: list[DocumentHeld]) -> None:
    for held in batch:
        described = sa.select(*versions.c["title", "date", "url"])
        same = {"record_id": held.record_id, "number": held.version, "sha256": held.sha256}
        if (version := tx.execute(described.filter_by(**same)).first()) is None:
            continue  # taken down meanwhile
        about = {"date": version.date, "identifier": version.url, "sha256": held.sha256}
        documents.add_pdf(tx, "record", version.title, record_id=held.record_id, **about)


def add_offered(tx: Connection, batch: list[PdfOffered]) -> None:
    for offer in batch:
        about = {"identifier": offer.identifier, "recipients": [offer.recipient]}
        documents.add_pdf(
            tx, "offer", shown(offer.identifier), offer.pdf_url, published=offer.published, **about
        )


async def find_links(context: Context, batch: list[FindLinks]) -> Commit | None:
    (work,) = batch
    fail = partial(documents.fail, document_id=work.document_id)
    try:
        sha256 = (await context.database.read(documents.document_row, work.document_id)).sha256
    except NotFound:
        return None  # taken down meanwhile
    try:
        sha256 = sha256 or await _download(context, work.download or "")
    except HostBusy as busy:
        raise Wait(busy.retry_after) from None
    except (FetchError, BadInput) as error:
        return partial(fail, problem=str(error))
    async with sound_file(context, sha256) as path:
        try:
            found = await extract(context.children, path, ExtractionSettings.load())
        except (BadInput, ChildFailed) as error:
            return partial(fail, problem=f"The file {error}.")

    def commit(tx: Connection) -> None:
        read = {
            "sha256": sha256,
            "pages": found.pages,
            "page_problems": msgspec.to_builtins(found.problems),
        }
        unread = link_documents.update().filter_by(id=work.document_id, status="reading")
        if tx.execute(unread.values(read)).rowcount:
            documents.add_links(tx, work.document_id, found.links)

    return commit


async def _download(context: Context, url: str) -> str:
    with context.store.spool() as path:
        response = await context.fetcher.fetch(
            Request(url, to_file=path, max_bytes=LARGEST_PDF, retries=4)
        )
        response.raise_for_status()
        return await store_pdf(context, path, shown(url))


HANDLERS = [
    Handler(DocumentHeld, in_transaction(add_held), batch=200),
    Handler(PdfOffered, in_transaction(add_offered), batch=200),
    # One at a time, which leaves the other child processes to the records.
    Handler(FindLinks, find_links),
    MANIFESTS.handler,
]
