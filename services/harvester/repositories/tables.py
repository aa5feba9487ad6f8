"""What scheduled harvests hold and want. Written by the harvester."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from accessio.shared.db.tables import Serial, metadata

harvests = Table(
    "harvests",
    metadata,
    Column("source_id", Text, primary_key=True),
    Column("progress", LargeBinary),
    # Of the latest run: what staff asked of it, and what it has done so far.
    Column("run_id", Text, nullable=False),
    Column("audit", Boolean, nullable=False),
    Column("allow_mass_deletion", Boolean, nullable=False),
    Column("created", BigInteger, nullable=False),
    Column("updated", BigInteger, nullable=False),
    Column("deleted", BigInteger, nullable=False),
    Column("held", BigInteger, nullable=False),  # over all runs
)

harvested_resources = Table(
    "harvested_resources",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("source_id", Text, nullable=False),
    Column("uri_hash", Text, nullable=False),
    Column("seen", BigInteger, nullable=False),
    Column("state", Integer, nullable=False),
    Column("holding", LargeBinary, nullable=False),
    UniqueConstraint("source_id", "uri_hash"),
    Index(None, "source_id", "id"),
    Index(None, "source_id", "state", "id"),
)

# The last word on each record, kept until the harvest ends. Messages can overtake each other, so
# ingest must hear of a record only once in a run.
harvested_drafts = Table(
    "harvested_drafts",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("source_id", Text, nullable=False),
    Column("uri_hash", Text, nullable=False),
    Column("word", LargeBinary, nullable=False),  # a draft, a deletion, or why there is no draft
    UniqueConstraint("source_id", "uri_hash"),
    Index(None, "source_id", "id"),
)
