"""The addresses whose captures are taken down."""

from sqlalchemy import JSON, BigInteger, Column, Double, Table, Text, exists, or_

from accessio.shared.db.tables import Serial, metadata
from accessio.shared.db.tables.preservation import takedowns

capture_takedowns = Table(
    "capture_takedowns",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("address_key", Text, nullable=False, index=True),
    Column("url", Text),  # null where a record's takedown is the cause: that keeps no address
    Column("record_id", BigInteger),
    Column("files", JSON, nullable=False),  # the SHA-256 of each document that stood there
    Column("at", Double, nullable=False),
    Column("actor", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("lifted_at", Double),
)

_t = capture_takedowns.c
_record_is_down = exists().where(
    takedowns.c.record_id == _t.record_id, takedowns.c.lifted_at.is_(None)
)
IN_FORCE = _t.lifted_at.is_(None) & or_(_t.record_id.is_(None), _record_is_down)
