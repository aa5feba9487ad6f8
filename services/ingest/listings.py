"""Compares a run's drafts with what is held, and asks only for the documents that may be new."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace
from sqlalchemy import Connection

from accessio.services.ingest import holdings, rechecks, reissues, review, takedowns
from accessio.services.ingest.ledger import Ledger, ledgers
from accessio.services.ingest.model import Record, title_hash
from accessio.services.ingest.sightings import record_sightings, request_capture
from accessio.services.ingest.staging import digests_on_hold
from accessio.shared.address_secrets import masked
from accessio.shared.captures import Outcome
from accessio.shared.database import in_chunks
from accessio.shared.drafts import Draft
from accessio.shared.messages.pipeline import DocumentCaptured, DraftsMade
from accessio.shared.tables import short_hash
from accessio.shared.tables.records import records

# A missing document is asked for on every run this many times, and then only when it is due.
EAGER_RETRIES = 10
MOST_MOVE_CANDIDATES = 3

Listed = tuple[DraftsMade, Draft]


def compare_drafts(tx: Connection, batch: Sequence[DraftsMade]) -> None:
    with ledgers(tx, (made.source_id for made in batch)) as opened:
        for source_id, ledger in opened.items():
            _compare(ledger, [made for made in batch if made.source_id == source_id])


def _compare(ledger: Ledger, batch: Sequence[DraftsMade]) -> None:
    ledger.load_runs(made.run_id for made in batch)
    keys = {short_hash(draft.key) for made in batch for draft in made.drafts}
    if any(made.deleted_keys for made in batch) and (secrets := ledger.source.secret_values):
        batch = [replace(made, deleted_keys=masked(made.deleted_keys, secrets)) for made in batch]
    keys.update(short_hash(key) for made in batch for key in made.deleted_keys)
    held = {record.key: record for record in ledger.find_by(records.c.key_hash, keys)}
    on_hold = digests_on_hold(ledger) if held else {}
    unknown: list[Listed] = []
    changed: list[tuple[DraftsMade, Draft, Record | None]] = []
    for made in batch:
        for problem in made.problems:
            ledger.log(made.run_id, "failed", problem.message, row_number=problem.row_number)
        drafts = takedowns.allowed_drafts(ledger, made.run_id, _without_repeats(ledger, made))
        _mark_listed(ledger, made.run_id, [held[d.key] for d in drafts if d.key in held])
        for draft in drafts:
            if (record := held.get(draft.key)) is None:
                unknown.append((made, draft))
                continue
            if record.source_version != ledger.source_version:
                if _is_same_row(record, draft):
                    rechecks.catch_up(ledger, record)
            elif _is_listed_in_part(ledger, made.run_id, record.draft, draft):
                draft = replace(record.draft, row_number=draft.row_number)
            if reason := _why_unchanged(ledger, made.run_id, record, draft, on_hold):
                ledger.log(made.run_id, "unchanged", reason, draft, record)
            else:
                changed.append((made, draft, record))
        for key in made.deleted_keys:
            if key in held:
                review.withdraw(ledger, held[key], made.run_id)

    unknown, library_copies = holdings.without_held(ledger, unknown)
    alike: dict[str, list[Record]] = defaultdict(list)
    for record in ledger.find_by(records.c.title_hash, {title_hash(d) for _, d in unknown}):
        if record.origin and record.key_hash:
            alike[record.title_hash].append(record)
    without_document = []
    for made, draft, record in [*changed, *((made, draft, None) for made, draft in unknown)]:
        if not draft.parts:
            without_document.append(_sighting_without_document(ledger, made, draft))
        elif record:
            request_capture(ledger, made.run_id, draft, [record])
        else:
            # One of these may be the same document, moved here and saved again.
            began = ledger.sequence(made.run_id)
            unlisted = [r for r in alike.get(title_hash(draft), ()) if r.listed_at < began]
            like = unlisted[-MOST_MOVE_CANDIDATES:]
            request_capture(ledger, made.run_id, draft, like, library_copies.get(draft.key, ()))
    if without_document:
        record_sightings(ledger, without_document)


def _without_repeats(ledger: Ledger, made: DraftsMade) -> list[Draft]:
    """Of rows that name one publication the latest-dated counts, wherever it stands."""
    chosen: dict[str, Draft] = {}
    for draft in made.drafts:
        rival = chosen.setdefault(draft.key, draft)
        if rival is not draft:
            repeat, kept = sorted((rival, draft), key=lambda d: (d.date or "", d.digest))
            chosen[draft.key] = kept
            ledger.log(made.run_id, "note", f"Row {kept.row_number} lists the same item.", repeat)
    return list(chosen.values())


def _mark_listed(ledger: Ledger, run_id: str, listed: Sequence[Record]) -> None:
    began = ledger.sequence(run_id)
    newer = [record for record in listed if record.listed_at < began]
    for record in newer:
        record.listed_at, record.gone_at = began, None
    for chunk in in_chunks([record.id for record in newer]):
        mark = records.update().where(records.c.id.in_(chunk))
        ledger.tx.execute(mark.values(listed_at=began, gone_at=None))


def _is_same_row(record: Record, draft: Draft) -> bool:
    return draft.digest == record.draft.digest and _addresses(draft) == _addresses(record.draft)


def _is_listed_in_part(ledger: Ledger, run_id: str, held: Draft, draft: Draft) -> bool:
    """Whether the draft only lacks something, which rows on a page that was not read may give."""
    if draft.digest == held.digest or not ledger.skipped_pages(run_id):
        return False
    if draft.keyed_by_address or not ledger.source.key:
        had_rivals = any(flag.code == "conflicting_rows" for flag in held.flags)
        return had_rivals and (draft.date or "") <= (held.date or "")
    words, held_words = (Counter(re.findall(r"\w+", one.mods)) for one in (draft, held))
    return words <= held_words and _addresses(draft) <= _addresses(held)


def _addresses(draft: Draft) -> set[str]:
    return {part.url for part in draft.parts}


def _why_unchanged(
    ledger: Ledger, run_id: str, record: Record, draft: Draft, on_hold: dict[int, str]
) -> str | None:
    """None when the publication needs a closer look."""
    if record.status == "rejected":
        return None if reissues.is_redated(record, draft) else "It was rejected, and stays so."
    if record.listed_at > ledger.sequence(run_id):
        return "A later run has already listed it."
    if not _is_same_row(record, draft) or record.status == "withdrawn":
        return None
    if on_hold.get(record.id, draft.digest) != draft.digest:
        return None  # the site has come right, which ends the hold
    if not draft.parts or record.address_reused:
        return "Its row is as before."
    due = rechecks.is_due(ledger, record)
    missing = record.origin is None and record.next_check_at is not None
    if due or (missing and record.failures < EAGER_RETRIES) or ledger.rechecks_all(run_id):
        return None
    return "Its row is as before, and its document is not due for a recheck."


def _sighting_without_document(ledger: Ledger, made: DraftsMade, draft: Draft) -> DocumentCaptured:
    return DocumentCaptured(
        run_id=made.run_id,
        source_id=made.source_id,
        draft=draft,
        outcome=Outcome(result="same"),
        fetched_at=ledger.now,
    )
