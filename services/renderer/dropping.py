"""Deletes the documents that no record came to hold, or whose source was deleted."""

from collections.abc import Collection
from functools import partial

from sqlalchemy import Connection

from accessio.shared.context import Context
from accessio.shared.db.database import freeze, in_chunks
from accessio.shared.derivatives.keeping import delete_with_derivatives
from accessio.shared.processes.batching import each_at_once
from accessio.shared.queue import inspection, outbox
from accessio.shared.queue.messages.bringing import DocumentsBrought, ItemsFound
from accessio.shared.queue.messages.pipeline import (
    CaptureDocument,
    DocumentCaptured,
    DropFiles,
    RefillDraft,
)
from accessio.shared.records.captures import document_key
from accessio.shared.records.held_files import unheld
from accessio.shared.service import Commit

FILES_AT_ONCE = 100
WAIT_SECONDS = 60

_CAPTURING = (DocumentsBrought, ItemsFound, CaptureDocument, RefillDraft, DocumentCaptured)


async def drop_files(context: Context, batch: list[DropFiles]) -> Commit:
    await context.installation.check_writable()
    later: list[str] = []
    wanted = sorted({sha256 for message in batch for sha256 in message.sha256s})
    for some in in_chunks(wanted, FILES_AT_ONCE):
        if (free := await context.database.read(_unheld, some)) is None:
            later += some
        else:
            await each_at_once(
                partial(delete_with_derivatives, context.store), list(map(document_key, free))
            )
    return lambda tx: outbox.send(tx, [DropFiles(sha256s=later)] * bool(later), delay=WAIT_SECONDS)


def _unheld(connection: Connection, sha256s: Collection[str]) -> set[str] | None:
    """None while a capture is under way: its bytes are stored before any row names them."""
    freeze(connection)
    if any(inspection.has_live(connection, kind) for kind in _CAPTURING):
        return None
    return unheld(connection, sha256s)
