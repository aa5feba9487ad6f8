"""Each record's history, and the terms that it is found by."""

from sqlalchemy import JSON, BigInteger, Column, Double, Integer, Table, Text

from accessio.shared.db.tables import metadata

history = Table(
    "history",
    metadata,
    Column("record_id", BigInteger, primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("at", Double, nullable=False),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("note", Text, nullable=False),
    Column("undo", JSON(none_as_null=True)),  # the state before a decision
)


# What a record is found by: its words, and `flag:CODE` for each flag. A plain table,
# so that search is the same on both databases and reads no more rows than it shows.
record_terms = Table(
    "record_terms",
    metadata,
    Column("term", Text, primary_key=True),
    Column("record_id", BigInteger, primary_key=True),
    sqlite_with_rowid=False,
)
