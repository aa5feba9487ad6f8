"""Fixity audits and takedowns. Written by ingest."""

from sqlalchemy import JSON, BigInteger, Column, Double, Table, Text

from accessio.shared.tables import Serial, metadata, wait

# Those that were finished.
audits = Table(
    "audits",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("started_at", Double, nullable=False, info=wait()),
    Column("finished_at", Double, nullable=False),
    Column("files", BigInteger, nullable=False),
    Column("bytes", BigInteger, nullable=False),
    Column("faults", BigInteger, nullable=False),
)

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

# Hashes of the keys, addresses and contents that are not taken in again.
takedown_marks = Table(
    "takedown_marks",
    metadata,
    Column("mark", Text, primary_key=True),
    Column("record_id", BigInteger, primary_key=True, index=True),
)
