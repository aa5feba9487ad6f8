"""The terms that each record is found by."""

from sqlalchemy import BigInteger, Column, Table, Text

from accessio.shared.db.tables import metadata
from accessio.shared.db.tables.records import history as history

# What a record is found by: its words, and `flag:CODE` for each flag. A plain table,
# so that search is the same on both databases and reads no more rows than it shows.
record_terms = Table(
    "record_terms",
    metadata,
    Column("term", Text, primary_key=True),
    Column("record_id", BigInteger, primary_key=True),
    sqlite_with_rowid=False,
)
