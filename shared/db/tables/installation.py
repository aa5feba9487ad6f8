"""Which installation this is, and how far along. Written by `shared.installation`."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Table, Text

from accessio.shared.db.tables import metadata

# One row, made with the schema.
installation = Table(
    "installation",
    metadata,
    Column("id", Text, primary_key=True),
    # Grows before each batch of manifests is written, so the store's is never higher.
    Column("position", BigInteger, nullable=False, server_default="0"),
    # The store has reached at least this. Null until a store has been met.
    Column("stored_position", BigInteger),
    Column("interruption", Text),  # an Interruption: nothing else may use the database
    # Where in the store approved files go, unless ACCESSIO_DELIVERY_URL says otherwise.
    Column("delivery_folder", Text, nullable=False, server_default="delivered"),
    Column("upgraded", Boolean, nullable=False, server_default="1"),  # the store, to this release
    Column("clock", Double, nullable=False, server_default="0"),  # about the latest time seen
)

# A backup holds its own row. A database that lacks the row lacks some of that backup.
backups = Table(
    "backups",
    metadata,
    Column("id", Text, primary_key=True),
    Column("made_at", Double, nullable=False),
)

# Of each table manifest, the revision that the database has and the one that the store has.
manifest_revisions = Table(
    "manifest_revisions",
    metadata,
    Column("folder", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("written", BigInteger, nullable=False),
)
