"""Brings an edit of the template to the records that the publisher no longer lists.

Their rows are not kept. So they take only what the edit did alike to every listed record, and only
values that stand in the template itself.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from accessio.services.ingest.identity import revising
from accessio.services.ingest.identity.staging import Staged
from accessio.services.ingest.records.model import Record, Sighting
from accessio.services.ingest.records.record_set import RecordSet
from accessio.shared.db.tables import short_hash
from accessio.shared.records.captures import Outcome
from accessio.shared.records.mods.layers import Step, laid_over, small_steps, texts_added
from accessio.shared.records.statuses import FOLLOWED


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


def apply_fixes(record_set: RecordSet, record: Record, fixes: Sequence[Step], run_id: str) -> None:
    if fixes and record.status in FOLLOWED:
        mods = laid_over(record.draft.mods, {"steps": fixes})
        draft = replace(record.draft, mods=mods, digest=short_hash(mods))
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
