"""The renderer: a record's document to a checked PDF."""

import logging
import time
from collections.abc import Collection
from contextlib import suppress

import msgspec
from sqlalchemy import Connection

from accessio.services.renderer.documents import Capturer
from accessio.services.renderer.pieces import PieceMaker
from accessio.shared.context import Context
from accessio.shared.errors import AccessioError, NotFound, Unavailable, as_outage
from accessio.shared.fetching import HostBusy
from accessio.shared.processes.batching import each_at_once
from accessio.shared.queue import outbox
from accessio.shared.queue.messages import Message
from accessio.shared.queue.messages.pipeline import CaptureDocument, DocumentCaptured, RefillDraft
from accessio.shared.records.captures import Outcome
from accessio.shared.service import Commit
from accessio.shared.sources.address_secrets import masked
from accessio.shared.sources.credentials import Credentials
from accessio.shared.sources.saved import saved_source
from accessio.shared.storage.documents import known_damaged

log = logging.getLogger(__name__)

# A run does not stay open for a host that wants a longer pause than this.
LONGEST_WAIT_SECONDS = 600


async def capture_documents(context: Context, batch: list[CaptureDocument]) -> Commit:
    credentials = {}
    for source_id in {order.source_id for order in batch}:
        with suppress(NotFound):  # deleted meanwhile
            credentials[source_id] = (await saved_source(context, source_id)).document_credentials
    damaged = await known_damaged(context, {old.sha256 for order in batch for old in order.known})
    results = await each_at_once(
        lambda order: answer(context, order, credentials.get(order.source_id), damaged),
        batch,
        len(batch),
    )

    def commit(tx: Connection) -> None:
        outbox.send(tx, [result for result in results if isinstance(result, Message)])
        for order, result in zip(batch, results, strict=True):
            if isinstance(result, HostBusy):
                outbox.send(tx, [order], delay=result.retry_after)

    return commit


async def answer(
    context: Context,
    order: CaptureDocument,
    credentials: Credentials | None,
    damaged: Collection[str] = (),
) -> Message | HostBusy:
    fetched_at = time.time()
    maker = PieceMaker(context, order.capture, (order.source_id, order.run_id), credentials)
    try:
        outcome = await Capturer(maker, context).capture(
            order.draft, order.known, order.library_copies, damaged
        )
    except Unavailable:
        raise
    except AccessioError as error:
        if isinstance(error, HostBusy) and error.retry_after <= LONGEST_WAIT_SECONDS:
            return error
        outcome = Outcome(result="failed", problem=str(error))
    except Exception as error:
        if isinstance(outage := as_outage(error), Unavailable):
            raise outage from error
        log.exception("Capturing a document of %s failed", order.source_id)
        problem = f"Accessio could not handle this document ({type(error).__name__}). See its log."
        outcome = Outcome(result="failed", problem=problem)
    if credentials and credentials.masks:  # a landing page's link may repeat them
        outcome = msgspec.convert(
            masked(msgspec.to_builtins(outcome), credentials.masks.values()), Outcome
        )
    run_id, source_id = order.run_id, order.source_id
    captured = DocumentCaptured(
        run_id=run_id,
        source_id=source_id,
        draft=order.draft,
        outcome=outcome,
        fetched_at=fetched_at,
        compared_with=[document.sha256 for document in order.known],
        listed=order.listed,
    )
    if order.draft.refill is not None and outcome.document:
        return RefillDraft(run_id=run_id, source_id=source_id, captured=captured)
    return captured
