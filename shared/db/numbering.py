"""The numbers that tables give their rows. None is ever given twice."""

import sqlalchemy as sa
from sqlalchemy import Connection

_sequences = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


def last_number(connection: Connection, table: sa.Table) -> int:
    """The numbers of deleted rows count too: they must not come again."""
    if (column := table.autoincrement_column) is None:
        return 0
    if connection.dialect.name == "sqlite":
        given = connection.scalar(sa.select(_sequences.c.seq).filter_by(name=table.name))
    else:
        sequence = sa.func.pg_get_serial_sequence(table.name, column.name)
        given = connection.scalar(sa.func.pg_sequence_last_value(sequence))
    return int(max(given or 0, connection.scalar(sa.func.max(column)) or 0))


def skip_numbers(tx: Connection, table: sa.Table, last: int) -> None:
    """New rows are numbered from above `last`."""
    if (column := table.autoincrement_column) is None:
        return
    if not (last := max(last, last_number(tx, table))):
        return
    if tx.dialect.name == "postgresql":
        sequence = sa.func.pg_get_serial_sequence(table.name, column.name)
        tx.execute(sa.select(sa.func.setval(sequence, last)))
    elif table.dialect_options["sqlite"]["autoincrement"]:
        tx.execute(_sequences.delete().filter_by(name=table.name))
        tx.execute(_sequences.insert().values(name=table.name, seq=last))
