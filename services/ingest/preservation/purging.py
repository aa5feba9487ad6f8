"""Deletes from the store what a takedown has left without a record."""

import time

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.messages import PurgeRecord
from accessio.services.ingest.records.manifests import manifests_of
from accessio.shared.context import Context
from accessio.shared.db.tables.preservation import takedowns
from accessio.shared.db.tables.records import record_files, records
from accessio.shared.derivatives.keeping import delete_with_derivatives
from accessio.shared.manifests.keys import manifest_key
from accessio.shared.records.captures import document_key
from accessio.shared.service import Commit


async def purge(context: Context, batch: list[PurgeRecord]) -> Commit:
    ids = sorted({message.record_id for message in batch})
    keys = await context.database.read(doomed_keys, ids)
    # First, so that the record is never without a manifest.
    await context.installation.advance(await context.database.read(manifests_of, ids))
    for key in keys:
        await delete_with_derivatives(context.store, key)
    unfinished = takedowns.c.record_id.in_(ids) & takedowns.c.purged_at.is_(None)

    def commit(tx: Connection) -> None:
        tx.execute(takedowns.update().where(unfinished).values(purged_at=time.time()))
        context.installation.confirm(tx)

    return commit


def doomed_keys(connection: Connection, ids: list[int] | None = None) -> list[str]:
    """Of these takedowns, or of all: the files, and every manifest but the latest."""
    query = sa.select(records.c.id, records.c.revision, takedowns.c.files)
    query = query.join(takedowns, takedowns.c.record_id == records.c.id)
    keys: list[str] = []
    for row in connection.execute(query.where(records.c.id.in_(ids)) if ids else query).all():
        # After the takedown was lifted, a new record may hold the file.
        held = sa.select(record_files.c.sha256).where(record_files.c.sha256.in_(row.files))
        keys += map(document_key, set(row.files) - set(connection.scalars(held)))
        keys += (manifest_key(row.id, revision) for revision in range(1, row.revision))
    return keys
