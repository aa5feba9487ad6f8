"""Replaces a file that an audit has faulted."""

from collections.abc import Sequence

from accessio.services.ingest.preservation.checks import check_file
from accessio.services.ingest.records import manifests
from accessio.services.publisher import dumps
from accessio.shared.context import Context
from accessio.shared.manifests import keys as manifest_keys
from accessio.shared.manifests.tables import TableManifests
from accessio.shared.storage.inventory import Expected
from accessio.shared.storage.store import Store


async def repair(
    context: Context, file: Expected, copies: Store | None, tables: Sequence[TableManifests]
) -> bool:
    """From a sound copy, or else from the database. Whatever cannot be replaced is left."""
    store, database = context.store, context.database
    if copies and not (copy := await check_file(copies, file)).problem:
        with store.spool() as path:
            if await copies.download(file.key, path) != copy.sha256:
                return False
            await store.replace_file(file.key, path)
        return True
    if named := manifest_keys.tables_named(file.key):
        await store.delete(file.key)
        await next(kind for kind in tables if kind.folder == named[0]).write(context, named[1])
        return True
    if record := manifest_keys.record_named(file.key):
        fresh = await database.read(manifests.manifests_of, [record[0]])
    elif source := manifest_keys.source_named(file.key):
        fresh = await database.read(manifests.source_manifests, [source])
    else:
        # The publisher builds a dump again when it is next asked for.
        if dropped := await database.write(dumps.forget_file, file.key):
            await store.delete(file.key)
        return bool(dropped)
    if fresh:
        # An earlier manifest cannot be made again, but the latest holds all that it did.
        await store.delete(file.key)
        await store.put_many(fresh)
    return bool(fresh)
