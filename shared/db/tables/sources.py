"""Sources and their runs. Written by the harvester."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    false,
    text,
)

from accessio.shared.db.tables import metadata, wait

sources = Table(
    "sources",
    metadata,
    Column("id", Text, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("paused", Boolean, nullable=False),
    Column("next_due_at", Double, index=True),
    Column("walked_whole_at", Double, info=wait()),
    Column("created_at", Double, nullable=False),
    Column("last_sequence", Double, nullable=False, server_default="0"),  # of its runs
    # As in its definition, so that a query can decide what is public.
    Column("access", Text, nullable=False, server_default="public"),
    Column("embargo", Text),
    Column("archived", Boolean, nullable=False, server_default=false()),
)

source_versions = Table(
    "source_versions",
    metadata,
    Column("source_id", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("definition", JSON, nullable=False),  # with its secrets: never show it as it is
    Column("actor", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)

# The first rows of each source's last good run: known values, by which to mend its selectors.
source_samples = Table(
    "source_samples",
    metadata,
    Column("source_id", Text, primary_key=True),
    Column("rows", JSON, nullable=False),
)

# See `shared.sources.memos`. The transformer writes its own. Losing one costs only time.
listing_memos = Table(
    "listing_memos",
    metadata,
    Column("source_id", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("digest", LargeBinary, nullable=False),
    Column("made_at", Double, nullable=False),
    Column("parts", LargeBinary, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),  # sorts by time
    Column("source_id", Text, nullable=False),
    Column("trigger", Text, nullable=False),  # schedule, manual, recheck, webhook, cloud, upload
    Column("due_at", Double),
    # The source's id while the run is under way, so that runs of one source never overlap.
    # Pushed rows do not take it: they visit no listing.
    Column("occupies", Text, unique=True),
    Column("status", Text, nullable=False),  # running, done, failed
    Column("recheck_all", Boolean, nullable=False),
    Column("recheck_listed", Boolean, nullable=False, server_default=false()),
    Column("started_at", Double, nullable=False),
    Column("finished_at", Double),
    Column("pages", Integer, nullable=False),
    Column("rows", Integer, nullable=False),
    Column("complete", Boolean, nullable=False),  # the rows are the whole listing
    Column("blank_columns", JSON),  # that no row had a value for
    Column("counts", JSON),  # by outcome, once finished
    Column("error", Text),  # why the run as a whole failed
    # Orders a source's runs. It is near the time of its start, but grows whatever the clock does.
    Column("sequence", Double, nullable=False, server_default="0"),
    # Of pushed rows: their number in the queue or, from the Cloud, the time of their job.
    Column("arrival", Double),
    UniqueConstraint("source_id", "due_at"),
    Index(None, "source_id", "id"),
    Index(None, "source_id", "sequence"),
)
# Nearly all runs are done. A query that states this condition finds the rest without reading them.
NOT_DONE = text("status != 'done'")
Index("ix_runs_not_done", runs.c.id, sqlite_where=NOT_DONE, postgresql_where=NOT_DONE)
