"""Documents' links, and the notifications about them."""

from sqlalchemy import JSON, BigInteger, Column, Double, Index, Integer, Table, Text

from accessio.shared.db.tables import Serial, metadata, wait

# One row for each address of a document, however often it is cited there.
document_links = Table(
    "document_links",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("document_id", BigInteger, nullable=False),
    Column("url", Text, nullable=False),
    Column("found_url", Text, nullable=False),  # before any correction
    Column("alternatives", JSON, nullable=False),
    Column("places", JSON, nullable=False),  # [{page, text, found_by, boxes}]
    # waiting, archived, dead, failed, private, unsupported, removed
    Column("status", Text, nullable=False),
    Column("problem", Text),
    Column("snapshot_id", BigInteger, index=True),
    Column("archive_url", Text),  # a memento in an outside archive
    Column("archive_at", Double),
    Column("archive_problem", Text),
    Column("corrected_by", Text),
    Column("edition", Integer, nullable=False),  # work begun on an earlier one is dropped
    Index(None, "document_id", "status"),
    sqlite_autoincrement=True,
)


# Every snapshot that a link has had: copies of the PDF that cite an earlier one are with readers.
snapshot_citations = Table(
    "snapshot_citations",
    metadata,
    Column("snapshot_id", BigInteger, primary_key=True),
    Column("link_id", BigInteger, primary_key=True),
)


# The WARCs that takedowns have deleted, so that no backup keeps them or brings them back.
purged_snapshots = Table("purged_snapshots", metadata, Column("warc_key", Text, primary_key=True))


link_deliveries = Table(
    "link_deliveries",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("document_id", BigInteger, nullable=False, index=True),
    Column("activity_id", Text, nullable=False, unique=True),
    Column("target", Text, nullable=False),
    Column("inbox", Text),
    Column("body", JSON, nullable=False),
    Column("status", Text, nullable=False),  # waiting, delivered, failed
    Column("location", Text),  # where the receiver keeps it
    Column("attempts", JSON, nullable=False),  # [{at, outcome}]
    Column("created_at", Double, nullable=False),
    sqlite_autoincrement=True,
)


link_blocks = Table(
    "link_blocks",
    metadata,
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("entry", Text, nullable=False),
)


# Spreads the calls to Save Page Now over time, across replicas.
archive_turns = Table(
    "archive_turns",
    metadata,
    Column("archive", Text, primary_key=True),
    Column("next_at", Double, nullable=False, info=wait()),
    Column("day", Integer, nullable=False),
    Column("taken", Integer, nullable=False),  # on that day
)
