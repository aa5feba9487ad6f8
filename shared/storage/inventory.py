"""Named queries on what the store should hold of sources, links, crawls and dumps."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.context import Context
from accessio.shared.db.tables.crawls import crawl_pieces, crawl_warcs, crawls
from accessio.shared.db.tables.dumps import package_files
from accessio.shared.db.tables.installation import manifest_revisions
from accessio.shared.db.tables.links import link_documents, snapshots
from accessio.shared.db.tables.preservation import noted_digests
from accessio.shared.db.tables.sources import source_versions, sources
from accessio.shared.manifests import keys as manifest_keys
from accessio.shared.queue import inspection
from accessio.shared.queue.messages.pipeline import WriteSourceManifests
from accessio.shared.records.captures import document_key
from accessio.shared.storage.crawl_keys import crawl_folder, warc_key

PAGE = 500


class Expected(NamedTuple):
    key: str
    subject: str  # what it is, for people
    sha256: str | None = None
    size: int | None = None
    phrase: bytes = b""  # that tells it from another record's manifest under the same key


# The files after a cursor, and the next cursor: None at the section's end.
FilePage = tuple[list[Expected], str | None]


Section = Callable[[Context, str], Awaitable[FilePage]]


def queried(page: Callable[[Connection, str], FilePage]) -> Section:
    return lambda context, after: context.database.read(page, after)


async def all_rows(context: Context, query: sa.Executable) -> list[Any]:
    return await context.database.read(lambda connection: list(connection.execute(query)))


@queried
def uploads(connection: Connection, after: str) -> FilePage:
    own = link_documents.c
    query = sa.select(own.sha256, own.id).where(own.id > int(after or 0), own.kind != "record")
    query = query.where(own.sha256.is_not(None)).order_by(own.id)
    rows = connection.execute(query.limit(PAGE)).all()
    files = [Expected(document_key(sha), f"link document {owner}", sha) for sha, owner in rows]
    return files, str(rows[-1].id) if rows else None


async def source_manifests(context: Context, _: str) -> FilePage:
    saved = await all_rows(context, sa.select(*source_versions.c["source_id", "version"]))
    is_awaited = await context.database.read(inspection.has_live, WriteSourceManifests)
    stored = {
        key: named[0]
        async for key in context.store.keys(manifest_keys.SOURCES_FOLDER)
        if (named := manifest_keys.source_named(key))
    }
    if not is_awaited:
        stored |= {manifest_keys.source_key(*row): row.source_id for row in saved}
    return [Expected(key, f"a manifest of source {name}") for key, name in stored.items()], None


@queried
def table_manifests(connection: Connection, after: str) -> FilePage:
    own = manifest_revisions.c
    place = sa.tuple_(own.folder, own.name)
    query = manifest_revisions.select().where(place > tuple(after.partition("/")[::2]))
    rows = connection.execute(query.order_by(own.folder, own.name).limit(PAGE)).all()
    files = [
        Expected(
            manifest_keys.tables_key(row.folder, row.name, row.revision),
            f"a manifest of {row.folder}",
        )
        for row in rows
        if row.written == row.revision
    ]
    return files, f"{rows[-1].folder}/{rows[-1].name}" if rows else None


@queried
def snapshot_warcs(connection: Connection, after: str) -> FilePage:
    own, noted = snapshots.c, noted_digests.c
    query = sa.select(own.id, own.warc_key, noted.sha256).where(own.id > int(after or 0))
    query = query.outerjoin(noted_digests, noted.key == own.warc_key).order_by(own.id)
    rows = connection.execute(query.limit(PAGE)).all()
    files = [Expected(row.warc_key, f"snapshot {row.id}", row.sha256) for row in rows]
    return files, str(rows[-1].id) if rows else None


async def crawl_files(context: Context, after: str) -> FilePage:
    """One crawl: its WARCs, or the pieces of those not yet sealed, and its indexes and reports."""
    query = sa.select(crawls.c.id, crawls.c.name).where(crawls.c.id > int(after or 0))
    if not (found := await all_rows(context, query.order_by(crawls.c.id).limit(1))):
        return [], None
    ((crawl_id, name),) = found
    folder = crawl_folder(name)
    sizes: dict[str, int | None] = {key: None async for key in context.store.keys(folder)}
    warcs = await all_rows(context, crawl_warcs.select().filter_by(crawl_id=crawl_id))
    pieces = await all_rows(context, crawl_pieces.select().filter_by(crawl_id=crawl_id))
    unsealed = {piece.number for piece in pieces}
    sizes |= {warc_key(name, w.number): w.size for w in warcs if w.number not in unsealed}
    sizes |= dict.fromkeys(piece.key for piece in pieces)
    noted = await all_rows(
        context, noted_digests.select().filter_by(folder=top_folder(f"{folder}/"))
    )
    digests = {row.key: row.sha256 for row in noted}
    files = [
        Expected(key, f"a file of crawl {name}", digests.get(key), sizes.get(key))
        for key in sorted(sizes.keys() | digests.keys())
    ]
    return files, str(crawl_id)


@queried
def dumps(connection: Connection, after: str) -> FilePage:
    key = package_files.c.key
    query = package_files.select().where(key > after).order_by(key)
    rows = connection.execute(query.limit(PAGE)).all()
    files = [Expected(row.key, "a published dump", row.sha256) for row in rows]
    return files, rows[-1].key if rows else None


def top_folder(key: str) -> str:
    """The first two parts of a key."""
    return "/".join(key.split("/")[:2])


def first_use(connection: Connection) -> float | None:
    """When the first thing was made that could have files."""
    times = (sources.c.created_at, link_documents.c.created_at, crawls.c.started_at)
    return min(filter(None, (connection.scalar(sa.func.min(t)) for t in times)), default=None)
