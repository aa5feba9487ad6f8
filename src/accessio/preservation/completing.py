"""Gives the store all that the database says it should have, and nothing that it should not."""

from functools import partial

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.preservation.masking import mask_stored_secrets
from accessio.services.crawler.crawls import manifests as crawl_manifests
from accessio.services.ingest.preservation import list_manifests
from accessio.services.ingest.preservation.purging import doomed_keys
from accessio.services.linkrobust.preservation import manifests as link_manifests
from accessio.services.linkrobust.tables import purged_snapshots
from accessio.shared.context import Context
from accessio.shared.derivatives.keeping import delete_with_derivatives
from accessio.shared.installation.position import set_state
from accessio.shared.processes.batching import each_at_once
from accessio.shared.queue import outbox
from accessio.shared.queue.messages.pipeline import WriteSourceManifests

TABLE_MANIFESTS = (link_manifests.MANIFESTS, crawl_manifests.MANIFESTS, list_manifests.MANIFESTS)


async def complete_store(context: Context) -> None:
    """After an upgrade or a recovery. Safe to repeat. The manifests are only queued."""
    await mask_stored_secrets(context)
    doomed = await context.database.read(taken_down_keys)
    await each_at_once(partial(delete_with_derivatives, context.store), doomed)

    def queue(tx: Connection) -> None:
        outbox.send(tx, [WriteSourceManifests()])
        for kind in TABLE_MANIFESTS:
            kind.add_missing(tx)
        set_state(tx, upgraded=True)

    await context.database.write(queue)


def taken_down_keys(connection: Connection) -> list[str]:
    return [*doomed_keys(connection), *connection.scalars(sa.select(purged_snapshots.c.warc_key))]
