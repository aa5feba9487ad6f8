"""Tells the outlets when a source's access has changed, or an embargo has ended."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.messages import DeliverRecord
from accessio.shared.db.tables.records import records
from accessio.shared.queue import outbox
from accessio.shared.queue.messages.pipeline import AccessChanged, PublicationChanged


def tell_outlets(tx: Connection, batch: Sequence[AccessChanged]) -> None:
    ids = {change.record_id for change in batch if change.record_id}
    whole = {change.source_id for change in batch if not change.record_id}
    published = sa.select(records.c.id).where(records.c.published_version > 0)
    ids.update(tx.scalars(published.where(records.c.source_id.in_(whole))))
    for kind in (PublicationChanged, DeliverRecord):
        outbox.send(tx, (kind(record_id=record_id) for record_id in sorted(ids)))
