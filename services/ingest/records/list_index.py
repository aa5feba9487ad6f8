"""The index behind the lists of records: words of titles, names, numbers and file names, and flags.

It needs no file's text, so it catches up before each answer, and staff see their own changes.
"""

import re
import threading
from collections.abc import Collection, Iterator, Sequence
from weakref import WeakKeyDictionary

import sqlalchemy as sa
import tantivy
from sqlalchemy import Connection, Engine
from tantivy import Document, FieldType, Order, Query

from accessio.services.ingest.records.scans import IS_SCAN, SCAN
from accessio.services.ingest.records.terms import terms_of
from accessio.shared.context import Context
from accessio.shared.db.database import Row, in_chunks, settings_of
from accessio.shared.db.tables.records import records, versions, with_version
from accessio.shared.records.searchable import of_records
from accessio.shared.search.index import Index, Snapshot, all_of, schema_builder, terms_filter
from accessio.shared.search.tracking import State, Tracker, stamp_of

RECORDS_A_COMMIT = 50_000
RECORDS_A_QUERY = 2000
IDS_A_DAY = 10**10

_r, _v = records.c, versions.c
# Flags can change without a revision.
_FACTS = (_r.id, _r.revision, _r.updated_at, sa.cast(_v.flags, sa.Text).label("marks"), IS_SCAN)
_STATES = sa.select(*_FACTS).select_from(with_version())
_LISTED = _STATES.add_columns(
    *_r["source_id", "status", "sort_date", "published_version"],
    *_v["title", "names", "flags", "mods"],
    sa.func.coalesce(_v.filename, _r.filename).label("filename"),
)


def _schema() -> tantivy.Schema:
    builder = schema_builder()
    builder.add_text_field("word", tokenizer_name="whitespace", index_option="basic")
    for name in ("flag", "source", "status"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    builder.add_boolean_field("published", indexed=True)
    builder.add_integer_field("dated", fast=True)
    return builder.build()


_SCHEMA = _schema()


def having(**values: object) -> Query:
    return terms_filter(_SCHEMA, **values)


def with_any_word(words: Sequence[str]) -> Query:
    return Query.term_set_query(_SCHEMA, "word", words)


def between(key: str, lowest: int | None, highest: int | None) -> Query:
    return Query.range_query(_SCHEMA, key, FieldType.Integer, lowest, highest)


def dated(date: str, record_id: int = 0) -> int:
    """One number that sorts as the date and then the id do."""
    return int(re.sub(r"\D", "", date)[:8].ljust(8, "0")) * IDS_A_DAY + min(
        record_id, IDS_A_DAY - 1
    )


def listed_ids(
    connection: Connection, conditions: Sequence[Query], key: str, forwards: bool, limit: int
) -> list[int]:
    """In the order of `id` or `dated`. What the caller has yet to commit is not seen."""
    searcher = _list_index(connection).caught_up(connection.engine).searcher
    order, most = Order.Asc if forwards else Order.Desc, min(limit, searcher.num_docs + 1)
    found = searcher.search(all_of(*conditions), most, False, key, order=order)
    return [value % IDS_A_DAY for value, _ in found.hits]


def count_listed(connection: Connection, conditions: Sequence[Query]) -> int:
    return _list_index(connection).caught_up(connection.engine).count_of(all_of(*conditions))


async def follow_records(context: Context) -> None:
    """So that no reviewer waits for more than the latest changes."""
    index = await context.database.read(_list_index)
    # A commit at a time, so that a stop need not wait for a whole collection.
    while await context.database.read(index.advance):
        pass


class _ListIndex:
    def __init__(self, index: Index) -> None:
        self._tracker, self._writing = Tracker(index, _states), threading.Lock()

    def caught_up(self, engine: Engine) -> Snapshot:
        with engine.connect() as connection:
            while self.advance(connection):
                pass
            return self._tracker.look(connection).snapshot

    def advance(self, connection: Connection) -> bool:
        """Whether more than the latest changes may be left."""
        with self._writing:
            self._tracker.look(connection)
            if ids := self._tracker.waiting(RECORDS_A_COMMIT):
                self._tracker.put(ids, _documents(connection, ids))
            return len(ids) == RECORDS_A_COMMIT


_indexes: WeakKeyDictionary[Engine, _ListIndex] = WeakKeyDictionary()


def _list_index(connection: Connection) -> _ListIndex:
    folder = settings_of(connection).data_folder / "lists"
    return _indexes.get(connection.engine) or _indexes.setdefault(
        connection.engine, _ListIndex(Index(folder, _SCHEMA))
    )


def _states(connection: Connection, ids: Collection[int] | None) -> Iterator[State]:
    return (State(row[0], stamp_of(*row)) for row in of_records(connection, _STATES, ids))


def _documents(connection: Connection, ids: Sequence[int]) -> Iterator[Document]:
    for some in in_chunks(sorted(ids), RECORDS_A_QUERY):
        yield from map(_document, of_records(connection, _LISTED, some))


def _document(row: Row) -> Document:
    id_, *_, is_scan = facts = row[: len(_FACTS)]
    source, status, date, published, title, names, flags, mods, filename = row[len(_FACTS) :]
    codes = [flag["code"] for flag in flags] + [SCAN] * bool(is_scan)
    values = {
        "id": id_,
        "stamp": stamp_of(*facts),
        "stamped": True,
        "word": " ".join(terms_of(title, names, filename, mods)),
        "flag": codes + ["any"] * bool(codes),
        "source": source,
        "status": status,
        "published": published is not None,
        "dated": dated(date, id_),
    }
    return Document.from_dict(values, _SCHEMA)
