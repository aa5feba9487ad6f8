"""Keeps the library's own list, and the choice of outside services."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.authorities.forms import fold, keys_of_heading, near_key
from accessio.services.ingest.authorities.list_files import read_list
from accessio.services.ingest.authorities.matching import load_setup
from accessio.services.ingest.authorities.tables import (
    authority_keys,
    authority_names,
    authority_setup,
    name_lookups,
)
from accessio.services.ingest.messages import CheckNames
from accessio.services.ingest.preservation.list_manifests import MANIFESTS, NAME_LIST
from accessio.shared.db.database import insert_rows, lock, storable
from accessio.shared.db.paging import page_by_id
from accessio.shared.db.upsert import upsert
from accessio.shared.queue import outbox

# Long enough for records that were being saved during a change to be there for the check.
SETTLE_SECONDS = 5
MOST_SEARCH_WORDS = 10


class Indexed(NamedTuple):
    names: Sequence[dict[str, Any]] = ()
    keys: Sequence[dict[str, Any]] = ()


def index_list(data: bytes, name: str) -> Indexed:
    """The slow part of an import, done before the database is locked."""
    names, keys = [], []
    for number, entry in enumerate(read_list(data, name), 1):
        forms = (entry.heading, *entry.variants)
        names.append({"id": number, "words": f" {fold(' '.join(forms))}", **entry._asdict()})
        own = {key for form in forms for key in (*keys_of_heading(form), near_key(form))}
        keys += [{"key": key, "name_id": number} for key in own]
    return Indexed(names, sorted(keys, key=lambda row: str(row["key"])))


def replace_list(tx: Connection, indexed: Indexed) -> None:
    lock(tx, ["authorities"])
    for table, rows in zip((authority_names, authority_keys), indexed, strict=True):
        tx.execute(table.delete())
        insert_rows(tx, table, rows)
    _set_up(tx, list_size=len(indexed.names), imported_at=time.time() if indexed.names else None)


def choose_services(tx: Connection, loc: bool, reconciliation_url: str | None) -> None:
    lock(tx, ["authorities"])
    before = load_setup(tx)
    if (before.loc, before.reconciliation_url) != (loc, reconciliation_url):
        tx.execute(name_lookups.delete())
        _set_up(tx, loc=loc, reconciliation_url=reconciliation_url)


def search_list(connection: Connection, q: str, after: int, limit: int) -> dict[str, Any]:
    names = authority_names.c
    query = sa.select(*names["id", "heading", "uri", "variants"])
    for word in fold(storable(q)).split()[:MOST_SEARCH_WORDS]:
        query = query.where(names.words.contains(f" {word[:100]}", autoescape=True))
    return page_by_id(connection, query, after, limit, newest_first=False)


def _set_up(tx: Connection, **values: object) -> None:
    upsert(tx, authority_setup, ["id"], [{"id": 1, **values}])
    MANIFESTS.changed(tx, NAME_LIST)
    outbox.send(tx, [CheckNames()])
    if tx.dialect.name == "postgresql":  # SQLite has no other writer
        outbox.send(tx, [CheckNames()], delay=SETTLE_SECONDS)
