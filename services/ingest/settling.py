"""The end of a run, when moves, absences and revisions can be judged as a whole."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from msgspec.structs import replace
from sqlalchemy import Connection

from accessio.services.ingest import holds
from accessio.services.ingest.arrivals import Arrivals
from accessio.services.ingest.ledger import Ledger, ledgers
from accessio.services.ingest.model import address, address_hash, title_hash
from accessio.services.ingest.rechecks import catch_up, schedule_recheck
from accessio.services.ingest.revisions import Verdict, is_bulk, judge
from accessio.services.ingest.run_views import count_outcomes
from accessio.services.ingest.sightings import keep, request_capture, revise
from accessio.services.ingest.staging import Staged, take_staged
from accessio.shared import outbox
from accessio.shared.messages import RunDrained
from accessio.shared.messages.pipeline import RunSettled
from accessio.shared.tables import short_hash
from accessio.shared.tables.messages import messages
from accessio.shared.tables.records import records, staged_changes
from accessio.shared.tables.sources import runs

RECHECKS_AT_ONCE = 2000
# The other runs had their rows pushed to them, and recheck nothing else.
_VISITING = ("schedule", "manual", "recheck")
_r = records.c

Run = sa.Row[Any]


def settle_runs(tx: Connection, batch: Sequence[RunDrained]) -> None:
    """Each step may send more work. A run is over when it drains and no step has any."""
    ids = sorted({drained.run_id for drained in batch})
    ended = tx.execute(runs.select().where(runs.c.id.in_(ids)).order_by(runs.c.sequence)).all()
    of_these = sa.select(messages.c.run_id).where(messages.c.run_id.in_(ids))
    parked = Counter(tx.scalars(of_these.where(messages.c.due_at.is_(None))))
    with ledgers(tx, (run.source_id for run in ended)) as opened:
        staged = set(tx.scalars(sa.select(staged_changes.c.run_id).where(_staged_in(ids))))
        for run in ended:
            if run.id in staged or run.complete or run.trigger in _VISITING:
                _settle(opened[run.source_id], run, whole=run.complete and run.id not in parked)
        for ledger in opened.values():
            holds.lift_if_empty(ledger)
    busy = set(tx.scalars(of_these.where(messages.c.due_at.is_not(None)).distinct()))
    over = [run.id for run in ended if run.id not in busy]
    counts = count_outcomes(tx, over)
    for run_id in parked.keys() & over:
        counts[run_id].update(failed=parked[run_id], parked=parked[run_id])
    outbox.send(tx, (RunSettled(run_id=run_id, counts=dict(counts[run_id])) for run_id in over))


def _settle(ledger: Ledger, run: Run, whole: bool) -> None:
    ours = staged_changes.c.run_id == run.id
    _decide_moves(ledger, take_staged(ledger, ours, staged_changes.c.kind == "move"), whole)
    ledger.save()
    if run.trigger in _VISITING and _recheck_unlisted(ledger, run):
        return
    _decide_revisions(ledger, run, take_staged(ledger, _staged_in([run.id])), whole)
    if whole and run.finished_at is None:
        holds.notice_absences(ledger, run.id)
        unlisted = _r.listed_at < ledger.sequence(run.id)
        for record in ledger.find(unlisted, _r.source_version != ledger.source_version):
            catch_up(ledger, record)
    ledger.save()


def _staged_in(run_ids: Sequence[str]) -> sa.ColumnElement[bool]:
    return staged_changes.c.run_id.in_(run_ids) & (staged_changes.c.kind != "on_hold")


def _decide_moves(ledger: Ledger, moves: Sequence[Staged], whole: bool) -> None:
    """A document has moved only if a complete walk shows its old address to be gone."""
    keys = {short_hash(move.seen.draft.key) for move in moves}
    taken = {record.key for record in ledger.find_by(_r.key_hash, keys)}
    arrivals = Arrivals(ledger, [move.seen for move in moves])
    for record, seen, _ in moves:
        draft, began = seen.draft, ledger.sequence(seen.run_id)
        unlisted = record.listed_at < began and record.key_hash is not None
        if draft.key in taken:
            ledger.log(seen.run_id, "unchanged", "Another run has taken it in meanwhile.", draft)
        elif unlisted and seen.outcome.result == "failed":
            # A flagged record now would be a duplicate once the document can be had.
            reason = f"{seen.outcome.problem} Record {record.id} may have moved here."
            ledger.log(seen.run_id, "failed", reason, draft)
        elif unlisted and whole:
            _move(ledger, Staged(record, seen, "move"))
        elif unlisted and record.title_hash == title_hash(draft):
            reason = "The same document is held from another address."
            ledger.log(seen.run_id, "unchanged", reason, draft, record)
        else:
            arrivals.add(seen)
        taken.add(draft.key)
    arrivals.name_files()


def _move(ledger: Ledger, move: Staged) -> None:
    record, seen, _ = move
    shown, reason = ledger.shown(record), f"It has moved from {address(record.draft)}."
    record.key, record.key_hash = seen.draft.key, short_hash(seen.draft.key)
    record.listed_at, record.gone_at = ledger.sequence(seen.run_id), None
    record.checked_at, record.failures = record.listed_at, 0
    shown.url = address(seen.draft)
    ledger.changed(record, "moved", note=reason, run_id=seen.run_id)
    same = judge(record, seen.draft, seen.outcome.document) is Verdict.UNCHANGED
    if same or record.status == "rejected":
        keep(record, seen)
        ledger.log(seen.run_id, "unchanged", reason, seen.draft, record)
    else:
        revise(ledger, record, seen)
    schedule_recheck(ledger, record)


def _recheck_unlisted(ledger: Ledger, run: Run) -> bool:
    """Ask for held documents that are due, though this run has not listed them."""
    began = ledger.sequence(run.id)
    wanted = _r.next_check_at <= ledger.now
    if run.recheck_all:
        wanted = _r.address_hash.is_not(None) & ~_r.address_reused
        wanted &= _r.status.in_(("pending", "approved"))
    due = ledger.find(wanted, _r.listed_at < began, _r.checked_at < began, limit=RECHECKS_AT_ONCE)
    for record in due:
        # Even if its message is parked, this run does not ask again.
        record.checked_at = began
        schedule_recheck(ledger, record)
        ledger.touch(record)
        request_capture(ledger, run.id, replace(record.draft, row_number=0), [record])
    return bool(due)


def _decide_revisions(ledger: Ledger, run: Run, changes: Sequence[Staged], whole: bool) -> None:
    surprising = [change for change in changes if not _follows_from_edit(ledger, change)]
    if reason := _why_hold(ledger, run, surprising, whole):
        holds.hold_changes(ledger, run.id, surprising, reason)
        held = {change.record for change in surprising}
        changes = [change for change in changes if change.record not in held]
    ledger.load_versions(change.record for change in changes)
    for record, seen, _ in changes:
        if record.status != "rejected":
            revise(ledger, record, seen)


def _follows_from_edit(ledger: Ledger, change: Staged) -> bool:
    record, seen, kind = change
    edited = record.source_version != ledger.source_version
    if kind != "content" or record.origin is None:
        return edited
    printed_with = {document.selectors for document in (record.origin, *record.origin.parts)}
    other_selectors = bool(printed_with - {None, ledger.source.capture.digest})
    return other_selectors or (edited and address_hash(seen.draft) != record.address_hash)


def _why_hold(ledger: Ledger, run: Run, changes: Sequence[Staged], whole: bool) -> str | None:
    if not is_bulk(len(changes), 0) or ledger.source.harvest:
        return None
    began = ledger.sequence(run.id)
    of = ledger.count(_r.listed_at >= began) if whole else ledger.count()
    if is_bulk(len(changes), of):
        return f"{len(changes)} of {max(of, len(changes))} records changed in one run."
    silent = sum(change.seen.draft.digest == change.record.draft.digest for change in changes)
    if is_bulk(silent, checked := ledger.count(_r.checked_at >= began)):
        return f"{silent} of {checked} rechecked documents changed in one run."
    return None
