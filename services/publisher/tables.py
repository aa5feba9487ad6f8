"""What the public sees, and the log of its changes. Written by the publisher.

A `moment` is in milliseconds since the epoch. Moments, positions and numbers are all given out
under one lock that is held until the commit, so they become visible in their own order.
"""

from sqlalchemy import JSON, BigInteger, Column, Index, Integer, Table, Text, UniqueConstraint

from accessio.shared.db.tables import Serial, metadata

# Counters for each source, and under the empty name for all of them.
publication_scopes = Table(
    "publication_scopes",
    metadata,
    Column("source_id", Text, primary_key=True),
    Column("positions", BigInteger, nullable=False),  # records ever published
    Column("records", BigInteger, nullable=False),  # published now
    Column("files", BigInteger, nullable=False),
    Column("changes", BigInteger, nullable=False),
    Column("began", BigInteger, nullable=False),
    Column("moment", BigInteger, nullable=False),  # every later change gets a later one
    Column("imprint", Text),  # the address and name that are written into the records
)

publications = Table(
    "publications",
    metadata,
    Column("record_id", BigInteger, primary_key=True, autoincrement=False),
    Column("source_id", Text, nullable=False),
    Column("position", BigInteger, nullable=False, unique=True),
    Column("source_position", BigInteger, nullable=False),
    Column("version", Integer),  # null once withdrawn, as are the descriptions of content
    Column("moment", BigInteger, nullable=False),  # of its last change
    Column("retracted", BigInteger, index=True),  # when a version last lost its approval
    Column("package_id", BigInteger, nullable=False),
    Column("filename", Text),
    Column("pdf_sha256", Text),
    Column("pdf_size", BigInteger),
    Column("pdf_moment", BigInteger),
    Column("mods_md5", Text),
    Column("mods_sha256", Text),
    Column("mods_size", Integer),
    Column("mods_moment", BigInteger),
    Column("mods", Text),
    # All but a main PDF: [sha256, size, moment] by name. A file that has gone keeps its moment.
    Column("files", JSON, nullable=False, server_default="{}"),
    Column("opens_on", Text, index=True),  # the end of an embargo that was in force
    UniqueConstraint("source_id", "source_position"),
    Index(None, "moment", "position"),
    Index(None, "source_id", "moment", "position"),
)

publication_changes = Table(
    "publication_changes",
    metadata,
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("source_id", Text, nullable=False),
    Column("source_number", BigInteger, nullable=False),
    Column("record_id", BigInteger, nullable=False),
    Column("resource", Text, nullable=False),  # mods, pdf, or a file's name
    Column("change", Text, nullable=False),  # created, updated, deleted
    Column("moment", BigInteger, nullable=False),
    Column("md5", Text),
    Column("sha256", Text),
    Column("size", BigInteger),
    UniqueConstraint("source_id", "source_number"),
)

# A run of one source's positions, or of its changes, that is dumped as one ZIP file.
publication_packages = Table(
    "publication_packages",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("source_id", Text, nullable=False),
    Column("kind", Text, nullable=False),  # resourcedump, changedump
    Column("first", BigInteger, nullable=False),
    Column("last", BigInteger, nullable=False),
    Column("size", BigInteger, nullable=False),  # of its content when that was added
    Column("began", BigInteger, nullable=False),
    Column("moment", BigInteger, nullable=False),  # of the last change to its content
    Index(None, "kind", "source_id", "id"),
)
