"""Deletes a source of which nothing was ever published, with its records and runs."""

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.destinations import register
from accessio.shared.context import Context
from accessio.shared.db.database import lock, where_in
from accessio.shared.db.tables import whole_schema
from accessio.shared.db.tables.links import link_documents
from accessio.shared.db.tables.records import history, holdings, records, run_log
from accessio.shared.db.tables.sources import runs, sources
from accessio.shared.errors import Conflict
from accessio.shared.manifests.keys import SOURCES_FOLDER, manifest_key
from accessio.shared.processes.batching import each_at_once
from accessio.shared.queue import inspection, outbox
from accessio.shared.queue.messages.pipeline import DropFiles, WriteManifest
from accessio.shared.queue.messages.preservation import PurgeLinks
from accessio.shared.records.held_files import files_of_source
from accessio.shared.search import journal
from accessio.shared.sources.saved import load_saved


async def delete_source(context: Context, source_id: str) -> int:
    """Returns how many records went. Their files go too, unless others hold them."""
    await context.installation.check_writable()
    revisions = await context.database.write(_delete_rows, source_id)
    keys = [key async for key in context.store.keys(f"{SOURCES_FOLDER}/{source_id}")]
    keys += [manifest_key(id_, n) for id_, last in revisions.items() for n in range(1, last + 1)]
    await each_at_once(context.store.delete, keys)
    return len(revisions)


def _delete_rows(tx: Connection, source_id: str) -> dict[int, int]:
    lock(tx, [f"source:{source_id}", f"records:{source_id}"])
    load_saved(tx, source_id)
    held = tx.execute(sa.select(records.c.id, records.c.revision).filter_by(source_id=source_id))
    revisions = {row.id: row.revision for row in held}
    _require_deletable(tx, source_id, revisions)
    outbox.send(tx, [DropFiles(sha256s=sorted(files_of_source(tx, source_id)))])
    own_runs = sa.select(runs.c.id).filter_by(source_id=source_id)
    tx.execute(run_log.delete().where(run_log.c.run_id.in_(own_runs)))
    # Linkrobust removes its own, and the library's holdings are not the source's to take along.
    for table in set(whole_schema().sorted_tables) - {link_documents, holdings}:
        if "source_id" in table.c:
            tx.execute(table.delete().where(table.c.source_id == source_id))
        elif "record_id" in table.c:
            where_in(tx, table.delete(), table.c.record_id, revisions)
    tx.execute(sources.delete().filter_by(id=source_id))
    journal.note(tx, revisions)
    outbox.send(tx, (PurgeLinks(record_id=record_id) for record_id in revisions))
    return revisions


def _require_deletable(tx: Connection, source_id: str, revisions: dict[int, int]) -> None:
    lasting = sa.select(history.c.record_id, history.c.action).where(
        history.c.action.in_(("approved", "taken down")),
        history.c.record_id.in_(sa.select(records.c.id).filter_by(source_id=source_id)),
    )
    if found := tx.execute(lasting.limit(1)).first():
        raise Conflict(
            f"{source_id} cannot be deleted, since its record {found.record_id} was once "
            f"{found.action}. Archive it instead."
        )
    for destination in register.find_all(tx):
        if source_id in destination.sources:
            raise Conflict(
                f"The destination {destination.id} takes the records of {source_id}. "
                "Change its sources or remove it first."
            )
    own_runs = tx.scalars(sa.select(runs.c.id).filter_by(source_id=source_id, finished_at=None))
    awaited = {message.record_id for message in inspection.queued(tx, WriteManifest)}
    if own_runs.first() or awaited & revisions.keys():
        raise Conflict(f"Work on {source_id} is under way. Try again when it has ended.")
