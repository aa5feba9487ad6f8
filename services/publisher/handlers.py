"""The publisher's handlers and periodic tasks."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.publisher import dumps, formats, journal, reading
from accessio.services.publisher.addresses import EVERYTHING, lasting
from accessio.services.publisher.messages import Republish
from accessio.services.publisher.tables import publications
from accessio.shared.context import Context
from accessio.shared.db.database import in_chunks
from accessio.shared.queue import inspection, outbox
from accessio.shared.queue.messages.pipeline import AccessChanged, PublicationChanged
from accessio.shared.queue.messages.preservation import PurgeDumps
from accessio.shared.service import Commit

RECORDS_AT_ONCE = 1000


async def publish_changes(context: Context, batch: list[PublicationChanged]) -> Commit:
    ids, addresses = [changed.record_id for changed in batch], lasting(context.settings)
    once_public = [changed.record_id for changed in batch if changed.was_public]
    return lambda tx: journal.publish(tx, ids, addresses, once_public)


async def purge_dumps(context: Context, batch: list[PurgeDumps]) -> None:
    ids = [purge.record_id for purge in batch]
    await context.database.write(journal.publish, ids, lasting(context.settings))
    await dumps.remove_retracted(context)


async def republish(context: Context, batch: list[Republish]) -> Commit:
    record_id, addresses = publications.c.record_id, lasting(context.settings)
    query = sa.select(record_id).where(record_id > batch[0].after).order_by(record_id)

    def commit(tx: Connection) -> None:
        if ids := tx.scalars(query.limit(RECORDS_AT_ONCE)).all():
            journal.publish(tx, ids, addresses)
            outbox.send(tx, [Republish(after=ids[-1])])

    return commit


async def follow_imprint(context: Context) -> None:
    """Published MODS names this installation, so a new address or name changes every record."""
    addresses = lasting(context.settings)
    imprint = formats.imprint(addresses) if addresses else None

    def take(tx: Connection) -> None:
        if journal.take_imprint(tx, imprint):
            outbox.send(tx, [Republish()])

    clock = await context.database.read(journal.read_scope, EVERYTHING)
    if (clock.imprint if clock else None) != imprint:
        await context.database.write(take)


async def end_embargoes(context: Context) -> None:
    if due := await context.database.read(reading.out_of_embargo):
        changes = [AccessChanged(source_id=row.source_id, record_id=row.record_id) for row in due]
        await context.database.write(outbox.send, changes)


async def catch_up(context: Context) -> None:
    """Before a list or dump is read, log what was closed a moment ago.

    Merely leaving it out would lose it for good to a harvester, if it opened again unlogged.
    """

    def unlogged(connection: Connection) -> Sequence[int]:
        kinds = (PublicationChanged, AccessChanged)
        is_behind = any(inspection.has_live(connection, kind) for kind in kinds)
        return reading.overexposed(connection) if is_behind else ()

    for ids in in_chunks(await context.database.read(unlogged), RECORDS_AT_ONCE):
        await context.database.write(journal.publish, ids, lasting(context.settings))
