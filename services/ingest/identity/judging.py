"""The end of a run, when moves, absences and revisions can be judged as a whole."""

from collections.abc import Sequence

from sqlalchemy import Connection

from accessio.services.ingest.identity import delisted, quarantine, rechecks, revising, rules
from accessio.services.ingest.identity.arrivals import Arrivals
from accessio.services.ingest.identity.rules import Move
from accessio.services.ingest.identity.staging import Staged, take_staged
from accessio.services.ingest.records.record_set import RecordSet, record_sets
from accessio.shared.db.tables import short_hash
from accessio.shared.db.tables.records import records, run_log, staged_changes
from accessio.shared.queue import inspection, outbox
from accessio.shared.queue.messages.pipeline import JudgeRun, RunJudged
from accessio.shared.records import queries as record_queries
from accessio.shared.records.statuses import StagedKind
from accessio.shared.sources.queries import RunFacts
from accessio.shared.sources.runs import RowOutcome


def judge_runs(tx: Connection, batch: Sequence[JudgeRun]) -> None:
    """Each step may send more work. The run is then judged again once that is done."""
    ids = {ask.run_id for ask in batch}
    with record_sets(tx, (ask.source_id for ask in batch), ids) as opened:
        for ask in sorted(batch, key=lambda ask: opened[ask.source_id].run(ask.run_id).sequence):
            record_set = opened[ask.source_id]
            _judge(record_set, record_set.run(ask.run_id), ask.whole)
        for record_set in opened.values():
            quarantine.lift_if_empty(record_set)
    over = sorted(ids - inspection.busy_runs(tx, ids))
    outbox.send(tx, (RunJudged(run_id=run_id) for run_id in over))


def _judge(record_set: RecordSet, run: RunFacts, whole: bool) -> None:
    ours, kind = staged_changes.c.run_id == run.id, staged_changes.c.kind
    _apply_moves(record_set, run, take_staged(record_set, ours, kind == StagedKind.MOVE), whole)
    record_set.save()
    if run.visits_publisher and rechecks.recheck_unlisted(record_set, run):
        return
    revisions = take_staged(record_set, ours, kind != StagedKind.QUARANTINED)
    fixes = delisted.fixes_in(record_set, revisions) if whole else []
    _apply_revisions(record_set, run, revisions, whole)
    if whole and not run.has_ended:
        quarantine.notice_absences(record_set, run.id)
    # By hand too, since the whole list may be gone.
    if (whole or run.is_by_hand) and not run.has_ended:
        delisted.bring_up_to_date(record_set, run, fixes, whole=whole)
    record_set.save()


def _apply_moves(
    record_set: RecordSet, run: RunFacts, moves: Sequence[Staged], whole: bool
) -> None:
    keys = {short_hash(move.seen.draft.key) for move in moves}
    taken = {record.key for record in record_set.find_by(records.c.key_hash, keys)}
    arrivals, log = Arrivals(record_set, [move.seen for move in moves]), record_set.log
    read_back_to = _oldest_read(record_set, run) if moves and not whole else None
    for record, seen, _ in moves:
        if seen.draft.key in taken:
            log.add_sighting(seen, RowOutcome.UNCHANGED, "Another run has taken it in meanwhile.")
            continue
        taken.add(seen.draft.key)
        match rules.judge_move(record, seen, run, whole=whole, read_back_to=read_back_to):
            case Move.MOVED:
                revising.move(record_set, record, seen)
            case Move.UNKNOWN_YET:
                reason = f"{seen.outcome.problem} Record {record.id} may have moved here."
                log.add_sighting(seen, RowOutcome.FAILED, reason)
            case Move.SECOND_ADDRESS:
                reason = "The same document is held from another address."
                log.add_sighting(seen, RowOutcome.UNCHANGED, reason, record)
            case Move.NEW_PUBLICATION:
                arrivals.add(seen)
    arrivals.name_files()


def _oldest_read(record_set: RecordSet, run: RunFacts) -> str | None:
    """The date at which a routine walk, which goes from newer to older, stopped by itself."""
    failed = record_queries.log_of(run.id, [RowOutcome.FAILED]).where(run_log.c.url.is_(None))
    if not run.skipped_pages or record_set.tx.execute(failed.limit(1)).first():
        return None
    # The last row, since an older publication may be pinned to the top.
    last = record_queries.log_of(run.id).where(run_log.c.record_id > 0, run_log.c.row_number > 0)
    entry = record_set.tx.execute(last.order_by(run_log.c.row_number.desc()).limit(1)).first()
    return record_set.find_by(records.c.id, [entry.record_id])[0].draft.date if entry else None


def _apply_revisions(
    record_set: RecordSet, run: RunFacts, changes: Sequence[Staged], whole: bool
) -> None:
    source, version = record_set.source, record_set.source_version
    surprising = [
        c for c in changes if not rules.follows_from_edit(*c, version, source.capture.digest)
    ]
    # A repository that is harvested says itself what has changed.
    if len(surprising) >= rules.FEWEST_IN_BULK and not source.harvest:
        reason = rules.why_quarantine(
            changed=len(surprising),
            listed=record_set.count(*[records.c.listed_at >= run.sequence] if whole else []),
            silently_changed=sum(c.seen.draft.digest == c.record.draft.digest for c in surprising),
            checked=record_set.count(records.c.checked_at >= run.sequence),
        )
        if reason:
            quarantine.quarantine_changes(record_set, run.id, surprising, reason)
            quarantined = {change.record for change in surprising}
            changes = [change for change in changes if change.record not in quarantined]
    record_set.history.load(change.record for change in changes)
    for record, seen, _ in changes:
        if not record.is_turned_down:
            revising.revise(record_set, record, seen)
