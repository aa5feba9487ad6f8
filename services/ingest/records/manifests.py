"""A readable copy of each record and source in the store, from which the database is rebuilt."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.messages import PurgeRecord
from accessio.services.ingest.preservation.tables import takedown_marks
from accessio.shared.context import Context
from accessio.shared.db.database import Row, as_dicts, freeze, where_in
from accessio.shared.db.tables.finding_aids import presences
from accessio.shared.db.tables.preservation import takedowns
from accessio.shared.db.tables.records import history, records, versions
from accessio.shared.errors import BadInput
from accessio.shared.manifests.keys import (
    SOURCES_FOLDER,
    archive_key,
    manifest_key,
    pause_key,
    source_key,
)
from accessio.shared.manifests.sealing import encode
from accessio.shared.queue import outbox
from accessio.shared.queue.messages.pipeline import WriteManifest, WriteSourceManifests
from accessio.shared.records.captures import document_key
from accessio.shared.service import Commit
from accessio.shared.sources.queries import saved_version, source_states
from accessio.shared.sources.source import parse_source, source_document

# The tables whose rows a record's manifest holds, beside the record's own.
PARTS = (versions, history, takedowns, takedown_marks, presences)

_sources_written: WeakKeyDictionary[Context, Sequence[Any]] = WeakKeyDictionary()


async def write_manifests(context: Context, batch: list[WriteManifest]) -> Commit:
    ids = list({message.record_id for message in batch})
    # A record can be rebuilt only with its source.
    if await context.database.read(source_states) != _sources_written.get(context):
        await write_source_manifests(context)
    await context.installation.advance(await context.database.read(manifests_of, ids))

    def commit(tx: Connection) -> None:
        # Now, since a takedown may have come between reading a record and writing its text.
        down = tx.scalars(sa.select(takedowns.c.record_id).where(takedowns.c.record_id.in_(ids)))
        outbox.send(tx, [PurgeRecord(record_id=record_id) for record_id in down])
        context.installation.confirm(tx)

    return commit


async def write_source_manifests(context: Context, _: object = None) -> Commit:
    states = await context.database.read(source_states)
    await context.installation.advance(await source_changes(context, states))
    _sources_written[context] = states

    def commit(tx: Connection) -> None:
        # Another replica may have stored a later pause or resumption, which we have just undone.
        if source_states(tx) != states:
            outbox.send(tx, [WriteSourceManifests()])
        context.installation.confirm(tx)

    return commit


async def source_changes(context: Context, states: Sequence[Row]) -> dict[str, bytes]:
    """The manifests and pause marks that the store lacks. It loses the marks of ended pauses."""
    stored = {key async for key in context.store.keys(SOURCES_FOLDER)}
    due = [
        (row.id, version)
        for row in states
        for version in range(1, row.version + 1)
        if source_key(row.id, version) not in stored
    ]
    objects = await context.database.read(source_manifests, due)
    for row in states:
        for key, is_due in ((pause_key(row.id), row.paused), (archive_key(row.id), row.archived)):
            if is_due and key not in stored:
                objects[key] = b""
            elif not is_due and key in stored:
                await context.store.delete(key)
    return objects


def source_manifests(connection: Connection, wanted: Iterable[tuple[str, int]]) -> dict[str, bytes]:
    """Their secrets are masked: the store may be a bucket that other systems read."""
    manifests = {}
    for source_id, version in wanted:
        if row := saved_version(connection, source_id, version):
            # One that can no longer be read must not hold up the manifests of all records.
            with suppress(BadInput):
                masked = {"definition": source_document(parse_source(row.definition))}
                manifests[source_key(source_id, version)] = encode(
                    {"source": row._asdict() | masked}
                )
    return manifests


def manifests_of(connection: Connection, ids: Sequence[int]) -> dict[str, bytes]:
    """Each record's whole present state, under a key that names its revision."""
    freeze(connection)
    held = where_in(connection, records.select(), records.c.id, ids)
    parts: dict[int, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for table in PARTS:
        query = table.select().order_by(*table.primary_key)
        for entry in as_dicts(where_in(connection, query, table.c.record_id, ids)):
            if entry.get("sha256"):
                entry["file"] = document_key(entry["sha256"])
            parts[entry.pop("record_id")][table.name].append(entry)
    return {
        manifest_key(row["id"], row["revision"]): encode({"record": row, **parts[row["id"]]})
        for row in as_dicts(held)
    }
