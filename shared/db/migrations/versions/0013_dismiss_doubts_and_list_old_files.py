"""Dismissed doubts, runs that recheck what they list, and the provenance of format 1's files."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

from accessio.shared.db.database import in_chunks
from accessio.shared.records.format_1 import files_in_format_1

revision = "0013"
down_revision = "0012"

records = sa.table("records", sa.column("id"), sa.column("origin", sa.JSON))
versions = sa.table(
    "versions",
    *map(sa.column, ("record_id", "number", "sha256", "size", "url", "created_at")),
    sa.column("files", sa.JSON),
)
history = sa.table("history", *map(sa.column, ("record_id", "version", "action", "at")))


def upgrade() -> None:
    op.create_table(
        "dismissed_doubts",
        sa.Column("source_id", sa.Text, primary_key=True),
        sa.Column("mark", sa.Text, primary_key=True),
    )
    rechecks = sa.Column("recheck_listed", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("runs", rechecks)
    tx, v = op.get_bind(), versions.c
    unlisted = v.sha256.is_not(None) & (sa.cast(v.files, sa.Text) == "[]")
    for ids in in_chunks(tx.scalars(sa.select(v.record_id).where(unlisted).distinct()).all(), 500):
        _list_files(tx, ids)


def _list_files(tx: sa.Connection, ids: Sequence[int]) -> None:
    held, happened = (_by_record(tx, table, ids) for table in (versions, history))
    rows = [
        {"_id": row.id, "_number": number, "files": files}
        for row in tx.execute(records.select().where(records.c.id.in_(ids))).all()
        for number, files in files_in_format_1(row.origin, held[row.id], happened[row.id]).items()
    ]
    one = versions.c.record_id == sa.bindparam("_id"), versions.c.number == sa.bindparam("_number")
    tx.execute(versions.update().where(*one), rows)
    # As if an embargo had ended, which has the publisher and delivery look at them again.
    published = sa.table("publications", sa.column("record_id"), sa.column("opens_on"))
    due = published.update().where(published.c.record_id.in_(ids))
    tx.execute(due.values(opens_on="1970-01-01"))


def _by_record(tx: sa.Connection, table: sa.TableClause, ids: Sequence[int]) -> dict[int, Any]:
    found = defaultdict(list)
    for row in tx.execute(table.select().where(table.c.record_id.in_(ids))):
        found[row.record_id].append(row._asdict())
    return found
