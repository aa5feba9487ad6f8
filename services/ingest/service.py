"""Ingest's handlers and chores."""

import time

from sqlalchemy import Connection

from accessio.services.ingest import list_manifests
from accessio.services.ingest.listings import compare_drafts
from accessio.services.ingest.manifests import write_manifests, write_source_manifests
from accessio.services.ingest.settling import settle_runs
from accessio.services.ingest.sightings import record_captures
from accessio.shared.messages import RunDrained
from accessio.shared.messages.pipeline import (
    DocumentCaptured,
    DraftsMade,
    WriteManifest,
    WriteSourceManifests,
)
from accessio.shared.service import Chore, Context, Handler, in_transaction
from accessio.shared.tables.records import run_log

# A source that runs every quarter of an hour logs each of its rows 96 times a day.
UNEVENTFUL_LOG_SECONDS = 3 * 24 * 3600


async def prune_log(context: Context) -> None:
    def prune(tx: Connection) -> None:
        uneventful = run_log.c.outcome.in_(("unchanged", "already_held", "note"))
        old = run_log.c.at < time.time() - UNEVENTFUL_LOG_SECONDS
        tx.execute(run_log.delete().where(uneventful, old))

    await context.database.write(prune)


HANDLERS = [
    Handler(DraftsMade, in_transaction(compare_drafts), batch=200),
    Handler(DocumentCaptured, in_transaction(record_captures), batch=500),
    Handler(RunDrained, in_transaction(settle_runs), batch=200),
    Handler(WriteManifest, write_manifests, batch=200, concurrency=2),
    Handler(WriteSourceManifests, write_source_manifests, batch=1000),
    list_manifests.MANIFESTS.handler,
]
CHORES = [Chore(3600, prune_log)]
