"""Compares a database with a store by their contents, where one has no position yet."""

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import Database
from accessio.shared.db.tables.crawls import crawl_plans, crawls
from accessio.shared.db.tables.installation import manifest_revisions
from accessio.shared.db.tables.links import link_documents
from accessio.shared.db.tables.records import records
from accessio.shared.db.tables.sources import sources
from accessio.shared.installation import refusals
from accessio.shared.manifests import keys
from accessio.shared.manifests.sealing import decode
from accessio.shared.queue import inspection
from accessio.shared.queue.messages.pipeline import WriteManifest
from accessio.shared.sources.queries import saved_version
from accessio.shared.storage.store import Store


def is_empty(connection: Connection) -> bool:
    """Of all that has files in the store."""
    tables = (sources, link_documents, crawls, crawl_plans, manifest_revisions)
    return not any(connection.scalar(sa.select(sa.exists().select_from(t))) for t in tables)


async def refusal(database: Database, store: Store) -> str | None:
    stored = [key async for key in store.keys(keys.FOLDER)]
    if await database.read(is_empty):
        archived = await has_any(store, "snapshots") or await has_any(store, "crawls")
        return refusals.EMPTY_DATABASE if stored or archived else None
    if await is_foreign(database, store):
        return refusals.FOREIGN_STORE
    return await database.read(_difference, stored)


async def is_foreign(database: Database, store: Store) -> bool:
    """Another installation's manifests have the same keys, but other times of creation.

    One that agrees settles it, since a database that was put back may have given numbers again.
    """
    verdict = False
    for key in sorted([key async for key in store.keys(keys.SOURCES_FOLDER)], reverse=True):
        if (named := keys.source_named(key)) and (manifest := decode(await store.get(key), key)):
            saved = await database.read(saved_version, *named)
            if saved and saved.created_at == manifest["source"]["created_at"]:
                return False
            verdict |= saved is not None
    return verdict or await _first_record_differs(database, store)


async def _first_record_differs(database: Database, store: Store) -> bool:
    named = [keys.record_named(key) async for key in store.keys(keys.folder_of(1))]
    if first := min(filter(None, named), default=None):
        key = keys.manifest_key(*first)
        query = sa.select(records.c.created_at).filter_by(id=first[0])
        created_at = await database.read(lambda connection: connection.scalar(query))
        if created_at and (manifest := decode(await store.get(key), key)):
            return bool(created_at != manifest["record"]["created_at"])
    return False


def _difference(connection: Connection, stored: list[str]) -> str | None:
    revisions = {
        r.id: r.revision for r in connection.execute(sa.select(*records.c["id", "revision"]))
    }
    versions = {row.id: row.version for row in connection.execute(sources.select())}
    for key in stored:
        record, source = keys.record_named(key), keys.source_named(key)
        if record and record[1] > revisions.get(record[0], 0):
            return refusals.OLDER_DATABASE
        if source and source[1] > versions.get(source[0], 0):
            return refusals.OLDER_DATABASE
    is_awaited = inspection.has_live(connection, WriteManifest)
    return refusals.OLDER_STORE if revisions and not (stored or is_awaited) else None


async def has_any(store: Store, folder: str) -> bool:
    async for _ in store.keys(folder):
        return True
    return False
