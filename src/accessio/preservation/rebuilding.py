"""Brings the database up to the store's manifests: from nothing, or from an older backup."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import sqlalchemy as sa
from msgspec import Struct
from sqlalchemy import Connection

from accessio.preservation import copying
from accessio.preservation.completing import TABLE_MANIFESTS
from accessio.preservation.recovery import recovering, require_same_installation, take_identity
from accessio.services.harvester.repositories.scheduled import reclaim
from accessio.services.harvester.runs.schedules import next_due
from accessio.services.harvester.sources.saving import access_columns, find_saved
from accessio.services.ingest.records.reinstating import close_incomplete, reinstate, renumber
from accessio.services.linkrobust.documents import changes as link_changes
from accessio.services.linkrobust.preservation.recovery import recover_snapshots
from accessio.shared.context import Context
from accessio.shared.db.database import in_chunks
from accessio.shared.db.numbering import skip_numbers
from accessio.shared.db.tables import whole_schema
from accessio.shared.db.tables.crawls import crawls
from accessio.shared.db.tables.dumps import package_files
from accessio.shared.db.tables.records import records
from accessio.shared.db.tables.sources import source_versions, sources
from accessio.shared.db.upsert import upsert
from accessio.shared.errors import BadInput, Conflict, NotFound
from accessio.shared.installation.position import read_state, set_state
from accessio.shared.installation.refusals import INTERRUPTED, OLDER_STORE, Interruption
from accessio.shared.manifests import keys as manifest_keys
from accessio.shared.manifests import sealing
from accessio.shared.manifests.sealing import Manifest
from accessio.shared.manifests.tables import TableManifests, superseded_keys
from accessio.shared.processes.batching import each_at_once
from accessio.shared.queue import outbox
from accessio.shared.queue.messages.pipeline import AccessChanged
from accessio.shared.records.access import Access
from accessio.shared.records.statuses import RecordStatus
from accessio.shared.search import journal
from accessio.shared.sources import queries
from accessio.shared.sources.address_secrets import unmasked
from accessio.shared.sources.saved import all_saved, load_saved
from accessio.shared.sources.source import keep_secrets, parse_source, source_document
from accessio.shared.storage.crawl_keys import crawl_named

RECORDS_AT_ONCE = 500
_DUMP = re.compile(r"dumps/\d+-\d+-[0-9a-f]{8}\.zip")
_STAND_IN = "Accessio, for a source whose manifest is lost"
_CLOSED = {"access": Access.STAFF.value}


class Rebuilt(Struct):
    records: int = 0
    sources: int = 0
    damaged: list[str] = []  # manifests, each replaced by the one before it if there is one
    incomplete_sources: dict[str, str] = {}  # and what each lacks
    closed: list[int] = []  # records whose latest manifest is damaged
    renumbered: dict[int, int] = {}  # records that had taken another publication's number
    unlisted_crawls: list[str] = []  # that have files in the store, and no manifest
    is_store_lost: bool = False  # so that a restore has nothing later than its backup


async def rebuild(context: Context, advance: Callable[[int], object]) -> Rebuilt:
    """Safe to repeat, and to run again after an interruption."""
    async with recovering(context):
        state = await context.database.read(read_state)
        if state.interruption == Interruption.RESTORE:
            raise Conflict(INTERRUPTED[Interruption.RESTORE])
        await require_same_installation(context, context)
        if not state.interruption:
            if await context.installation.refusal() == OLDER_STORE:
                raise Conflict(OLDER_STORE)
            is_empty = await context.database.read(copying.is_unused)
            begun = Interruption.REBUILD if is_empty else Interruption.CATCH_UP
            await context.database.write(lambda tx: set_state(tx, interruption=begun))
        return await catch_up(context, advance)


async def catch_up(context: Context, advance: Callable[[int], object]) -> Rebuilt:
    database, done = context.database, Rebuilt()
    await take_identity(context)
    latest: dict[int, int] = {}
    other_keys = set()
    async for key in context.store.keys(manifest_keys.FOLDER):
        if named := manifest_keys.record_named(key):
            latest[named[0]] = max(named[1], latest.get(named[0], 0))
        else:
            other_keys.add(key)
    # First, so that no new record takes the number of one that is still to come, or is damaged.
    await database.write(skip_numbers, records, max(latest, default=0))

    async def read(key: str) -> Manifest | None:
        with suppress(NotFound):
            if manifest := sealing.decode(await context.store.get(key), key):
                return manifest
            done.damaged.append(key)
        return None

    async def newest(held: dict[int, int], record_id: int) -> Manifest | None:
        for revision in range(latest[record_id], held.get(record_id, 0), -1):
            if manifest := await read(manifest_keys.manifest_key(record_id, revision)):
                return manifest
        return None

    found = await each_at_once(read, sorted(filter(manifest_keys.source_named, other_keys)))
    saved = sorted((each["source"] for each in found if each), key=lambda row: row["version"])
    done.sources = await database.write(_reinstate_sources, saved, other_keys)
    versions = dict(sorted(filter(None, map(manifest_keys.source_named, other_keys))))
    await database.write(_stand_in_for, versions)
    await database.write(_keep_pauses, other_keys)
    for ids in in_chunks(sorted(latest), RECORDS_AT_ONCE):
        done.renumbered |= await _free_numbers(context, ids, latest)
        found = await each_at_once(partial(newest, await database.read(_revisions, ids)), ids)
        if newer := [manifest for manifest in found if manifest]:
            await database.write(_reinstate_records, newer)
            done.records += len(newer)
        held = await database.read(_revisions, ids)
        if behind := {id_: latest[id_] for id_ in held if held[id_] < latest[id_]}:
            await database.write(close_incomplete, behind)
            done.closed += sorted(behind)
        advance(len(ids))
    for kind in TABLE_MANIFESTS:
        done.damaged += await _reinstate_tables(context, kind, other_keys)
    await database.write(_go_on)
    done.damaged += await recover_snapshots(context)
    await _drop_unknown_dumps(context)
    done.unlisted_crawls = await _unlisted_crawls(context)
    done.incomplete_sources = await database.read(_incomplete_sources)
    return done


async def _free_numbers(
    context: Context, ids: Sequence[int], latest: dict[int, int]
) -> dict[int, int]:
    """Format 1 let an older database give the store's numbers to other publications."""
    query = sa.select(records.c.id, records.c.created_at).where(records.c.id.in_(ids))
    held = await context.database.read(lambda connection: connection.execute(query).all())

    async def is_usurper(row: sa.Row[Any]) -> bool:
        for revision in range(1, latest[row.id] + 1):
            key = manifest_keys.manifest_key(row.id, revision)
            with suppress(NotFound):
                if first := sealing.decode(await context.store.get(key), key):
                    return bool(first["record"]["created_at"] != row.created_at)
        return False

    moved = {}
    for row, is_other in zip(held, await each_at_once(is_usurper, held), strict=True):
        if is_other:
            await _drop_manifests_of(context, row, latest[row.id])
            moved[row.id] = await context.database.write(_renumber, row.id)
    return moved


def _renumber(tx: Connection, record_id: int) -> int:
    link_changes.follow_record(tx, record_id, new_id := renumber(tx, record_id))
    return new_id


async def _drop_manifests_of(context: Context, usurper: sa.Row[Any], last: int) -> None:
    for key in (manifest_keys.manifest_key(usurper.id, n) for n in range(1, last + 1)):
        with suppress(NotFound):
            manifest = sealing.decode(await context.store.get(key), key)
            if manifest and manifest["record"]["created_at"] == usurper.created_at:
                await context.store.delete(key)


async def _reinstate_tables(context: Context, kind: TableManifests, keys: set[str]) -> list[str]:
    """Returns the keys of those that are damaged."""
    database, damaged = context.database, []
    held = await database.read(kind.revisions)
    stored = sorted(filter(None, map(manifest_keys.tables_named, keys)))
    latest = {name: revision for folder, name, revision in stored if folder == kind.folder}
    for name, revision in latest.items():
        if revision <= held.get(name, 0):
            continue
        async with context.store.local(
            key := manifest_keys.tables_key(kind.folder, name, revision)
        ) as path:
            if sealing.is_whole_gzip(path):
                await database.write(kind.reinstate, name, revision, path)
            else:
                damaged.append(key)
                await database.write(kind.supersede, name, revision)
    await each_at_once(context.store.delete, await database.read(superseded_keys, keys))
    return damaged


def _go_on(tx: Connection) -> None:
    """From above all numbers and sequences that have come back, and with unfinished work."""
    for table in whole_schema().sorted_tables:
        skip_numbers(tx, table, 0)
    own = records.c.source_id == sources.c.id
    for column in (records.c.listed_at, records.c.checked_at):
        highest = sa.select(sa.func.max(column)).where(own).scalar_subquery()
        tx.execute(
            sources.update().where(sources.c.last_sequence < highest).values(last_sequence=highest)
        )
    link_changes.resume(tx)


async def _unlisted_crawls(context: Context) -> list[str]:
    names = {name async for key in context.store.keys("crawls") if (name := crawl_named(key))}
    known = await context.database.read(lambda db: set(db.scalars(sa.select(crawls.c.name))))
    return sorted(names - known)


async def _drop_unknown_dumps(context: Context) -> None:
    """No takedown would ever reach them."""
    stored = {key async for key in context.store.keys("dumps") if _DUMP.fullmatch(key)}
    known = await context.database.read(lambda db: set(db.scalars(sa.select(package_files.c.key))))
    await each_at_once(context.store.delete, sorted(stored - known))


def _revisions(connection: Connection, ids: Sequence[int]) -> dict[int, int]:
    query = sa.select(records.c.id, records.c.revision).where(records.c.id.in_(ids))
    return {row.id: row.revision for row in connection.execute(query)}


def _reinstate_sources(tx: Connection, saved: Sequence[dict[str, Any]], keys: set[str]) -> int:
    changed = set()
    for row in saved:
        before = find_saved(tx, row["source_id"])
        if before and before.version >= row["version"]:
            continue
        source = parse_source(row["definition"])
        with suppress(BadInput):
            source = keep_secrets(source, before.source if before else None)
        definition = source_document(source, secrets=True)
        tx.execute(source_versions.insert().values(row | {"definition": definition}))
        state = {
            "version": row["version"],
            "paused": manifest_keys.pause_key(source.id) in keys,
            "next_due_at": next_due(source, time.time()),
            **access_columns(source),
        }
        if before and access_columns(before.source) != access_columns(source):
            outbox.send(tx, [AccessChanged(source_id=source.id)])
            journal.note(tx, sources=[source.id])
        state |= {"id": source.id, "created_at": row["created_at"]}
        upsert(tx, sources, ["id"], [state], kept=["created_at"])
        changed.add(source.id)
    return len(changed)


def _keep_pauses(tx: Connection, keys: set[str]) -> None:
    """A pause makes no new version of its source. One that either side knows of stands."""
    for source in queries.source_states(tx):
        if manifest_keys.pause_key(source.id) in keys:
            tx.execute(sources.update().filter_by(id=source.id).values(paused=True))
        if manifest_keys.archive_key(source.id) in keys:
            tx.execute(sources.update().filter_by(id=source.id).values(paused=True, archived=True))


def _reinstate_records(tx: Connection, found: Sequence[Manifest]) -> None:
    rows = [each["record"] for each in found]
    _stand_in_for(tx, dict(sorted((row["source_id"], row["source_version"]) for row in rows)))
    reinstate(tx, found)
    _reclaim_harvested(tx, rows)


def _stand_in_for(tx: Connection, wanted: dict[str, int]) -> None:
    """A lost version may have restricted access, so its source is closed until it is saved."""
    stand_ins = []
    for source_id, version in wanted.items():
        before = find_saved(tx, source_id)
        if before is None or before.version < version:
            known = source_document(before.source) if before else {"id": source_id}
            row = {"source_id": source_id, "version": version, "created_at": time.time()}
            stand_ins.append(row | {"definition": known | _CLOSED, "actor": _STAND_IN})
    _reinstate_sources(tx, stand_ins, {manifest_keys.pause_key(name) for name in wanted})


def _reclaim_harvested(tx: Connection, rows: Sequence[dict[str, Any]]) -> None:
    keys: dict[tuple[str, int], dict[str, bool]] = defaultdict(dict)
    for row in rows:
        if row["key_hash"]:
            keys[row["source_id"], row["source_version"]][row["key"]] = (
                row["status"] != RecordStatus.WITHDRAWN
            )
    for (source_id, version), own in keys.items():
        # As the source was then: what it scraped before it became a harvest has no origin.
        query = sa.select(source_versions.c.definition).filter_by(source_id=source_id)
        if "harvest" in (tx.scalar(query.filter_by(version=version)) or ()):
            masks = load_saved(tx, source_id).source.masks
            reclaim(tx, source_id, {unmasked(key, masks): live for key, live in own.items()})


def _incomplete_sources(connection: Connection) -> dict[str, str]:
    lacking = {}
    stand_ins = sa.select(*source_versions.c["source_id", "version"]).filter_by(actor=_STAND_IN)
    lost = {tuple(row) for row in connection.execute(stand_ins)}
    for source, version in all_saved(connection):
        if (source.id, version) in lost:
            lacking[source.id] = (
                "its latest definition is lost, so it is paused and its records are closed; "
                "add its source file again, and resume it"
            )
        elif faults := source.faults():
            lacking[source.id] = "; ".join(faults)
    return lacking
