"""Table manifests: the rows of one thing, such as a crawl, as gzipped JSON lines.

Only a thing's latest revision is kept.
"""

import gzip
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.context import Context
from accessio.shared.db.database import freeze, insert_or
from accessio.shared.db.tables.installation import manifest_revisions
from accessio.shared.db.upsert import insert_missing, upsert
from accessio.shared.manifests.keys import tables_key, tables_named
from accessio.shared.manifests.sealing import FORMAT, require_known_format
from accessio.shared.processes.batching import each_at_once
from accessio.shared.queue import outbox
from accessio.shared.queue.messages.preservation import WriteTableManifest
from accessio.shared.service import Commit, Handler

ROWS_AT_A_TIME = 1000

_r = manifest_revisions.c


class Rows(NamedTuple):
    table: sa.Table
    where: sa.ColumnElement[bool] = sa.true()
    # Written in place of the values of these columns, which may be secret.
    blanks: Mapping[str, Any] = {}
    # Other things may have the same rows, so reinstating only adds them.
    shared: bool = False


class _Written(NamedTuple):
    name: str
    revision: int
    before: int


@dataclass(frozen=True)
class TableManifests:
    """The things that one service keeps manifests of, each under a name."""

    folder: str
    message: type[WriteTableManifest]
    names: Callable[[Connection], Iterable[str]]  # of all that should have one
    rows: Callable[[str], Sequence[Rows]]  # a table's conditions may rest on the tables before it
    # Makes safe what a lost change may have closed.
    after_loss: Callable[[Connection, str], None] = lambda tx, name: None

    @property
    def handler(self) -> Handler[Any]:
        return Handler(self.message, self._handle, batch=100)

    def changed(self, tx: Connection, *names: str) -> None:
        insert = insert_or(tx, manifest_revisions).values(folder=self.folder, revision=1, written=0)
        count = {"revision": _r.revision + 1}
        if rows := [{"name": name} for name in sorted(set(names))]:
            tx.execute(
                insert.on_conflict_do_update(index_elements=["folder", "name"], set_=count), rows
            )
            outbox.send(tx, (self.message(name=name) for name in set(names)))

    def add_missing(self, tx: Connection) -> None:
        self.changed(tx, *set(self.names(tx)) - self.revisions(tx).keys())

    def revisions(self, connection: Connection) -> dict[str, int]:
        ours = sa.select(_r.name, _r.revision).filter_by(folder=self.folder)
        return {row.name: row.revision for row in connection.execute(ours)}

    async def write(self, context: Context, name: str) -> _Written:
        with context.store.spool() as path:
            written = await context.database.read(self._dump, name, path)
            await context.store.put_file(tables_key(self.folder, name, written.revision), path)
        return written

    def reinstate(self, tx: Connection, name: str, revision: int, path: Path) -> None:
        parts = self.rows(name)
        for part in reversed(parts):
            if not part.shared:
                tx.execute(part.table.delete().where(part.where))
        tables = {part.table.name: part.table for part in parts}
        for table_name, lines in groupby(_lines(path), lambda line: line["table"]):
            table = tables[table_name]
            rows = (_decoded(table, line["row"]) for line in lines)
            while some := list(islice(rows, ROWS_AT_A_TIME)):
                insert_missing(tx, table, some)
        self._take_revision(tx, name, revision)

    def supersede(self, tx: Connection, name: str, revision: int) -> None:
        """Have a damaged manifest replaced by what the database knows."""
        self._take_revision(tx, name, revision)
        self.after_loss(tx, name)
        self.changed(tx, name)

    def _take_revision(self, tx: Connection, name: str, revision: int) -> None:
        level = {"revision": revision, "written": revision}
        upsert(
            tx,
            manifest_revisions,
            ["folder", "name"],
            [{"folder": self.folder, "name": name, **level}],
        )

    async def _handle(self, context: Context, batch: list[WriteTableManifest]) -> Commit:
        await context.installation.check_writable()
        names = sorted({message.name for message in batch})
        done = await each_at_once(lambda name: self.write(context, name), names)
        await context.installation.advance({})
        outdated = [
            tables_key(self.folder, name, earlier)
            for name, revision, before in done
            for earlier in range(max(before, 1), revision)
        ]
        await each_at_once(context.store.delete, outdated)

        def commit(tx: Connection) -> None:
            for name, revision, _ in done:
                note = manifest_revisions.update().filter_by(folder=self.folder, name=name)
                # If another replica has overtaken us, what we wrote has to go again.
                if tx.scalar(note.values(written=revision).returning(_r.revision)) != revision:
                    outbox.send(tx, [self.message(name=name)])
            context.installation.confirm(tx)

        return commit

    def _dump(self, connection: Connection, name: str, path: Path) -> _Written:
        freeze(connection)
        ours = sa.select(_r.revision, _r.written).filter_by(folder=self.folder, name=name)
        written = _Written(name, *connection.execute(ours).one())
        with gzip.GzipFile(path, "wb", compresslevel=3, mtime=0) as file:
            encoder = msgspec.json.Encoder()
            file.write(encoder.encode_lines([{"format": FORMAT}]))
            for table, where, blanks, _ in self.rows(name):
                names = [str(column.name) for column in table.columns]
                query = table.select().where(where).execution_options(yield_per=ROWS_AT_A_TIME)
                for rows in connection.execute(query).partitions():
                    lines = (
                        {
                            "table": str(table.name),
                            "row": {**dict(zip(names, row, strict=True)), **blanks},
                        }
                        for row in rows
                    )
                    file.write(encoder.encode_lines(lines))
        return written


def superseded_keys(connection: Connection, keys: Iterable[str]) -> list[str]:
    """Those of `keys` that are table manifests from before the one that was last written."""
    written = {
        (r.folder, r.name): r.written for r in connection.execute(manifest_revisions.select())
    }
    named = {key: found for key in keys if (found := tables_named(key))}
    return [key for key, found in named.items() if found[2] < written.get(found[:2], 0)]


def _lines(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path) as file:
        require_known_format(msgspec.json.decode(file.readline())["format"], path.name)
        yield from map(msgspec.json.decode, file)


def _decoded(table: sa.Table, row: dict[str, Any]) -> dict[str, Any]:
    for column in table.columns:
        if isinstance(column.type, sa.LargeBinary) and row.get(column.name) is not None:
            row[column.name] = b64decode(row[column.name])
    return row
