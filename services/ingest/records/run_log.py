"""What became of each row of a run, and why."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from accessio.services.ingest.records.model import Record, Sighting, address
from accessio.shared.db.database import insert_rows, storable
from accessio.shared.db.tables.records import run_log
from accessio.shared.queue.messages.pipeline import DraftsMade, ProblemsMet
from accessio.shared.records.drafts import Draft
from accessio.shared.sources.runs import RowOutcome

UNEVENTFUL = (
    RowOutcome.UNCHANGED,
    RowOutcome.NOT_COMPARED,
    RowOutcome.ALREADY_HELD,
    RowOutcome.NOTE,
)
UNEVENTFUL_SECONDS = 3 * 24 * 3600


class RunLog:
    """Entries wait until `save`, since a new record has no id before then."""

    def __init__(self) -> None:
        self._entries: list[tuple[Record | None, dict[str, Any]]] = []

    def add(
        self,
        run_id: str,
        outcome: RowOutcome,
        reason: str,
        draft: Draft | None = None,
        record: Record | None = None,
        row_number: int | None = None,
        record_id: int | None = None,  # of another source's record
    ) -> None:
        entry = {
            "run_id": run_id,
            "at": time.time(),
            "row_number": draft.row_number if draft else row_number,
            "outcome": outcome,
            "title": draft.title if draft else None,
            "url": address(draft) if draft else None,
            "reason": storable(reason),
            "record_id": record_id,
        }
        self._entries.append((record, entry))

    def add_sighting(
        self, seen: Sighting, outcome: RowOutcome, reason: str, record: Record | None = None
    ) -> None:
        self.add(seen.run_id, outcome, reason, seen.draft, record)
        if not seen.listed:
            self._entries[-1][1]["row_number"] = None

    def add_problems(self, met: ProblemsMet | DraftsMade) -> None:
        for problem in met.problems:
            self.add(met.run_id, RowOutcome.FAILED, problem.message, row_number=problem.row_number)

    def save(self, tx: Connection) -> None:
        rows = [entry | {"record_id": r.id} if r else entry for r, entry in self._entries]
        insert_rows(tx, run_log, rows)
        self._entries.clear()


def log_problems(tx: Connection, batch: Sequence[ProblemsMet]) -> None:
    log = RunLog()
    for met in batch:
        log.add_problems(met)
    log.save(tx)


def prune_log(tx: Connection) -> None:
    old = run_log.c.at < time.time() - UNEVENTFUL_SECONDS
    tx.execute(run_log.delete().where(old, run_log.c.outcome.in_(UNEVENTFUL)))
