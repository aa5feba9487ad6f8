"""What the store should hold, in sections that are read a page at a time."""

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.context import Context
from accessio.shared.db.tables.records import record_files, records
from accessio.shared.manifests import keys as manifest_keys
from accessio.shared.queue import inspection
from accessio.shared.queue.messages.pipeline import WriteManifest
from accessio.shared.records.captures import document_key
from accessio.shared.storage.inventory import (
    PAGE,
    Expected,
    FilePage,
    Section,
    all_rows,
    crawl_files,
    dumps,
    queried,
    snapshot_warcs,
    source_manifests,
    table_manifests,
    uploads,
)


@queried
def _documents(connection: Connection, after: str) -> FilePage:
    sha256 = record_files.c.sha256
    query = sa.select(sha256, sa.func.min(record_files.c.record_id)).where(sha256 > after)
    rows = connection.execute(query.group_by(sha256).order_by(sha256).limit(PAGE)).all()
    files = [Expected(document_key(sha), f"a file of record {owner}", sha) for sha, owner in rows]
    return files, rows[-1][0] if rows else None


async def _record_manifests(context: Context, after: str) -> FilePage:
    """One folder: the latest manifest of each record, and whichever earlier ones are there."""
    first = sa.select(sa.func.min(records.c.id)).where(records.c.id >= int(after or 0))
    ((start,),) = await all_rows(context, first)
    if start is None:
        return [], None
    end = start - start % manifest_keys.RECORDS_IN_A_FOLDER + manifest_keys.RECORDS_IN_A_FOLDER
    held = sa.select(*records.c["id", "revision", "created_at"])
    rows = await all_rows(context, held.where(records.c.id.between(start, end - 1)))
    latest = {manifest_keys.manifest_key(row.id, row.revision): row.id for row in rows}
    born = {row.id: b'"created_at": ' + msgspec.json.encode(row.created_at) for row in rows}
    stored = {
        key: named[0]
        async for key in context.store.keys(manifest_keys.folder_of(start))
        if (named := manifest_keys.record_named(key))
    }
    if latest.keys() - stored.keys():
        awaited = await context.database.read(_awaited_manifests)
        latest = {key: owner for key, owner in latest.items() if owner not in awaited}
    files = [
        Expected(key, f"a manifest of record {owner}", phrase=born.get(owner, b""))
        for key, owner in sorted((stored | latest).items())
    ]
    return files, str(end)


def _awaited_manifests(connection: Connection) -> set[int]:
    return {message.record_id for message in inspection.queued(connection, WriteManifest)}


SECTIONS: tuple[Section, ...] = (
    _documents,
    uploads,
    _record_manifests,
    source_manifests,
    snapshot_warcs,
    crawl_files,
    dumps,
    table_manifests,
)
