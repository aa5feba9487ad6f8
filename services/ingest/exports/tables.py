"""Copies of approved records under their `s3_path`. Written by ingest."""

from sqlalchemy import BigInteger, Column, Table, Text

from accessio.shared.db.tables import metadata

# A row is added before its object is written. An object is ours if a row has its key and digest.
deliveries = Table(
    "deliveries",
    metadata,
    Column("key_hash", Text, primary_key=True),
    Column("sha256", Text, primary_key=True),
    Column("record_id", BigInteger, primary_key=True, index=True),
    Column("key", Text, nullable=False),
)


# The same for `accessio export`, in each folder that it has written to.
exported_files = Table(
    "exported_files",
    metadata,
    Column("folder_hash", Text, primary_key=True),
    Column("key_hash", Text, primary_key=True),
    Column("sha256", Text, primary_key=True),
    Column("record_id", BigInteger, nullable=False),
    Column("key", Text, nullable=False),
)
