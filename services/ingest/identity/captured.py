"""Records what the renderer found: a new publication, a change, nothing, or a failure."""

from collections.abc import Sequence

import msgspec
from sqlalchemy import Connection

from accessio.services.ingest.holdings import matching
from accessio.services.ingest.identity import brought, further_files, revising, rules
from accessio.services.ingest.identity.arrivals import Arrivals
from accessio.services.ingest.identity.rechecks import request_capture, schedule_recheck
from accessio.services.ingest.identity.rules import Decision, Event
from accessio.services.ingest.identity.staging import Staged, stage, unstage
from accessio.services.ingest.preservation import takedowns
from accessio.services.ingest.records import versioning
from accessio.services.ingest.records.model import Record, Sighting
from accessio.services.ingest.records.record_set import RecordSet, record_sets
from accessio.services.ingest.register import presence
from accessio.shared.db.tables import short_hash
from accessio.shared.db.tables.records import records
from accessio.shared.queue.messages.pipeline import DocumentCaptured
from accessio.shared.records.drafts import Flag
from accessio.shared.records.statuses import StagedKind
from accessio.shared.sources.runs import RowOutcome


def record_captures(tx: Connection, batch: Sequence[DocumentCaptured]) -> None:
    with record_sets(tx, (c.source_id for c in batch), (c.run_id for c in batch)) as opened:
        for source_id, record_set in opened.items():
            own = [captured for captured in batch if captured.source_id == source_id]
            record_sightings(record_set, msgspec.convert(own, list[Sighting], from_attributes=True))


def record_sightings(record_set: RecordSet, batch: Sequence[Sighting]) -> None:
    batch = matching.without_copies(record_set, takedowns.allowed_sightings(record_set, batch))
    batch = brought.without_repeats(record_set, batch)
    keys = {short_hash(seen.draft.key) for seen in batch}
    held = {record.key: record for record in record_set.find_by(records.c.key_hash, keys)}
    new = [seen for seen in batch if seen.draft.key not in held]
    new = matching.without_held_behind_pages(record_set, new)
    batch = [*(seen for seen in batch if seen.draft.key in held), *new]
    arrivals = Arrivals(record_set, new)
    presence.note_sightings(
        record_set, [(held[s.draft.key], s) for s in batch if s.draft.key in held]
    )
    repeats, met, seen_afresh, changes = [], set(), [], []
    for seen in sorted(
        batch, key=lambda s: (record_set.run(s.run_id).sequence, s.draft.row_number)
    ):
        if seen.draft.key in met:
            repeats.append(seen)
        elif record := held.get(seen.draft.key):
            decision = _decide(record_set, record, seen)
            _apply(record_set, record, seen, decision, arrivals)
            if decision.revision:
                changes.append(Staged(record, seen, decision.revision))
            if decision.revision or decision.event not in (
                Event.OUTDATED,
                Event.UNPROVEN,
                Event.FAILURE,
            ):
                seen_afresh.append(record)
        elif moved := arrivals.may_have_moved(seen):
            changes.append(Staged(moved, seen, StagedKind.MOVE))
        else:
            arrivals.add(seen)
        met.add(seen.draft.key)
    arrivals.name_files()
    quarantined = unstage(record_set, seen_afresh)
    for position, (record, seen, kind) in enumerate(changes):
        if record.id in quarantined and kind is not StagedKind.MOVE:
            changes[position] = Staged(record, seen, StagedKind.QUARANTINED)
            record_set.log.add_sighting(
                seen, RowOutcome.ON_HOLD, "Its change is still on hold.", record
            )
    stage(record_set, changes)
    if repeats:
        record_set.save()
        record_sightings(record_set, repeats)


def _decide(record_set: RecordSet, record: Record, seen: Sighting) -> Decision:
    versions = record_set.history.versions(record) if rules.is_redated(record, seen.draft) else {}
    run, now, source_version = (
        record_set.run(seen.run_id),
        record_set.now,
        record_set.source_version,
    )
    return rules.judge_sighting(record, versions, seen, run, now=now, source_version=source_version)


def _apply(
    record_set: RecordSet, record: Record, seen: Sighting, decision: Decision, arrivals: Arrivals
) -> None:
    """All but a revision, which the caller stages."""
    log, sequence = record_set.log, record_set.run(seen.run_id).sequence
    if decision.event is Event.OUTDATED:
        log.add_sighting(
            seen, RowOutcome.NOT_COMPARED, "It was rejected or listed again meanwhile.", record
        )
        return
    record.origin = rules.comparable_origin(record, seen)
    if seen.listed:
        record.listed_at = sequence
    if decision.event is Event.UNPROVEN:
        request_capture(record_set, seen.run_id, seen.draft, [record], listed=seen.listed)
        return
    record.checked_at = sequence
    record.failures = record.failures + 1 if seen.has_failed or seen.lacks_a_file else 0
    further_files.log_failures(record_set, record, seen)
    revising.add_parts(record_set, record, seen)
    match decision.event:
        case Event.FAILURE:
            # Publishers do take down what they no longer list, and we have our copy.
            outcome = RowOutcome.FAILED if seen.listed or not record.origin else RowOutcome.NOTE
            log.add_sighting(seen, outcome, seen.outcome.problem or "", record)
        case Event.NEXT_ISSUE:
            if decision.mistaken:
                revising.put_back(record_set, record, decision.mistaken, seen.run_id)
            record.key_hash, record.address_reused, record.gone_at = None, True, record_set.now
            why = f"Its address held record {record.id} before. It may be a revision of that one."
            arrivals.add(seen, Flag(versioning.POSSIBLE_REVISION, why))
        case Event.FIRST_DOCUMENT:
            revising.add_first_document(record_set, record, seen)
        case Event.NO_DOCUMENT:
            revising.await_no_document(record_set, record, seen)
        case Event.RETURN:
            revising.revise(record_set, record, seen)
        case Event.NONE:
            revising.keep(record, seen)
            if seen.lacks_a_file:
                reason = "Those of its files that could be had are as before."
                log.add_sighting(seen, RowOutcome.NOT_COMPARED, reason, record)
            else:
                log.add_sighting(seen, RowOutcome.UNCHANGED, "Its content is as before.", record)
            if seen.further and further_files.flag_missing(record_set.shown(record), record, seen):
                record_set.changed(
                    record, "checked", note="Its files were tried again.", run_id=seen.run_id
                )
    schedule_recheck(record_set, record)
