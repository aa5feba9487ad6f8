"""The table of docs/pipeline.md, without a database."""

import pytest
from msgspec.structs import replace

from accessio.services.ingest.identity import rules
from accessio.services.ingest.identity.rules import Event, Move, Skip
from accessio.services.ingest.records.model import Record, Sighting
from accessio.shared.records.captures import Document, Outcome
from accessio.shared.records.drafts import Draft, Part
from accessio.shared.records.statuses import RecordStatus
from accessio.shared.sources.queries import RunFacts

RUN = RunFacts("run", sequence=2)
MAY = Draft(
    key="current.pdf", keyed_by_address=True, row_number=1, digest="may", title="Report",
    date="2025-05", filename="a.pdf", s3_path="/", mods="May", parts=(Part("current.pdf"),),
)  # fmt: skip
JUNE = replace(MAY, digest="june", date="2025-06", mods="June")
OLD, RESAVED, NEW = (
    Document(sha256=sha256, size=1, pages=1, fingerprint=fingerprint)
    for sha256, fingerprint in (("a", "old"), ("b", "old"), ("c", "new"))
)


def held(origin=OLD, **fields):
    times = dict.fromkeys(("listed_at", "checked_at", "created_at", "updated_at"), 1)
    names = {"source_id": "s", "key": "k", "key_hash": "k", "s3_path": "/", "filename": "a.pdf"}
    record = Record(**times | names | fields, source_version=1, draft=MAY)
    record.follow(MAY, origin)
    return record


def seen(draft, document, compared_with=("a",)):
    outcome = Outcome(result="stored" if document else "failed", document=document)
    return Sighting(run_id="run", draft=draft, outcome=outcome, compared_with=list(compared_with))


@pytest.mark.parametrize(
    ("record", "sighting", "event"),
    [
        (held(), seen(MAY, RESAVED), Event.NONE),
        (held(), seen(MAY, NEW), Event.NEW_CONTENT),
        (held(), seen(JUNE, OLD), Event.NEW_DESCRIPTION),
        (held(), seen(JUNE, NEW), Event.NEXT_ISSUE),
        (held(), seen(MAY, None), Event.FAILURE),
        (held(), seen(MAY, NEW, compared_with=()), Event.UNPROVEN),
        (held(None), seen(MAY, NEW), Event.FIRST_DOCUMENT),
        (held(listed_at=3), seen(MAY, NEW), Event.OUTDATED),
        (held(status=RecordStatus.REJECTED), seen(MAY, NEW), Event.OUTDATED),
        (held(status=RecordStatus.REJECTED), seen(JUNE, NEW), Event.NEXT_ISSUE),
        (held(status=RecordStatus.WITHDRAWN), seen(MAY, OLD), Event.RETURN),
    ],
)
def test_a_sighting(record, sighting, event):
    decision = rules.judge_sighting(record, {}, sighting, RUN, now=2, source_version=1)
    assert decision.event is event
    assert bool(decision.revision) == (event in (Event.NEW_CONTENT, Event.NEW_DESCRIPTION))


@pytest.mark.parametrize(
    ("draft", "is_due", "skip"),
    [(MAY, False, Skip.NOT_DUE), (MAY, True, None), (JUNE, False, None)],
)
def test_a_row(draft, is_due, skip):
    assert rules.judge_row(held(), draft, RUN, is_due=is_due, quarantined_digest=None) is skip


@pytest.mark.parametrize(
    ("record", "sighting", "whole", "move"),
    [
        (held(), seen(MAY, OLD), True, Move.MOVED),
        (held(), seen(MAY, OLD), False, Move.SECOND_ADDRESS),
        (held(), seen(MAY, None), True, Move.UNKNOWN_YET),
        (held(listed_at=2), seen(MAY, OLD), True, Move.NEW_PUBLICATION),
    ],
)
def test_a_move(record, sighting, whole, move):
    assert rules.judge_move(record, sighting, RUN, whole=whole) is move
