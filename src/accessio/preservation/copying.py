"""Copies files and tables to another store and database, and reads the copy back."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import Database, insert_tuples, lock
from accessio.shared.db.numbering import last_number, skip_numbers
from accessio.shared.db.tables import whole_schema
from accessio.shared.db.tables.installation import installation
from accessio.shared.errors import AccessioError, Conflict
from accessio.shared.installation.marks import is_mark
from accessio.shared.processes.batching import each_at_once
from accessio.shared.storage.store import Store

FILES_AT_A_TIME = 16
ROWS_AT_A_TIME = 500

Rows = list[tuple[Any, ...]]


@contextmanager
def sole_use(embedded: Database) -> Iterator[Connection]:
    """Keeps every other process out: what one wrote later would be left behind."""
    embedded.engine.dispose()
    with embedded.engine.connect() as connection:
        try:
            for statement in ("PRAGMA busy_timeout=1000", "PRAGMA locking_mode=EXCLUSIVE"):
                connection.exec_driver_sql(statement)
            connection.exec_driver_sql("BEGIN EXCLUSIVE")
        except sa.exc.OperationalError:
            raise Conflict("The installation is in use. Stop `accessio serve` first.") from None
        yield connection


def is_unused(connection: Connection) -> bool:
    return _first_used(connection) is None


def require_empty(target: Connection) -> None:
    if table := _first_used(target):
        raise Conflict(
            f"The new database already has rows in `{table}`. Name an empty one, that no service "
            "has used yet. Embedded, move accessio.db* away."
        )


def _first_used(connection: Connection) -> str | None:
    for table in whole_schema().sorted_tables:
        if table is not installation and connection.execute(table.select().limit(1)).first():
            return table.name
    return None


def clear_tables(tx: Connection) -> None:
    for table in whole_schema().sorted_tables:
        if table is not installation:
            tx.execute(table.delete())


async def copy_files(origin: Store, target: Store, advance: Callable[[], object]) -> int:
    """Files that an interrupted try has copied are only verified."""
    keys = [key async for key in origin.keys("") if not is_mark(key)]

    async def copy(key: str) -> None:
        if await target.size(key) is None:
            await copy_file(origin, target, key)
        elif await target.sha256(key) != await origin.sha256(key):
            raise AccessioError(f"{key} in the new store differs from the original")
        advance()

    await each_at_once(copy, keys, FILES_AT_A_TIME)
    return len(keys)


async def copy_file(origin: Store, target: Store, key: str) -> None:
    with target.spool() as path:
        sha256 = await origin.download(key, path)
        await target.put_file(key, path)
    if await target.sha256(key) != sha256:
        raise AccessioError(f"{key} in the new store differs from the original")


def copy_tables(origin: Connection, tx: Connection) -> int:
    """Returns the number of rows. A difference raises, so that nothing is committed."""
    lock(tx, ["relocation"])
    require_empty(tx)
    tx.execute(installation.delete())
    total = 0
    for table in whole_schema().sorted_tables:
        read, written = _Summary(), _Summary()
        _write_rows(tx, table, map(read.add, _rows(origin, table)))
        for some in _rows(tx, table):
            written.add(some)
        if written != read:
            raise AccessioError(f"The copy of the table `{table.name}` differs from the original")
        skip_numbers(tx, table, last_number(origin, table))
        total += read.count
    if tx.dialect.name == "postgresql":
        tx.exec_driver_sql("ANALYZE")
    return total


def _rows(connection: Connection, table: sa.Table) -> Iterator[Rows]:
    # JSON as its text, which keeps a JSON null apart from no value.
    columns = (sa.cast(c, sa.Text) if isinstance(c.type, sa.JSON) else c for c in table.columns)
    found = connection.execute(sa.select(*columns).execution_options(yield_per=ROWS_AT_A_TIME))
    return (list(map(tuple, some)) for some in found.partitions())


def _write_rows(tx: Connection, table: sa.Table, rows: Iterator[Rows]) -> None:
    names = [column.name for column in table.columns]
    if tx.dialect.name == "sqlite":
        for some in rows:
            insert_tuples(tx, table, names, some)
        return
    import psycopg

    quote = tx.dialect.identifier_preparer.quote
    columns = ", ".join(map(quote, names))
    cursor: Any = tx.connection.cursor()
    try:
        with cursor.copy(f"COPY {quote(table.name)} ({columns}) FROM STDIN") as copy:
            for row in chain.from_iterable(rows):
                copy.write_row(row)
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0]
        raise AccessioError(f"The table `{table.name}` cannot be copied: {cause}") from None


@dataclass
class _Summary:
    """The count of rows and the sum of their digests: the databases sort text differently."""

    count: int = 0
    total: int = 0

    def add(self, rows: Rows) -> Rows:
        self.count += len(rows)
        digests = (hashlib.sha256(row).digest() for row in map(msgspec.msgpack.encode, rows))
        self.total += sum(map(int.from_bytes, digests))
        return rows
