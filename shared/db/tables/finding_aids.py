"""The register of changes, and other ways into the records. Written by ingest.

All but `presences` can be made again from the records.
"""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Integer, Table, Text

from accessio.shared.db.tables import metadata

# Whether the publisher still serves a held file. It has a row from its first recheck on.
presences = Table(
    "presences",
    metadata,
    Column("record_id", BigInteger, primary_key=True),
    Column("digest", Text, primary_key=True),  # the file's SHA-256
    Column("source_id", Text, nullable=False),
    Column("number", Integer, nullable=False),  # the file's, in its record
    Column("seen_at", Double),  # the last time that it was there; unknown in format 1
    Column("first_missed_at", Double),
    Column("last_missed_at", Double),
    Column("missed_days", Integer, nullable=False),
    Column("answer", Text),  # what the publisher's site last did instead
    Column("gone_at", Double),  # when it had been missed for long enough
    Index(None, "gone_at", "record_id"),
    Index(None, "source_id", "gone_at", "record_id"),
)

# Records that have changed since their rows in the tables below were made.
unindexed_records = Table(
    "unindexed_records",
    metadata,
    Column("record_id", BigInteger, primary_key=True, autoincrement=False),
)

# What a publisher changed. The public's rows go from one published version to the next.
alterations = Table(
    "alterations",
    metadata,
    Column("record_id", BigInteger, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("is_public", Boolean, primary_key=True),
    Column("source_id", Text, nullable=False),
    Column("before", Integer, nullable=False),
    Column("noticed_at", Double, nullable=False),
    Column("seen_at", Double),  # the last time that it was as before
    Column("fields", JSON, nullable=False),  # [register.alterations.FieldChange]
    Column("files", JSON, nullable=False),  # [register.alterations.FileChange]
    Index(None, "is_public", "noticed_at", "record_id"),
    Index(None, "is_public", "source_id", "noticed_at", "record_id"),
)

file_comparisons = Table(
    "file_comparisons",
    metadata,
    Column("record_id", BigInteger, primary_key=True),
    Column("before", Text, primary_key=True),  # a file's SHA-256
    Column("after", Text, primary_key=True),
    Column("before_type", Text, nullable=False),
    Column("after_type", Text, nullable=False),
    Column("result", Text, nullable=False, index=True),  # register.alterations.Compared
    Column("passages", JSON, nullable=False),
)

# Every address at which a version's files or page stood.
record_addresses = Table(
    "record_addresses",
    metadata,
    Column("key", Text, primary_key=True),  # see public.address_keys
    Column("record_id", BigInteger, primary_key=True, index=True),
    Column("version", Integer, primary_key=True),
)

# Each record's place in a serial: by the version that staff see, and by the public's.
serial_issues = Table(
    "serial_issues",
    metadata,
    Column("record_id", BigInteger, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("source_id", Text, nullable=False),
    Column("serial", Text, nullable=False),  # its key
    Column("serial_title", Text, nullable=False),  # empty where the source is the serial
    Column("label", Text, nullable=False),
    Column("date", Text, nullable=False),
    Index(None, "serial", "date", "record_id"),
    Index(None, "source_id", "record_id"),
)

# The records that are kept, in few enough columns to be summed quickly.
accessions = Table(
    "accessions",
    metadata,
    Column("record_id", BigInteger, primary_key=True, autoincrement=False),
    Column("source_id", Text, nullable=False),
    Column("day", Text, nullable=False, index=True),  # of its arrival, in UTC
    Column("is_waiting", Boolean, nullable=False),  # for its first approval
    Column("pages", BigInteger, nullable=False),
    Column("bytes", BigInteger, nullable=False),
)

DERIVED = (alterations, file_comparisons, record_addresses, serial_issues, accessions)
