"""Insert-or-replace, on both databases."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import insert_or


def upsert(
    tx: Connection, table: sa.Table, unique: Sequence[str], rows: list[dict[str, Any]]
) -> None:
    """All rows give the same columns. Those that they do not give keep their values."""
    if rows:
        insert = insert_or(tx, table)
        changed = {name: insert.excluded[name] for name in rows[0] if name not in unique}
        tx.execute(insert.on_conflict_do_update(index_elements=unique, set_=changed), rows)


def insert_missing(tx: Connection, table: sa.Table, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        tx.execute(insert_or(tx, table).on_conflict_do_nothing(), rows)
