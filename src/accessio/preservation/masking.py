"""Masks the passwords and keys that format 1 copied from a source's addresses into its records."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.alerts.tables import alerts, notices
from accessio.services.ingest.messages import DeliverRecord
from accessio.services.ingest.records.model import address_hash
from accessio.services.linkrobust.tables import link_deliveries
from accessio.shared.context import Context
from accessio.shared.db.tables import short_hash
from accessio.shared.db.tables.links import link_documents
from accessio.shared.db.tables.records import history, records, run_log, staged_changes, versions
from accessio.shared.db.tables.sources import source_versions
from accessio.shared.errors import NotFound
from accessio.shared.manifests import keys, sealing
from accessio.shared.processes.batching import each_at_once
from accessio.shared.queue import inspection, outbox
from accessio.shared.queue.messages.pipeline import PublicationChanged
from accessio.shared.records.drafts import Draft
from accessio.shared.sources.address_secrets import MASK, masked, secrets_in

_COPIES = {
    versions: ("url", "mods", "flags", "files"),
    history: ("note", "undo"),
    run_log: ("url", "reason"),
    staged_changes: ("sighting",),
    link_documents: ("identifier",),
    link_deliveries: ("body",),
    notices: ("data",),
    alerts: ("detail",),
}
_WITH_DRAFTS = ("DraftsMade", "CaptureDocument", "DocumentCaptured", "RefillDraft")


async def mask_stored_secrets(context: Context) -> None:
    secrets = await context.database.read(_secrets_by_source)
    if not (values := set().union(*secrets.values())):
        return
    store = context.store
    ids = await context.database.write(_mask_rows, secrets, values)

    async def mask_manifest(key: str) -> None:
        with suppress(NotFound):
            manifest = sealing.decode(await store.get(key), key) or {}
            if (clean := masked(manifest, values)) != manifest:
                if "record" in clean:
                    clean["record"] |= _hashes(clean["record"])
                del clean["checksum"]
                with store.spool() as path:
                    path.write_bytes(sealing.encode(clean))
                    await store.replace_file(key, path)

    suspects = [
        key
        async for key in store.keys(keys.FOLDER)
        if (keys.record_named(key) or [0])[0] in ids
        or (keys.source_named(key) or [""])[0] in secrets
    ]
    await each_at_once(mask_manifest, suspects)


def _secrets_by_source(connection: Connection) -> dict[str, set[str]]:
    found = defaultdict(set)
    for saved in connection.execute(source_versions.select()):
        for _, value in secrets_in(saved.definition):
            if value != MASK:
                found[saved.source_id].add(value)
    return found


def _mask_rows(tx: Connection, source_ids: Collection[str], values: set[str]) -> set[int]:
    """Returns the ids of these sources' records."""
    columns = records.c["id", "source_id", "key", "key_hash", "draft", "origin", "edits"]
    theirs = sa.select(*columns).where(records.c.source_id.in_(list(source_ids)))
    held = [row._asdict() for row in tx.execute(theirs.order_by(records.c.id))]
    for row in held:
        if (clean := masked(row, values)) != row:
            clean |= _hashes(clean)
            # A new key made a new record of each publication. The latest follows it from now on.
            twins = records.update().filter_by(
                source_id=row["source_id"], key_hash=clean["key_hash"]
            )
            tx.execute(twins.values(key_hash=None))
            tx.execute(records.update().filter_by(id=row["id"]).values(clean))
            outbox.send(
                tx, (kind(record_id=row["id"]) for kind in (PublicationChanged, DeliverRecord))
            )
    for table, names in _COPIES.items():
        _mask_table(tx, table, names, values)
    inspection.rewrite(tx, _WITH_DRAFTS, lambda fields: masked(fields, values))
    return {row["id"] for row in held}


def _mask_table(tx: Connection, table: sa.Table, names: tuple[str, ...], values: set[str]) -> None:
    query = sa.select(*table.primary_key, *table.c[names]).execution_options(yield_per=1000)
    rows = (row._asdict() for row in tx.execute(query))
    for clean in [clean for row in rows if (clean := masked(row, values)) != row]:
        which = {column.name: clean.pop(column.name) for column in table.primary_key}
        tx.execute(table.update().filter_by(**which).values(clean))


def _hashes(record: dict[str, Any]) -> dict[str, str | None]:
    return {
        "key_hash": record["key_hash"] and short_hash(record["key"]),
        "address_hash": address_hash(msgspec.convert(record["draft"], Draft)),
    }
