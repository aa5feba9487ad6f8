"""What the store should hold, in sections that are read a page at a time."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared import outbox
from accessio.shared.captures import document_key
from accessio.shared.crawl_keys import crawl_folder, warc_key
from accessio.shared.manifests import keys as manifest_keys
from accessio.shared.messages.pipeline import WriteManifest, WriteSourceManifests
from accessio.shared.service import Context
from accessio.shared.tables.crawls import crawl_pieces, crawl_warcs, crawls
from accessio.shared.tables.installation import manifest_revisions
from accessio.shared.tables.links import link_documents, snapshots
from accessio.shared.tables.messages import messages
from accessio.shared.tables.preservation import noted_digests
from accessio.shared.tables.publications import package_files
from accessio.shared.tables.records import records, versions
from accessio.shared.tables.sources import sources

PAGE = 500


class Expected(NamedTuple):
    key: str
    subject: str  # what it is, for people
    sha256: str | None = None
    size: int | None = None
    phrase: bytes = b""  # that tells it from another record's manifest under the same key


# The files after a cursor, and the next cursor: None at the section's end.
Page = tuple[list[Expected], str | None]
Section = Callable[[Context, str], Awaitable[Page]]


def _queried(page: Callable[[Connection, str], Page]) -> Section:
    return lambda context, after: context.database.read(page, after)


async def _all(context: Context, query: sa.Executable) -> list[Any]:
    return await context.database.read(lambda connection: list(connection.execute(query)))


@_queried
def _documents(connection: Connection, after: str) -> Page:
    sha256 = versions.c.sha256
    query = sa.select(sha256, sa.func.min(versions.c.record_id)).where(sha256 > after)
    rows = connection.execute(query.group_by(sha256).order_by(sha256).limit(PAGE)).all()
    files = [Expected(document_key(sha), f"a file of record {owner}", sha) for sha, owner in rows]
    return files, rows[-1][0] if rows else None


@_queried
def _uploads(connection: Connection, after: str) -> Page:
    own = link_documents.c
    query = sa.select(own.sha256, own.id).where(own.id > int(after or 0), own.kind != "record")
    query = query.where(own.sha256.is_not(None)).order_by(own.id)
    rows = connection.execute(query.limit(PAGE)).all()
    files = [Expected(document_key(sha), f"link document {owner}", sha) for sha, owner in rows]
    return files, str(rows[-1].id) if rows else None


async def _record_manifests(context: Context, after: str) -> Page:
    """One folder: the latest manifest of each record, and whichever earlier ones are there."""
    first = sa.select(sa.func.min(records.c.id)).where(records.c.id >= int(after or 0))
    ((start,),) = await _all(context, first)
    if start is None:
        return [], None
    end = start - start % manifest_keys.RECORDS_IN_A_FOLDER + manifest_keys.RECORDS_IN_A_FOLDER
    held = sa.select(*records.c["id", "revision", "created_at"])
    rows = await _all(context, held.where(records.c.id.between(start, end - 1)))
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
    live = (messages.c.kind == WriteManifest.__name__) & messages.c.due_at.is_not(None)
    bodies = connection.scalars(sa.select(messages.c.body).where(live))
    return {msgspec.msgpack.decode(body, type=WriteManifest).record_id for body in bodies}


async def _source_manifests(context: Context, _: str) -> Page:
    latest = await _all(context, sa.select(sources.c.id, sources.c.version))
    kinds = [WriteSourceManifests.__name__]
    is_awaited = await context.database.read(outbox.kinds_with, kinds, sa.true())
    stored = {
        key: named[0]
        async for key in context.store.keys(manifest_keys.SOURCES_FOLDER)
        if (named := manifest_keys.source_named(key))
    }
    if not is_awaited:
        stored |= {manifest_keys.source_key(*row): row.id for row in latest}
    return [Expected(key, f"a manifest of source {name}") for key, name in stored.items()], None


@_queried
def _table_manifests(connection: Connection, after: str) -> Page:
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


@_queried
def _snapshots(connection: Connection, after: str) -> Page:
    own, noted = snapshots.c, noted_digests.c
    query = sa.select(own.id, own.warc_key, noted.sha256).where(own.id > int(after or 0))
    query = query.outerjoin(noted_digests, noted.key == own.warc_key).order_by(own.id)
    rows = connection.execute(query.limit(PAGE)).all()
    files = [Expected(row.warc_key, f"snapshot {row.id}", row.sha256) for row in rows]
    return files, str(rows[-1].id) if rows else None


async def _crawls(context: Context, after: str) -> Page:
    """One crawl: its WARCs, or the pieces of those not yet sealed, and its indexes and reports."""
    query = sa.select(crawls.c.id, crawls.c.name).where(crawls.c.id > int(after or 0))
    if not (found := await _all(context, query.order_by(crawls.c.id).limit(1))):
        return [], None
    ((crawl_id, name),) = found
    folder = crawl_folder(name)
    sizes: dict[str, int | None] = {key: None async for key in context.store.keys(folder)}
    warcs = await _all(context, crawl_warcs.select().filter_by(crawl_id=crawl_id))
    pieces = await _all(context, crawl_pieces.select().filter_by(crawl_id=crawl_id))
    unsealed = {piece.number for piece in pieces}
    sizes |= {warc_key(name, w.number): w.size for w in warcs if w.number not in unsealed}
    sizes |= dict.fromkeys(piece.key for piece in pieces)
    noted = await _all(context, noted_digests.select().filter_by(folder=top_folder(f"{folder}/")))
    digests = {row.key: row.sha256 for row in noted}
    files = [
        Expected(key, f"a file of crawl {name}", digests.get(key), sizes.get(key))
        for key in sorted(sizes.keys() | digests.keys())
    ]
    return files, str(crawl_id)


@_queried
def _dumps(connection: Connection, after: str) -> Page:
    key = package_files.c.key
    query = package_files.select().where(key > after).order_by(key)
    rows = connection.execute(query.limit(PAGE)).all()
    files = [Expected(row.key, "a published dump", row.sha256) for row in rows]
    return files, rows[-1].key if rows else None


def top_folder(key: str) -> str:
    """The first two parts of a key."""
    return "/".join(key.split("/")[:2])


SECTIONS: tuple[Section, ...] = (
    _documents,
    _uploads,
    _record_manifests,
    _source_manifests,
    _snapshots,
    _crawls,
    _dumps,
    _table_manifests,
)
