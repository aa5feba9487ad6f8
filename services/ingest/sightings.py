"""Records what the renderer found: a new publication, a change, nothing, or a failure."""

from collections.abc import Sequence

from msgspec.structs import replace
from sqlalchemy import Connection

from accessio.services.ingest import holdings, reissues, takedowns, versioning
from accessio.services.ingest.arrivals import Arrivals
from accessio.services.ingest.ledger import Ledger, ledgers
from accessio.services.ingest.model import Record
from accessio.services.ingest.rechecks import schedule_recheck
from accessio.services.ingest.revisions import Verdict, judge
from accessio.services.ingest.staging import Staged, stage, unstage
from accessio.shared.drafts import Draft, Flag
from accessio.shared.messages.pipeline import CaptureDocument, DocumentCaptured
from accessio.shared.tables import short_hash
from accessio.shared.tables.records import records


def request_capture(
    ledger: Ledger,
    run_id: str,
    draft: Draft,
    like: Sequence[Record],
    library_copies: Sequence[str] = (),
) -> None:
    ledger.outgoing.append(
        CaptureDocument(
            run_id=run_id,
            source_id=ledger.source_id,
            draft=draft,
            capture=ledger.source.capture,
            known=[record.origin for record in like if record.origin],
            library_copies=list(library_copies),
        )
    )


def record_captures(tx: Connection, batch: Sequence[DocumentCaptured]) -> None:
    with ledgers(tx, (seen.source_id for seen in batch)) as opened:
        for source_id, ledger in opened.items():
            record_sightings(ledger, [seen for seen in batch if seen.source_id == source_id])


def record_sightings(ledger: Ledger, batch: Sequence[DocumentCaptured]) -> None:
    ledger.load_runs(seen.run_id for seen in batch)
    batch = holdings.without_copies(ledger, takedowns.allowed_sightings(ledger, batch))
    keys = {short_hash(seen.draft.key) for seen in batch}
    held = {record.key: record for record in ledger.find_by(records.c.key_hash, keys)}
    arrivals = Arrivals(ledger, [seen for seen in batch if seen.draft.key not in held])
    repeats, met, fresh, changes = [], set(), [], []
    for seen in sorted(
        batch, key=lambda seen: (ledger.sequence(seen.run_id), seen.draft.row_number)
    ):
        if seen.draft.key in met:
            repeats.append(seen)
        elif record := held.get(seen.draft.key):
            if verdict := _see_again(ledger, record, seen, arrivals):
                fresh.append(record)
            if verdict in (Verdict.CONTENT, Verdict.DESCRIPTION):
                changes.append(Staged(record, seen, verdict.name.lower()))
        elif moved := arrivals.may_have_moved(seen):
            changes.append(Staged(moved, seen, "move"))
        else:
            arrivals.add(seen)
        met.add(seen.draft.key)
    arrivals.name_files()
    on_hold = unstage(ledger, fresh)
    for position, (record, seen, kind) in enumerate(changes):
        if record.id in on_hold and kind != "move":
            changes[position] = Staged(record, seen, "on_hold")
            ledger.log(seen.run_id, "on_hold", "Its change is still on hold.", seen.draft, record)
    stage(ledger, changes)
    if repeats:
        ledger.save()
        record_sightings(ledger, repeats)


def _see_again(
    ledger: Ledger, record: Record, seen: DocumentCaptured, arrivals: Arrivals
) -> Verdict | None:
    """None if the sighting says nothing. Revisions are left to the caller to stage."""
    document, began = seen.outcome.document, ledger.sequence(seen.run_id)
    # Retries repeat and reorder messages, so arrival order proves nothing.
    rejected = record.status == "rejected"
    stays_out = rejected and not reissues.follows_rejected(record, seen.draft, document)
    if stays_out or record.listed_at > began:
        reason = "It was rejected or listed again meanwhile."
        ledger.log(seen.run_id, "unchanged", reason, seen.draft, record)
        return None
    if seen.draft.row_number:
        record.listed_at = began
    if record.origin and record.origin.sha256 in seen.outcome.lost:
        # Our copy cannot be mended, so even the same content is worth a version.
        record.origin = replace(record.origin, fingerprint=None)
    verdict = Verdict.NEXT_ISSUE if rejected else judge(record, seen.draft, document)
    differs = verdict in (Verdict.CONTENT, Verdict.NEXT_ISSUE)
    if differs and record.origin and record.content_hash not in seen.compared_with:
        # It arrived from another run meanwhile. Other bytes alone do not prove other content.
        request_capture(ledger, seen.run_id, seen.draft, [record])
        return None
    record.checked_at = began
    ledger.touch(record)
    if seen.outcome.result == "failed":
        _fail(ledger, record, seen)
        # Where no document was ever had, the row is all there is to follow.
        return verdict if verdict is Verdict.DESCRIPTION and record.origin is None else None
    record.failures = 0
    mistaken = None
    if verdict is Verdict.NEXT_ISSUE and not rejected:
        mistaken = reissues.early_row(ledger, record, seen.draft)
    elif verdict is Verdict.DESCRIPTION and document:
        mistaken = reissues.early_file(ledger, record, seen.draft)
    if mistaken:
        reissues.put_back(ledger, record, mistaken, seen.run_id)
        verdict = Verdict.NEXT_ISSUE
    if verdict is Verdict.NEXT_ISSUE:
        record.key_hash, record.address_reused, record.gone_at = None, True, ledger.now
        message = f"Its address held record {record.id} before. It may be a revision of that one."
        arrivals.add(seen, Flag(versioning.POSSIBLE_REVISION, message))
    elif verdict is Verdict.FIRST_DOCUMENT:
        _fill(ledger, record, seen)
    elif record.status == "withdrawn":
        revise(ledger, record, seen)
        verdict = Verdict.UNCHANGED
    elif verdict is Verdict.UNCHANGED:
        keep(record, seen)
        ledger.log(seen.run_id, "unchanged", "Its content is as before.", seen.draft, record)
    schedule_recheck(ledger, record)
    return verdict


def keep(record: Record, seen: DocumentCaptured) -> None:
    """Take the publisher's state as the one to compare with, and make no version of it."""
    draft = seen.draft if seen.draft.row_number else record.draft
    record.follow(draft, seen.outcome.document or record.origin)


def revise(ledger: Ledger, record: Record, seen: DocumentCaptured) -> None:
    document, shown = seen.outcome.document, ledger.shown(record)
    new_content = judge(record, seen.draft, document) in (Verdict.CONTENT, Verdict.NEXT_ISSUE)
    as_shown = seen.draft.mods == shown.mods or seen.draft.digest == record.draft.digest
    if _is_read_anew(ledger, record, seen.draft) and record.content_date == record.draft.date:
        record.content_date = seen.draft.date
    keep(record, seen)
    ledger.touch(record)
    if new_content and document:
        as_shown &= document.sha256 == shown.sha256
    if as_shown and record.status != "withdrawn":
        ledger.log(seen.run_id, "unchanged", "It is back as it was approved.", seen.draft, record)
        return
    cause = "content" if new_content else "description"
    version = versioning.next_version(ledger, record, cause, seen.run_id)
    if new_content and document:
        versioning.attach(version, document)
    versioning.describe(ledger, record, version)
    record.source_version = ledger.source_version
    reason = f"Its {cause} has changed."
    ledger.changed(record, "revised", note=reason, run_id=seen.run_id)
    schedule_recheck(ledger, record)
    ledger.log(seen.run_id, "revised", reason, seen.draft, record)
    versioning.publish_unreviewed(ledger, record, seen.run_id)


def _is_read_anew(ledger: Ledger, record: Record, draft: Draft) -> bool:
    """Whether the draft's date is our own correction, and no sign of a next issue."""
    year, *month_and_day = (record.draft.date or "").split("-")
    swapped = draft.date == "-".join([year, *reversed(month_and_day)])
    was_doubtful = any(flag.code == "ambiguous_date" for flag in record.draft.flags)
    return record.source_version != ledger.source_version or (was_doubtful and swapped)


def _fill(ledger: Ledger, record: Record, seen: DocumentCaptured) -> None:
    keep(record, seen)
    if ledger.shown(record).sha256 or record.origin is None:
        reason = "Its document can now be had. The file that staff uploaded is kept."
        ledger.log(seen.run_id, "unchanged", reason, seen.draft, record)
        return
    version = versioning.open_version(ledger, record, "content", seen.run_id)
    versioning.attach(version, record.origin)
    versioning.describe(ledger, record, version)
    reason = "Its document, missing before, has arrived."
    ledger.changed(record, "captured", note=reason, run_id=seen.run_id)
    ledger.log(seen.run_id, "new", reason, seen.draft, record)
    versioning.publish_unreviewed(ledger, record, seen.run_id)


def _fail(ledger: Ledger, record: Record, seen: DocumentCaptured) -> None:
    record.failures += 1
    schedule_recheck(ledger, record)
    # Publishers do take down what they no longer list, and we have our copy.
    expected = not seen.draft.row_number and record.origin is not None
    outcome = "note" if expected else "failed"
    ledger.log(seen.run_id, outcome, seen.outcome.problem or "", seen.draft, record)
