"""Fixity audits and takedowns. Written by ingest."""

from sqlalchemy import JSON, BigInteger, Column, Double, Table, Text

from accessio.shared.db.tables import metadata, wait

# A row stays until a whole audit has passed without finding it again.
fixity_faults = Table(
    "fixity_faults",
    metadata,
    Column("key", Text, primary_key=True),
    Column("problem", Text, nullable=False),  # missing, damaged, unreadable
    Column("subject", Text, nullable=False),
    Column("found_at", Double, nullable=False),
    Column("seen_at", Double, nullable=False, info=wait()),
)

# Of files that were stored without a digest, as an audit first saw them.
noted_digests = Table(
    "noted_digests",
    metadata,
    Column("key", Text, primary_key=True),
    Column("folder", Text, nullable=False, index=True),
    Column("sha256", Text, nullable=False),
)

takedowns = Table(
    "takedowns",
    metadata,
    Column("record_id", BigInteger, primary_key=True, autoincrement=False),
    Column("at", Double, nullable=False),
    Column("actor", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("files", JSON, nullable=False),  # the SHA-256 of each
    Column("purged_at", Double),  # when the last of them left the store
    Column("lifted_at", Double),
)
