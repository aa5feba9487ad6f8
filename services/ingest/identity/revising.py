"""The changes that a run makes to a record that is held."""

from msgspec.structs import replace

from accessio.services.ingest.identity import further_files, rules
from accessio.services.ingest.identity.rechecks import schedule_recheck
from accessio.services.ingest.identity.rules import Event
from accessio.services.ingest.records import versioning
from accessio.services.ingest.records.model import Record, Sighting, Version, address
from accessio.services.ingest.records.record_set import RecordSet
from accessio.services.ingest.register import presence
from accessio.shared.db.tables import short_hash
from accessio.shared.queue.messages.pipeline import AccessChanged
from accessio.shared.records.drafts import Draft
from accessio.shared.records.mods.layers import difference, laid_over
from accessio.shared.records.statuses import Cause, RecordStatus, VersionStatus
from accessio.shared.sources.runs import RowOutcome


def keep(record: Record, seen: Sighting) -> None:
    """Take the publisher's state as the one to compare with, and make no version of it."""
    record.further = further_files.offered(record, seen)
    record.follow(seen.draft if seen.listed else record.draft, seen.document or record.origin)


def add_parts(record_set: RecordSet, record: Record, seen: Sighting) -> None:
    """Format 1 kept only the merged issue. Its parts add nothing that has to be reviewed."""
    issue = seen.document
    if not (issue and record.origin and issue.keeps_parts and not record.origin.keeps_parts):
        return
    versions = record_set.history.versions(record).values()
    same = (version for version in versions if version.sha256 == issue.sha256)
    if lacking := [one for one in same if not any(file.is_part for file in one.files)]:
        for version in lacking:
            versioning.attach_parts(version, issue, record_set.now)
        note = "The parts that it was merged from are now kept too."
        record_set.changed(record, "checked", note=note, run_id=seen.run_id)
        record_set.outgoing.append(AccessChanged(source_id=record.source_id, record_id=record.id))


def revise(record_set: RecordSet, record: Record, seen: Sighting) -> None:
    shown, log = record_set.shown(record), record_set.log
    other_content = rules.compare(record, seen) in (Event.NEW_CONTENT, Event.NEXT_ISSUE)
    document = seen.document if other_content else None
    other_files = further_files.have_changed(record, seen)
    same_row = seen.draft.digest == record.draft.digest or not seen.listed
    given = _without_rejected(record_set, record, seen.draft, same_row)
    is_edited = record.source_version != record_set.source_version
    read_anew = rules.is_read_anew(record, seen.draft, record_set.source_version)
    if read_anew and record.content_date == record.draft.date:
        record.content_date = seen.draft.date
    keep(record, seen)
    record.source_version = record_set.source_version

    def bring_up_to_date(version: Version) -> None:
        if document and document.sha256 != version.sha256:
            versioning.attach(version, document, address(record.draft), record_set.now)
        if other_files or not same_row:
            further_files.attach(version, record, record_set.now)
        further_files.flag_missing(version, record, seen)
        versioning.describe(record_set, record, version, given)

    bring_up_to_date(trial := replace(shown))
    is_same = same_row and not document and not other_files
    if record.status is not RecordStatus.WITHDRAWN and (
        is_same or versioning.is_alike(record, trial, shown)
    ):
        if not is_same:
            versioning.take_layers(record, shown, trial)
            note = "What the publisher lists has changed, and leaves the record as it was."
            record_set.changed(record, "checked", note=note, run_id=seen.run_id)
        log.add_sighting(seen, RowOutcome.UNCHANGED, "It is back as it was approved.", record)
        return
    cause = Cause.CONTENT if document or other_files else Cause.DESCRIPTION
    reason = f"Its {cause} has changed."
    if is_edited and not document and not (other_files and same_row):
        cause, reason = Cause.SOURCE, "It follows an edit of its source."
    bring_up_to_date(versioning.next_version(record_set, record, cause, seen.run_id))
    if versioning.settle(record_set, record):
        reason = "It is back as it was approved."
        record_set.changed(record, "checked", note=reason, run_id=seen.run_id)
        log.add_sighting(seen, RowOutcome.UNCHANGED, reason, record)
        return
    record_set.changed(record, "revised", note=reason, run_id=seen.run_id)
    schedule_recheck(record_set, record)
    log.add_sighting(seen, RowOutcome.REVISED, reason, record)
    versioning.publish_unreviewed(record_set, record, seen.run_id)


def _without_rejected(
    record_set: RecordSet, record: Record, draft: Draft, same_row: bool
) -> str | None:
    """A row that staff have rejected comes back neither with a new file nor with a new template."""
    given = versioning.given_of(record, record_set.shown(record))
    if draft.mods == record.draft.mods:
        return given if same_row else None
    statuses = {version.status for version in record_set.history.versions(record).values()}
    is_rejected = VersionStatus.REJECTED in statuses and given != record.draft.mods
    if is_rejected and draft.rows and draft.rows == record.draft.rows and not draft.refill:
        return laid_over(
            given, {"steps": [*filter(None, [difference(record.draft.mods, draft.mods)])]}
        )
    return None


def add_first_document(record_set: RecordSet, record: Record, seen: Sighting) -> None:
    if record_set.shown(record).sha256 and further_files.have_changed(record, seen):
        revise(record_set, record, seen)
        return
    keep(record, seen)
    if record_set.shown(record).sha256 or record.origin is None:
        reason = "Its document can now be had. The file that staff uploaded is kept."
        record_set.log.add_sighting(seen, RowOutcome.UNCHANGED, reason, record)
        return
    version = versioning.open_version(record_set, record, Cause.CONTENT, seen.run_id)
    versioning.attach(version, record.origin, address(record.draft), record_set.now)
    further_files.attach(version, record, record_set.now)
    further_files.flag_missing(version, record, seen)
    versioning.describe(record_set, record, version)
    reason = "Its document, missing before, has arrived."
    record_set.changed(record, "captured", note=reason, run_id=seen.run_id)
    record_set.log.add_sighting(seen, RowOutcome.NEW, reason, record)
    versioning.publish_unreviewed(record_set, record, seen.run_id)


def move(record_set: RecordSet, record: Record, seen: Sighting) -> None:
    shown, reason = record_set.shown(record), f"It has moved from {address(record.draft)}."
    record.key, record.key_hash = seen.draft.key, short_hash(seen.draft.key)
    record.listed_at, record.gone_at = record_set.run(seen.run_id).sequence, None
    record.checked_at, record.failures = record.listed_at, 0
    shown.url = address(seen.draft)
    presence.note_sightings(record_set, [(record, seen)])
    record_set.changed(record, "moved", note=reason, run_id=seen.run_id)
    add_parts(record_set, record, seen)
    is_same = rules.compare(record, seen) is Event.NONE
    if (is_same and not further_files.have_changed(record, seen)) or record.is_turned_down:
        keep(record, seen)
        record_set.log.add_sighting(seen, RowOutcome.UNCHANGED, reason, record)
    else:
        revise(record_set, record, seen)
    schedule_recheck(record_set, record)


def put_back(record_set: RecordSet, record: Record, mistaken: Version, run_id: str) -> None:
    """Show the record as it was before the mistaken version. That one is kept, like any other."""
    versions, shown = record_set.history.versions(record), record_set.shown(record)
    earlier = [
        n
        for n, v in versions.items()
        if n < mistaken.number and v.status is not VersionStatus.REJECTED
    ]
    if not earlier:
        return
    own = versions[max(earlier)]
    description = {name: getattr(own, name) for name in ("title", "date", "names", "mods")}
    record.follow(replace(record.draft, **description), record.origin)
    record.content_hash = own.sha256
    if shown.number < mistaken.number:
        return
    if own.number == record.published_version:
        shown.status = VersionStatus.SUPERSEDED
        record.status, record.version = RecordStatus.APPROVED, own.number
    else:
        fresh = versioning.next_version(record_set, record, mistaken.cause, run_id)
        anew = {
            name: getattr(fresh, name)
            for name in ("number", "status", "cause", "run_id", "created_at")
        }
        versions[fresh.number] = replace(own, **anew)
    note = f"Version {mistaken.number} belonged to the next issue, which now has its own record."
    record_set.changed(record, "revised", note=note, run_id=run_id)
    versioning.publish_unreviewed(record_set, record, run_id)


def await_no_document(record_set: RecordSet, record: Record, seen: Sighting) -> None:
    keep(record, seen)
    reason = "The document that was missing is no longer named."
    record_set.log.add_sighting(seen, RowOutcome.UNCHANGED, reason, record)
    if record.status is RecordStatus.PENDING:
        shown = record_set.shown(record)
        versioning.describe(record_set, record, shown, versioning.given_of(record, shown))
        record_set.changed(record, "checked", note=reason, run_id=seen.run_id)
        versioning.publish_unreviewed(record_set, record, seen.run_id)
