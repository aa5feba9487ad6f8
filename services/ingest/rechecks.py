"""When a held document is looked at again."""

from zlib import crc32

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.ledger import Ledger, ledgers
from accessio.services.ingest.model import Record
from accessio.shared.tables.records import records

FIRST_RETRY_SECONDS = 15 * 60
DAY = 24 * 3600


def is_due(ledger: Ledger, record: Record) -> bool:
    """Whether a run that lists the record looks at its document too."""
    if record.next_check_at is not None and record.next_check_at <= ledger.now:
        return True
    return _interval(ledger, record) == 0


def schedule_recheck(ledger: Ledger, record: Record) -> None:
    """Sooner after a failure, backing off to the usual rhythm."""
    unwanted = record.status in ("rejected", "withdrawn")
    if unwanted or record.address_reused or not record.draft.parts:
        record.next_check_at = None
        return
    if (wait := _interval(ledger, record)) == 0:
        wait = DAY  # runs look at it anyway; this is for when none lists it
    if record.failures:
        retry = FIRST_RETRY_SECONDS * 2 ** min(record.failures - 1, 12)
        record.next_check_at = ledger.now + min(retry, wait or 30 * DAY)
    elif wait is None:
        record.next_check_at = None
    else:
        # At the source's own time of day, so that its rechecks are judged together.
        step = min(wait, DAY)
        offset = crc32(ledger.source_id.encode()) % step
        record.next_check_at = round((ledger.now + wait - offset) / step) * step + offset


def catch_up(ledger: Ledger, record: Record) -> None:
    """An edit of the source left the record's row as it was, but may have set another rhythm."""
    record.source_version = ledger.source_version
    ledger.touch(record)
    if record.origin and not record.failures:
        _schedule_no_later(ledger, record)


def rewind(tx: Connection, now: float) -> None:
    """After the clock has gone back, rechecks that were planned by it are planned again."""
    ahead = (records.c.checked_at > now) & (records.c.next_check_at > now)
    with ledgers(tx, tx.scalars(sa.select(records.c.source_id).where(ahead).distinct())) as opened:
        for ledger in opened.values():
            for record in ledger.find(ahead):
                _schedule_no_later(ledger, record)
                ledger.touch(record)


def _schedule_no_later(ledger: Ledger, record: Record) -> None:
    planned = record.next_check_at
    schedule_recheck(ledger, record)
    if planned is not None and record.next_check_at is not None:
        record.next_check_at = min(planned, record.next_check_at)


def _interval(ledger: Ledger, record: Record) -> float | None:
    """Seconds. 0 is on every run, and None is never."""
    # A row's new date may announce a file that is still to come.
    redated = record.content_date not in (None, record.draft.date)
    age = ledger.now - (record.updated_at if redated else record.created_at)
    # A repository that is harvested says itself what has changed.
    return None if ledger.source.harvest else ledger.source.recheck_interval(age)
