"""Copies files and tables to another store and database, and reads the copy back."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import Database, lock
from accessio.shared.db.numbering import last_number, skip_numbers
from accessio.shared.db.tables import whole_schema
from accessio.shared.db.tables.installation import installation
from accessio.shared.errors import AccessioError, Conflict
from accessio.shared.installation.marks import is_mark
from accessio.shared.processes.batching import each_at_once
from accessio.shared.storage.store import Store

FILES_AT_A_TIME = 16
ROWS_AT_A_TIME = 500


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
        _copy_rows(origin, tx, table)
        summary = _summary(origin, table)
        if _summary(tx, table) != summary:
            raise AccessioError(f"The copy of the table `{table.name}` differs from the original")
        skip_numbers(tx, table, last_number(origin, table))
        total += summary[0]
    if tx.dialect.name == "postgresql":
        tx.exec_driver_sql("ANALYZE")
    return total


def _rows(connection: Connection, table: sa.Table) -> Iterator[tuple[Any, ...]]:
    # JSON as its text, which keeps a JSON null apart from no value.
    columns = (sa.cast(c, sa.Text) if isinstance(c.type, sa.JSON) else c for c in table.columns)
    return map(
        tuple, connection.execute(sa.select(*columns).execution_options(yield_per=ROWS_AT_A_TIME))
    )


def _copy_rows(origin: Connection, tx: Connection, table: sa.Table) -> None:
    quote = tx.dialect.identifier_preparer.quote
    columns = ", ".join(quote(column.name) for column in table.columns)
    if tx.dialect.name == "sqlite":
        places = ", ".join("?" * len(table.columns))
        rows = _rows(origin, table)
        while some := list(islice(rows, ROWS_AT_A_TIME)):
            tx.exec_driver_sql(
                f"INSERT INTO {quote(table.name)} ({columns}) VALUES ({places})", some
            )
        return
    import psycopg

    cursor: Any = tx.connection.cursor()
    try:
        with cursor.copy(f"COPY {quote(table.name)} ({columns}) FROM STDIN") as copy:
            for row in _rows(origin, table):
                copy.write_row(row)
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0]
        raise AccessioError(f"The table `{table.name}` cannot be copied: {cause}") from None


def _summary(connection: Connection, table: sa.Table) -> tuple[int, int]:
    """The count of rows and the sum of their digests: the databases sort text differently."""
    count = total = 0
    for row in _rows(connection, table):
        count += 1
        total += int.from_bytes(hashlib.sha256(msgspec.msgpack.encode(row)).digest())
    return count, total
