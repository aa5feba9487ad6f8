"""Mends the stored waits that were set while the clock was ahead."""

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.tables import whole_schema


def rewind_waits(tx: Connection, now: float) -> None:
    """Of the columns that are declared with `wait`, none is left longer than its own length."""
    for table in whole_schema().sorted_tables:
        for column in (column for column in table.columns if "longest_wait" in column.info):
            change: dict[sa.Column[float], object]
            if name := column.info["waiting_since"]:
                since = table.c[name]
                ahead, change = since > now, {column: now + (column - since), since: now}
            else:
                latest = now + column.info["longest_wait"]
                ahead, change = column > latest, {column: latest}
            tx.execute(table.update().where(ahead).values(change))
