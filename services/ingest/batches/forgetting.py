"""Batches hold pieces of descriptions, which must not outlast a takedown or their use."""

import time

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.batches.orders import BatchStatus
from accessio.services.ingest.batches.tables import batch_records, batches
from accessio.shared.text.w3c_time import DAY

KEPT_DAYS = 90

_b, _i = batches.c, batch_records.c


def forget_record(tx: Connection, record_id: int) -> None:
    ours = _i.record_id == record_id
    tx.execute(batch_records.update().where(ours).values(fields=None, message=None, acts=None))
    ended = _b.id.in_(sa.select(_i.batch_id).where(ours)), _b.finished_at.is_not(None)
    tx.execute(batches.update().where(*ended).values(changes=[], note="", chosen=""))


def prune_batches(tx: Connection) -> None:
    being_undone = sa.select(_b.undoes).where(_b.status == BatchStatus.RUNNING, _b.undoes > 0)
    old = _b.finished_at < time.time() - KEPT_DAYS * DAY, _b.id.not_in(being_undone.correlate(None))
    tx.execute(batch_records.delete().where(_i.batch_id.in_(sa.select(_b.id).where(*old))))
    tx.execute(batches.delete().where(*old))
