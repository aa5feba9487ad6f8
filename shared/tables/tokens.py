"""API tokens. Only a token's hash is kept."""

from sqlalchemy import JSON, BigInteger, Column, Double, Table, Text

from accessio.shared.tables import Serial, metadata

tokens = Table(
    "tokens",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("name", Text, nullable=False),
    Column("sha256", Text, nullable=False, unique=True),
    Column("scopes", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("made_by", Text),  # null if it is from a release that did not note that
    Column("user_id", BigInteger),  # the account that it depends on
    sqlite_autoincrement=True,
)
