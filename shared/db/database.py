"""SQLite or Postgres, behind one interface that an event loop can wait on."""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection, Engine, exc

from accessio.shared.db import schema
from accessio.shared.db.tables import short_hash
from accessio.shared.errors import BadInput, Unavailable
from accessio.shared.settings import Settings

T = TypeVar("T")
Row = sa.Row[*tuple[Any, ...]]

CONNECTIONS = 4
SQLITE_BUSY_SECONDS = 60
# Both databases limit the parameters of one statement.
MOST_PARAMETERS = 10_000
_DEADLOCK = "40P01"
_STANDBY = "25006"  # a read-only server, as during a failover
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_FAULTY_STATEMENT = ("SQLITE_ERROR", "54")  # which waiting would not mend


class Database:
    """Opens the database and brings its schema up to date."""

    def __init__(self, settings: Settings) -> None:
        self.engine = _engine(settings)
        self.engine.update_execution_options(settings=settings)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        # Called, in the writing thread, with the kinds of message that a commit has sent.
        self.on_sent: list[Callable[[set[str]], object]] = []
        # Called first in each transaction, which it may refuse.
        self.before_writing: Callable[[Connection], None] = lambda tx: None
        self._readers = ThreadPoolExecutor(CONNECTIONS, "database-read")
        self._writers = ThreadPoolExecutor(1 if self.is_sqlite else CONNECTIONS, "database-write")
        try:
            with self.reading() as connection:
                current = schema.is_current(connection)
            if not current:
                with self.writing() as tx:
                    lock(tx, ["schema"])
                    schema.upgrade(tx)
        except exc.ProgrammingError as error:  # an unknown option, too few rights, others' tables
            cause = str(error.orig).partition("\n")[0]
            raise BadInput(f"ACCESSIO_DATABASE_URL cannot be used: {cause}") from None

    async def read(self, query: Callable[..., T], *args: Any) -> T:
        """Run `query(connection, *args)` in a thread."""

        def call() -> T:
            with self.reading() as connection:
                return query(connection, *args)

        return await asyncio.get_running_loop().run_in_executor(self._readers, call)

    async def write(self, change: Callable[..., T], *args: Any) -> T:
        """Run `change(tx, *args)` in a thread, as one durable transaction.

        After a deadlock it runs again, so it must change nothing but the database.
        """

        def call() -> T:
            while True:
                try:
                    with self.writing() as tx:
                        return change(tx, *args)
                except _Deadlock:
                    time.sleep(0.01)

        return await asyncio.get_running_loop().run_in_executor(
            self._writers, copy_context().run, call
        )

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with _outages(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with _outages(), self.engine.begin() as tx:
            if self.is_sqlite:
                # Take the write lock first: a reader that turns writer cannot wait for it.
                tx.exec_driver_sql("BEGIN IMMEDIATE")
            self.before_writing(tx)
            sent = tx.info["sent"] = set()
            # Steps that must come last, by name. Each is called with the transaction.
            last = tx.info["last"] = {}
            yield tx
            for step in last.values():
                step(tx)
        if sent:
            for listener in self.on_sent:
                listener(sent)

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        self.engine.dispose()


def settings_of(connection: Connection) -> Settings:
    """For work within a transaction, which is given nothing else."""
    settings: Settings = connection.get_execution_options()["settings"]
    return settings


def lock(tx: Connection, names: Iterable[str]) -> None:
    """Hold these names until the commit. SQLite's one writer holds everything already."""
    if tx.dialect.name == "postgresql":
        keys = sorted({int(short_hash(name)[:15], 16) for name in names})
        take = "SELECT pg_advisory_xact_lock(key) FROM unnest(CAST(:keys AS bigint[])) AS key"
        tx.execute(sa.text(take), {"keys": keys})


def insert_or(tx: Connection, table: sa.Table) -> Any:
    """An INSERT that offers `on_conflict_do_nothing` and `on_conflict_do_update`."""
    if tx.dialect.name == "postgresql":
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)
    from sqlalchemy.dialects import sqlite

    return sqlite.insert(table)


def in_chunks(values: Sequence[T], size: int = MOST_PARAMETERS) -> Iterator[Sequence[T]]:
    return (values[start : start + size] for start in range(0, len(values), size))


def where_in(
    connection: Connection, statement: Any, column: sa.ColumnElement[Any], values: Iterable[Any]
) -> list[Row]:
    """Run a statement where the column has one of any number of values. Returns its rows."""
    rows: list[Row] = []
    for chunk in in_chunks(list(values)):
        # As one parameter, or SQLAlchemy would inspect each value.
        among: sa.BindParameter[Any] = sa.bindparam(None, chunk, expanding=True)
        result = connection.execute(statement.where(column.in_(among)))
        rows += result.all() if result.returns_rows else ()
    return rows


def as_dicts(rows: Sequence[Row]) -> Iterator[dict[str, Any]]:
    """Of one query. `Row._asdict` looks up the names anew for each."""
    names = [str(name) for name in rows[0]._fields] if rows else []
    return (dict(zip(names, row, strict=True)) for row in rows)


def storable(text: str) -> str:
    """Outside text without what a text column refuses: NUL and lone surrogates."""
    return text.encode(errors="replace").decode().replace("\0", "")


class _Deadlock(Unavailable):
    pass


@contextmanager
def _outages() -> Iterator[None]:
    try:
        yield
    except exc.DBAPIError as error:
        cause = str(error.orig).partition("\n")[0]
        code = getattr(error.orig, "sqlstate", None) or getattr(error.orig, "sqlite_errorname", "")
        if code == _DEADLOCK:
            raise _Deadlock(cause) from error
        if code.startswith(_DAMAGED):
            raise Unavailable(
                "The database file is damaged. Move accessio.db* away, then run "
                "`accessio restore BACKUP` or `accessio rebuild`."
            ) from error
        is_out = isinstance(error, exc.OperationalError | exc.InterfaceError) or code == _STANDBY
        if not is_out or code.startswith(_FAULTY_STATEMENT):
            raise
        raise Unavailable(f"The database cannot be used: {cause}") from error


def _engine(settings: Settings) -> Engine:
    options: dict[str, Any] = {
        "json_serializer": lambda value: msgspec.json.encode(value).decode(),
        "json_deserializer": msgspec.json.decode,
        "hide_parameters": True,
        "pool_size": 2 * CONNECTIONS,
    }
    embedded = sa.URL.create("sqlite", database=str(settings.data_folder / "accessio.db"))
    try:
        url = sa.make_url(settings.database_url or embedded)
    except (exc.ArgumentError, ValueError):
        raise BadInput("ACCESSIO_DATABASE_URL is not a URL") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        patience = {"connect_timeout": 5, "tcp_user_timeout": 30_000}
        # Behind PgBouncer, each transaction may get another session of the server.
        unprepared = {"prepare_threshold": None}
        url = url.set(drivername="postgresql+psycopg")
        return sa.create_engine(url, connect_args=patience | unprepared, **options)
    if url.get_backend_name() != "sqlite" or not url.database:
        raise BadInput("ACCESSIO_DATABASE_URL must begin with postgresql:// or sqlite:///")
    file = Path(url.database)
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not file.exists():
        # It holds secrets, and its folder may be one that others can read.
        with suppress(OSError):  # SQLite names the cause
            file.touch(mode=0o600)
    driver = {"timeout": SQLITE_BUSY_SECONDS, "isolation_level": None}
    engine = sa.create_engine(url, connect_args=driver, **options)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # Of two processes that turn a new file to WAL together, SQLite refuses one at once.
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA synchronous=FULL")

    return engine


def freeze(connection: Connection) -> None:
    """Make a fresh connection see one moment of the database, without holding up its writers."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN")
    else:
        connection.execution_options(isolation_level="REPEATABLE READ")


def insert_rows(tx: Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """All rows give the same columns."""
    if not rows:
        return
    if tx.dialect.name == "postgresql":
        # With RETURNING, SQLAlchemy sends many rows in a statement, and not one statement a row.
        tx.execute(table.insert().returning(next(iter(table.c))), rows)
        return
    # A column at a time: SQLAlchemy's work on each row takes longer than SQLite's.
    columns = []
    for name in rows[0]:
        convert = table.c[name].type.dialect_impl(tx.dialect).bind_processor(tx.dialect)
        values = map(itemgetter(name), rows)
        columns.append(map(convert, values) if convert else values)
    insert_tuples(tx, table, list(rows[0]), list(zip(*columns, strict=True)))


def insert_tuples(
    tx: Connection, table: sa.Table, names: Sequence[str], rows: list[tuple[Any, ...]]
) -> None:
    """Into SQLite, of values as it stores them."""
    quote, places = tx.dialect.identifier_preparer.quote, ", ".join("?" * len(names))
    into = f"{quote(table.name)} ({', '.join(map(quote, names))})"
    tx.exec_driver_sql(f"INSERT INTO {into} VALUES ({places})", rows)
