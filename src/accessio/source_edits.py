"""Brings an edit of a source to its held records: the harvester runs it, and ingest approves."""

from sqlalchemy import Connection

from accessio.services.harvester.runs.lifecycle import start_run
from accessio.services.harvester.sources.saving import source_at
from accessio.services.ingest.batches.source_edits import behind
from accessio.services.ingest.batches.starting import start_after_run
from accessio.shared.errors import BadInput, Conflict
from accessio.shared.sources.runs import Trigger
from accessio.shared.sources.saved import load_saved

# The keys of a source that say what its records' descriptions and files are.
DESCRIBING = {
    "metadata", "fields", "date", "date_order", "date_language", "frequency", "files", "refine",
    "sitemap",
}  # fmt: skip


def count_behind(connection: Connection, source_id: str) -> int:
    source, latest = load_saved(connection, source_id)
    if latest == 1 or not source.has_listing:
        return 0
    count = 0
    for version, records in behind(connection, source_id).items():
        try:
            earlier = source_at(connection, source_id, version)
        except BadInput:  # lost in a rebuild, or no longer readable
            continue
        count += records * any(getattr(earlier, k) != getattr(source, k) for k in DESCRIBING)
    return count


def apply_edit(tx: Connection, source_id: str, actor: str) -> int:
    """Returns the batch that waits for the run."""
    if (run_id := start_run(tx, source_id, Trigger.MANUAL, whole=True)) is None:
        raise Conflict(f"{source_id} is running. Apply the edit when that run has ended.")
    return start_after_run(tx, source_id, run_id, actor)
