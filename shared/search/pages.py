"""Lets any service put pages into search beside the records, within its own transaction."""

import time
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import sqlalchemy as sa
from msgspec import Struct
from sqlalchemy import Connection

from accessio.shared.db.database import Row, storable, where_in
from accessio.shared.db.tables import short_hash
from accessio.shared.db.tables.search import search_pages
from accessio.shared.db.upsert import upsert
from accessio.shared.search import journal

MOST_CHARACTERS = 200_000

_p = search_pages.c


class WebPage(Struct, kw_only=True):
    url: str  # where it was published. One page of a collection has it
    address: str  # where a hit leads: our own path, from its first slash, or a whole address
    source: str  # its collection's name for readers, which is its value of the facet `source`
    title: str
    text: str
    date: str | None = None  # as 2025-11-30


def put_pages(
    tx: Connection, collection: str, pages: Iterable[WebPage], *, is_public: bool = True
) -> None:
    """`collection` is the caller's own key, such as `crawl:12`. Staff find every page."""
    common = {"collection": collection, "is_public": is_public, "updated_at": time.time()}
    rows = {short_hash(page.url): _row(page) | common for page in pages}
    upsert(tx, search_pages, ["collection", "url_hash"], list(rows.values()))
    ours = sa.select(_p.id).filter_by(collection=collection)
    _note(tx, where_in(tx, ours, _p.url_hash, rows))


def remove_pages(tx: Connection, collection: str, urls: Collection[str] | None = None) -> None:
    """These, or else all of the collection. No later answer has them."""
    delete = search_pages.delete().filter_by(collection=collection).returning(_p.id)
    if urls is None:
        _note(tx, tx.execute(delete))
    else:
        _note(tx, where_in(tx, delete, _p.url_hash, map(short_hash, urls)))


def page_states(connection: Connection, entries: Collection[int] | None) -> Sequence[Row]:
    query = sa.select((-_p.id).label("id"), _p.is_public, _p.updated_at)
    if entries is None:
        return connection.execute(query).all()
    return where_in(connection, query, _p.id, (-entry for entry in entries if entry < 0))


def whole_pages(connection: Connection, entries: Collection[int]) -> dict[int, Row]:
    ids = (-entry for entry in entries if entry < 0)
    return {-row.id: row for row in where_in(connection, search_pages.select(), _p.id, ids)}


def _row(page: WebPage) -> dict[str, Any]:
    texts = {name: getattr(page, name) for name in ("url", "address", "source", "title", "text")}
    row = {name: storable(text[:MOST_CHARACTERS]) for name, text in texts.items()}
    return {**row, "url_hash": short_hash(page.url), "date": page.date}


def _note(tx: Connection, rows: Iterable[Any]) -> None:
    journal.note(tx, (-row.id for row in rows))
