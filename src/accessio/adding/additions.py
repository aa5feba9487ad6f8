"""Starts the run that makes a record of an added document, and says what came of it."""

from typing import Any

from sqlalchemy import Connection

from accessio.services.harvester.runs.views import read_log, show_run
from accessio.services.harvester.sources.saving import find_saved, save_source
from accessio.services.ingest.records.views import summaries
from accessio.shared.db.database import lock
from accessio.shared.queue import outbox
from accessio.shared.queue.messages.bringing import DocumentsBrought, Item
from accessio.shared.queue.messages.pipeline import new_run_id
from accessio.shared.records.brought import ADDED_SOURCE
from accessio.shared.sources.runs import RowOutcome, RunStatus, Trigger
from accessio.shared.sources.source import parse_source

_DEFINITION = {
    "id": ADDED_SOURCE,
    "name": "Added by staff",
    "document": "{url}",
    "filenames": {"pdf": "{name}"},
    "recheck": "never",
    "metadata": {"titleInfo": [{"title": "{title}"}]},
}
_MOST_ENTRIES = 100
_ADDED = (RowOutcome.NEW, RowOutcome.REVISED)


def start_addition(tx: Connection, item: Item) -> str:
    """Returns the run's id. The source is made on first use, and staff can then refine it."""
    lock(tx, [f"source:{ADDED_SOURCE}"])
    if find_saved(tx, ADDED_SOURCE) is None:
        save_source(tx, parse_source(_DEFINITION), item.brought.actor or "Accessio")
    run_id = new_run_id()
    brought = DocumentsBrought(
        run_id=run_id, source_id=ADDED_SOURCE, trigger=Trigger.ADDED, items=[item]
    )
    outbox.send(tx, [brought])
    return run_id


def show_addition(connection: Connection, run_id: str) -> dict[str, Any]:
    run = show_run(connection, run_id)
    entries = read_log(connection, run_id, [], 0, _MOST_ENTRIES)["items"]
    failures = [entry for entry in entries if entry["outcome"] == RowOutcome.FAILED]
    others = [entry for entry in entries if entry not in failures]
    # The rest are notes, and the refusal of what was taken down.
    entry = next(
        (e for e in others if e["record_id"] or e["outcome"] == RowOutcome.ALREADY_HELD), None
    )
    messages = [each["reason"] for each in (*([entry] if entry else others), *failures)]
    if run["status"] == RunStatus.RUNNING:
        outcome = "working"
    elif entry is None:
        outcome, messages = "failed", messages or [run["error"] or "Nothing came of it."]
    else:
        outcome = "added" if entry["outcome"] in _ADDED else "already_held"
    is_new = entry is not None and entry["outcome"] == RowOutcome.NEW
    records = summaries(connection, [entry["record_id"]]) if entry and entry["record_id"] else []
    return {
        "run_id": run_id,
        "outcome": outcome,
        "message": " ".join(messages[is_new:]),
        "lacks_a_file": bool(entry and failures),
        "record": next(iter(records), None),
    }
