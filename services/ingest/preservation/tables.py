"""Finished audits, and what takedowns keep out."""

from sqlalchemy import BigInteger, Column, Double, Table, Text

from accessio.shared.db.tables import Serial, metadata, wait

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


# Hashes of the keys, addresses and contents that are not taken in again.
takedown_marks = Table(
    "takedown_marks",
    metadata,
    Column("mark", Text, primary_key=True),
    Column("record_id", BigInteger, primary_key=True, index=True),
)
