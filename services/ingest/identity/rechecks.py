"""When a held document is looked at again."""

from collections.abc import Sequence
from zlib import crc32

import sqlalchemy as sa
from msgspec.structs import replace
from sqlalchemy import Connection

from accessio.services.ingest.records.model import Record
from accessio.services.ingest.records.record_set import RecordSet, record_sets
from accessio.shared.db.tables.records import records
from accessio.shared.queue.messages.pipeline import CaptureDocument, RecheckDocuments
from accessio.shared.records.drafts import Draft
from accessio.shared.records.statuses import (
    FOLLOWED,
)
from accessio.shared.sources.queries import RunFacts
from accessio.shared.text.w3c_time import DAY

FIRST_RETRY_SECONDS = 15 * 60
RECHECKS_AT_ONCE = 2000


def is_due(record_set: RecordSet, record: Record) -> bool:
    """Whether a run that lists the record looks at its document too."""
    if record.next_check_at is not None and record.next_check_at <= record_set.now:
        return True
    return _interval(record_set, record) == 0


def schedule_recheck(record_set: RecordSet, record: Record) -> None:
    """Sooner after a failure, backing off to the usual rhythm."""
    has_files = record.draft.parts or record.draft.files
    if record.status not in FOLLOWED or record.address_reused or not has_files:
        record.next_check_at = None
        return
    if (wait := _interval(record_set, record)) == 0:
        wait = DAY  # runs look at it anyway; this is for when none lists it
    if record.failures:
        retry = FIRST_RETRY_SECONDS * 2 ** min(record.failures - 1, 12)
        record.next_check_at = record_set.now + min(retry, wait or 30 * DAY)
    elif wait is None:
        record.next_check_at = None
    else:
        # At the source's own time of day, so that its rechecks are judged together.
        step = min(wait, DAY)
        offset = crc32(record_set.source_id.encode()) % step
        record.next_check_at = round((record_set.now + wait - offset) / step) * step + offset


def request_capture(
    record_set: RecordSet,
    run_id: str,
    draft: Draft,
    like: Sequence[Record],
    *,
    library_copies: Sequence[str] = (),
    listed: bool = True,
) -> None:
    record_set.outgoing.append(
        CaptureDocument(
            run_id=run_id,
            source_id=record_set.source_id,
            draft=draft,
            capture=record_set.source.capture,
            known=[known for one in like for known in (one.origin, *one.further) if known],
            library_copies=list(library_copies),
            listed=listed,
        )
    )


def start_rechecks(tx: Connection, batch: Sequence[RecheckDocuments]) -> None:
    with record_sets(tx, (ask.source_id for ask in batch), (ask.run_id for ask in batch)) as opened:
        for ask in batch:
            record_set = opened[ask.source_id]
            recheck_unlisted(record_set, record_set.run(ask.run_id))


def recheck_unlisted(record_set: RecordSet, run: RunFacts) -> bool:
    """Ask for held documents that are due, though the run has not listed them. Were there any?"""
    wanted = records.c.next_check_at <= record_set.now
    if run.rechecks_all:
        wanted = records.c.address_hash.is_not(None) & ~records.c.address_reused
        wanted &= records.c.status.in_(FOLLOWED)
    unseen = (records.c.listed_at < run.sequence, records.c.checked_at < run.sequence)
    due = record_set.find(wanted, *unseen, limit=RECHECKS_AT_ONCE)
    for record in due:
        # Even if its message is parked, this run does not ask again.
        record.checked_at = run.sequence
        schedule_recheck(record_set, record)
        request_capture(record_set, run.id, _at_publisher(record.draft), [record], listed=False)
    return bool(due)


def _at_publisher(draft: Draft) -> Draft:
    """A recheck reads the address itself, whichever way the document first came."""
    if draft.brought is None:
        return draft
    return replace(draft, brought=replace(draft.brought, copy=None, arrival=""))


def catch_up(record_set: RecordSet, record: Record) -> None:
    """An edit of the source left the record's row as it was, but may have set another rhythm."""
    record.source_version = record_set.source_version
    if record.origin and not record.failures:
        _schedule_no_later(record_set, record)


def rewind(tx: Connection, now: float) -> None:
    """After the clock has gone back, rechecks that were planned by it are planned again."""
    ahead = (records.c.checked_at > now) & (records.c.next_check_at > now)
    with record_sets(
        tx, tx.scalars(sa.select(records.c.source_id).where(ahead).distinct())
    ) as opened:
        for record_set in opened.values():
            for record in record_set.find(ahead):
                _schedule_no_later(record_set, record)


def _schedule_no_later(record_set: RecordSet, record: Record) -> None:
    planned = record.next_check_at
    schedule_recheck(record_set, record)
    if planned is not None and record.next_check_at is not None:
        record.next_check_at = min(planned, record.next_check_at)


def _interval(record_set: RecordSet, record: Record) -> float | None:
    """Seconds. 0 is on every run, and None is never."""
    # A row's new date may announce a file that is still to come.
    redated = record.content_date not in (None, record.draft.date)
    age = record_set.now - (record.updated_at if redated else record.created_at)
    # A repository that is harvested says itself what has changed.
    return None if record_set.source.harvest else record_set.source.recheck_interval(age)
