"""Brings an edit of the template to the records that the publisher no longer lists.

The transformer describes them again from their kept rows. One without a row that suffices takes
what the edit did alike to every listed record, as far as those values stand in the template itself.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from accessio.services.ingest.identity import rechecks, revising
from accessio.services.ingest.identity.staging import Staged
from accessio.services.ingest.records.model import Record, Sighting
from accessio.services.ingest.records.record_set import RecordSet
from accessio.shared.db.database import in_chunks
from accessio.shared.db.tables import short_hash
from accessio.shared.db.tables.records import records
from accessio.shared.queue.messages.pipeline import HeldDraft, Remade, RemakeDrafts
from accessio.shared.records.captures import Outcome
from accessio.shared.records.drafts import Draft
from accessio.shared.records.mods.layers import Step, laid_over, small_steps, texts_added
from accessio.shared.records.statuses import FOLLOWED
from accessio.shared.sources.queries import RunFacts
from accessio.shared.sources.runs import RowOutcome

DRAFTS_AT_ONCE = 500


def fixes_in(record_set: RecordSet, changes: Sequence[Staged]) -> list[Step]:
    """Call it before the changes are applied."""
    each = [
        small_steps(record.draft.mods, seen.draft.mods)
        for record, seen, _ in changes
        if seen.listed and record.source_version != record_set.source_version
    ]
    fixed = set(_values(record_set.source.metadata))
    alike = (step for step in next(iter(each), ()) if all(step in own for own in each))
    return [step for step in alike if step["added"] and texts_added(step) <= fixed]


def bring_up_to_date(
    record_set: RecordSet, run: RunFacts, fixes: list[Step], *, whole: bool
) -> None:
    """Only after a complete walk has a record that the run did not list had all of the edit."""
    version, asked = record_set.source_version, []
    behind = records.c.listed_at < run.sequence, records.c.source_version != version
    for record in record_set.find(*behind):
        draft = record.draft
        is_due = record.status in FOLLOWED and draft.remade_for != version
        if is_due and draft.rows:
            text = record.origin.first_page_text if record.origin else None
            made_with = max(draft.remade_for, record.source_version)
            asked.append(
                HeldDraft(
                    record_id=record.id, draft=draft, made_with=made_with, first_page_text=text
                )
            )
        elif whole:
            if is_due:
                _follow(record_set, record, _with_fixes(draft, fixes), run.id)
            rechecks.catch_up(record_set, record)
    about: dict[str, Any] = {"run_id": run.id, "source_id": record_set.source_id, "fixes": fixes}
    record_set.outgoing += [
        RemakeDrafts(held=list(some), source_version=version, **about)
        for some in in_chunks(asked, DRAFTS_AT_ONCE)
    ]


def apply_remade(record_set: RecordSet, run_id: str, made: Remade) -> None:
    version, drafts = made.source_version, dict(made.drafts)
    if version != record_set.source_version:
        return  # the run is judged once more, and asks again
    still = records.c.source_version != version, records.c.status.in_(FOLLOWED)
    found = record_set.find_by(records.c.id, drafts, *still)
    record_set.history.load(found)
    for record in found:
        if (draft := drafts[record.id]) is None:
            draft = _with_fixes(record.draft, made.fixes)
            reason = "It is not listed, and its kept row lacks something that the source now needs."
            record_set.log.add(run_id, RowOutcome.NOTE, reason, draft, record)
        before, draft = record.source_version, replace(draft, remade_for=version)
        _follow(record_set, record, draft, run_id)
        record.draft, record.source_version = draft, before


def _with_fixes(draft: Draft, fixes: Sequence[Step]) -> Draft:
    mods = laid_over(draft.mods, {"steps": fixes})
    return replace(draft, mods=mods, digest=short_hash(mods)) if fixes else draft


def _follow(record_set: RecordSet, record: Record, draft: Draft, run_id: str) -> None:
    if draft.mods != record.draft.mods:
        known = {document.origin: document for document in record.further}
        files = tuple(Outcome(result="same", document=known.get(part.url)) for part in draft.files)
        seen = Sighting(run_id=run_id, draft=draft, outcome=Outcome(result="same", files=files))
        revising.revise(record_set, record, seen)


def _values(template: Any) -> Iterator[str]:
    if isinstance(template, dict | list):
        for part in template.values() if isinstance(template, dict) else template:
            yield from _values(part)
    else:
        yield str(template).strip()
