"""Batches as staff see them."""

from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.batches.orders import Action, BatchStatus, Change, Outcome, in_words
from accessio.services.ingest.batches.tables import batch_records, batches
from accessio.shared.db.database import Row
from accessio.shared.db.paging import page_by_id
from accessio.shared.db.tables.records import records, versions, with_version
from accessio.shared.errors import NotFound

_i = batch_records.c


def load_batch(connection: Connection, batch_id: int) -> Row:
    if batch := connection.execute(batches.select().filter_by(id=batch_id)).first():
        return batch
    raise NotFound(f"There is no batch {batch_id}")


def show_batch(connection: Connection, batch_id: int) -> dict[str, Any]:
    return _view(load_batch(connection, batch_id))


def find_batches(connection: Connection, after: int | None, limit: int) -> dict[str, Any]:
    return page_by_id(connection, batches.select(), after, limit, view=_view)


def running_batches(connection: Connection) -> list[int]:
    running = sa.select(batches.c.id).filter_by(status=BatchStatus.RUNNING)
    return list(connection.scalars(running.order_by(batches.c.id)))


def find_batch_records(
    connection: Connection,
    batch_id: int,
    outcome: Outcome | None,
    remarked: bool,
    after: int | None,
    limit: int,
) -> dict[str, Any]:
    """`remarked` keeps those with a message: all that were refused, and a few others."""
    load_batch(connection, batch_id)
    title = sa.select(versions.c.title).select_from(with_version())
    title = title.where(records.c.id == _i.record_id)
    query = sa.select(
        _i.record_id.label("id"), title.scalar_subquery().label("title"), _i.outcome, _i.message
    ).where(_i.batch_id == batch_id)
    if outcome:
        query = query.where(_i.outcome == outcome)
    if remarked:
        query = query.where(_i.message.is_not(None))
    return page_by_id(connection, query, after, limit, newest_first=False)


def _view(batch: Row) -> dict[str, Any]:
    shown = batch._asdict()
    changes = msgspec.convert(shown.pop("changes"), list[Change])
    for name in ("position", "by_filter", "approve"):
        del shown[name]
    is_open = not batch.finished_at or batch.changed > batch.undone
    return shown | {
        "summary": in_words(batch.action, changes, batch.approve),
        "can_undo": is_open and batch.action != Action.UNDO,
    }
