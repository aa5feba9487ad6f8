"""Insert-or-replace, on both databases."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import insert_or

Row = dict[str, Any]


def upsert(
    tx: Connection,
    table: sa.Table,
    unique: Sequence[str],
    rows: list[Row],
    kept: Sequence[str] = (),
) -> None:
    """All rows give the same columns. Others keep their values, and so do those in `kept`."""
    if rows:
        insert = insert_or(tx, table)
        changed = {name: insert.excluded[name] for name in rows[0] if name not in (*unique, *kept)}
        tx.execute(insert.on_conflict_do_update(index_elements=unique, set_=changed), rows)


def insert_missing(tx: Connection, table: sa.Table, rows: Sequence[Row]) -> None:
    if rows:
        tx.execute(insert_or(tx, table).on_conflict_do_nothing(), rows)


def newly_inserted(tx: Connection, column: sa.Column[Any], rows: Sequence[Row]) -> Sequence[Any]:
    """Insert those of the rows that the column's table lacks, and return their values of it."""
    insert = insert_or(tx, column.table).on_conflict_do_nothing().returning(column)
    return tx.scalars(insert, rows).all() if rows else []
