"""Notes whether the publisher still serves each held file. Leaving a listing plays no part."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from accessio.services.ingest.identity import rules
from accessio.services.ingest.records.model import Record, Sighting
from accessio.services.ingest.records.record_set import RecordSet
from accessio.shared.db.database import storable, where_in
from accessio.shared.db.tables.finding_aids import presences
from accessio.shared.db.upsert import upsert
from accessio.shared.fetching.signed_addresses import unsigned
from accessio.shared.records.captures import Absence, Document, Outcome
from accessio.shared.records.files import MAIN, files_of
from accessio.shared.text.w3c_time import DAY

# On how many days a file must have been missed, and over at least how long.
PATIENCE = {Absence.CERTAIN: (2, 20 * 3600), Absence.LIKELY: (3, 7 * DAY)}


class Presence(Struct, kw_only=True):
    record_id: int
    digest: str
    source_id: str
    number: int
    seen_at: float | None
    first_missed_at: float | None = None
    last_missed_at: float | None = None
    missed_days: int = 0
    answer: str | None = None
    gone_at: float | None = None


class _Look(NamedTuple):
    held: Document
    outcome: Outcome
    is_where_it_was: bool


def after_miss(before: Presence, absence: Absence, answer: str, now: float) -> Presence:
    is_new_day = before.last_missed_at is None or before.last_missed_at // DAY != now // DAY
    first, days = before.first_missed_at or now, before.missed_days + is_new_day
    fewest_days, seconds = PATIENCE[absence]
    is_gone = days >= fewest_days and now - first >= seconds
    return replace(
        before,
        first_missed_at=first,
        last_missed_at=now,
        missed_days=days,
        answer=answer,
        gone_at=before.gone_at or (now if is_gone else None),
    )


def note_sightings(record_set: RecordSet, sightings: Sequence[tuple[Record, Sighting]]) -> None:
    """Call it before the records follow what was seen."""
    ids, now = {record.id for record, _ in sightings}, record_set.now
    rows = where_in(record_set.tx, presences.select(), presences.c.record_id, ids)
    known = {
        (row.record_id, row.digest): msgspec.convert(row, Presence, from_attributes=True)
        for row in rows
    }
    noted = {}
    for record, seen in sightings:
        if record.is_turned_down or record.listed_at > record_set.run(seen.run_id).sequence:
            continue
        for held, outcome, is_where_it_was in _looks(record, seen):
            key = (record.id, held.sha256)
            before = known.get(key) or _first_presence(record_set, record, held)
            if before is None:
                continue
            if outcome.document:
                is_same = rules.same_content(held, outcome.document)
                own = {name: getattr(before, name) for name in ("digest", "source_id", "number")}
                after = Presence(
                    record_id=record.id, seen_at=now if is_same else before.seen_at, **own
                )
            elif outcome.absence and is_where_it_was:
                after = after_miss(before, outcome.absence, storable(outcome.problem or ""), now)
            else:
                continue
            known[key] = noted[key] = after
            if bool(after.gone_at) != bool(before.gone_at):
                note = "A file that was gone from the publisher answers again."
                if after.gone_at:
                    note = f"A file is gone from the publisher. {after.answer}"
                record_set.changed(record, "checked", note=note, run_id=seen.run_id)
    upsert(record_set.tx, presences, ["record_id", "digest"], list(map(asdict, noted.values())))


def _looks(record: Record, seen: Sighting) -> Iterator[_Look]:
    def is_at(held: Sequence[str | None], asked: Sequence[str]) -> bool:
        """A broken new link says nothing of the file, and nor does a signature that has expired."""
        has_expired = not seen.listed and any(unsigned(url) != url for url in asked)
        return not has_expired and {unsigned(url or "") for url in held} >= set(
            map(unsigned, asked)
        )

    if (main := record.origin) and rules.compare(record, seen) is not rules.Event.NEXT_ISSUE:
        places = [one.origin for one in (main, *main.parts) if one.origin]
        places = places or [part.url for part in record.draft.parts]
        yield _Look(main, seen.outcome, is_at(places, [part.url for part in seen.draft.parts]))
    by_address = {unsigned(document.origin or ""): document for document in record.further}
    by_content = {document.sha256: document for document in record.further}
    for part, outcome in seen.further:
        moved = by_content.get(outcome.document.sha256) if outcome.document else None
        if held := moved or by_address.get(unsigned(part.url)):
            yield _Look(held, outcome, is_at([held.origin], [part.url]))


def _first_presence(record_set: RecordSet, record: Record, held: Document) -> Presence | None:
    number: int | None = MAIN
    if held is not record.origin:
        files = files_of(record_set.shown(record))
        number = next((file.number for file in files if file.sha256 == held.sha256), None)
    if number is None:  # staff rejected the version that had it
        return None
    return Presence(
        record_id=record.id,
        digest=held.sha256,
        source_id=record.source_id,
        number=number,
        seen_at=held.captured_at,
    )
