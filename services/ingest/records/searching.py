"""The records that a list shows. Words and flags are looked up in its index, the rest in SQL."""

import re
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection
from tantivy import Query

from accessio.services.ingest.records.list_index import (
    IDS_A_DAY,
    between,
    count_listed,
    dated,
    having,
    listed_ids,
)
from accessio.services.ingest.records.terms import search_words
from accessio.shared.db.database import storable
from accessio.shared.db.tables.records import records
from accessio.shared.errors import BadInput
from accessio.shared.records.statuses import RecordStatus
from accessio.shared.text.dates import is_w3cdtf

MOST_SEARCH_WORDS = 12
ALL = 2**31 - 1

Order = Literal["newest", "oldest", "date"]

_r = records.c


@dataclass(frozen=True)
class Search:
    status: RecordStatus | None = None
    source: str | None = None
    flag: str | None = None  # a flag's code, or `any`
    q: str | None = None  # whole words of the title, names, numbers or file name
    date_from: str | None = None  # of publication: 2025, 2025-11 or 2025-11-30
    date_to: str | None = None
    order: Order = "newest"
    published: bool = False  # only those with an approved version, and shown as that version


class Cursor(NamedTuple):
    """The last record of the page before."""

    date: str
    id: int


def matching(
    connection: Connection, search: Search, after: Cursor | None = None, limit: int = ALL
) -> list[int]:
    forwards, by_date = search.order == "oldest", search.order == "date"
    if conditions := _for_index(search):
        key = "dated" if by_date else "id"
        if after:
            last = dated(*after) if by_date else after.id
            conditions.append(between(key, *((last + 1, None) if forwards else (None, last - 1))))
        return listed_ids(connection, conditions, key, forwards, limit)
    query, keys = _for_table(search), [_r.sort_date, _r.id] if by_date else [_r.id]
    if after:
        values = [sa.literal(after.date), sa.literal(after.id, sa.BigInteger)]
        here, there = sa.tuple_(*keys), sa.tuple_(*values[-len(keys) :])
        query = query.where(here > there if forwards else here < there)
    page = query.order_by(*(key if forwards else key.desc() for key in keys)).limit(limit)
    return list(connection.scalars(page))


def selection(connection: Connection, search: Search) -> sa.Select[Any]:
    """The ids of all that match, as a query to build on."""
    if not _for_index(search):
        return _for_table(search)
    # Written into the statement, as both databases limit its parameters.
    ids = matching(connection, search)
    among = _r.id.in_(sa.bindparam("ids", ids, expanding=True, literal_execute=True))
    return _for_table(search).where(among)


def count_matching(connection: Connection, search: Search, most: int) -> int:
    if conditions := _for_index(search):
        return min(count_listed(connection, conditions), most)
    found = _for_table(search).limit(most).subquery()
    return connection.scalar(sa.select(sa.func.count()).select_from(found)) or 0


def _for_index(search: Search) -> list[Query]:
    """Empty where the table answers. Its indexes of dates have one filter before them."""
    q = (search.q or "").strip()
    if not (q or search.flag or (search.order == "date" and search.source and search.status)):
        return []
    words = search_words(q)[:MOST_SEARCH_WORDS]
    conditions = [having(word=word) for word in words] if words or not q else [Query.empty_query()]
    given = {"source": search.source, "status": search.status, "flag": search.flag}
    conditions += [having(**{name: storable(value)}) for name, value in given.items() if value]
    if search.published:
        conditions.append(having(published=True))
    earliest, latest = _dates(search)
    if earliest:
        conditions.append(between("dated", dated(earliest), None))
    if latest:
        conditions.append(between("dated", IDS_A_DAY, dated(latest, IDS_A_DAY)))
    return conditions


def _for_table(search: Search) -> sa.Select[Any]:
    """By all but words and flags."""
    given = {"source_id": search.source, "status": search.status}
    query = sa.select(_r.id).where(*(_r[k] == storable(v) for k, v in given.items() if v))
    if search.published:
        query = query.where(_r.published_version.is_not(None))
    earliest, latest = _dates(search)
    if earliest:
        query = query.where(_r.sort_date >= earliest)
    return query.where(_r.sort_date > "", _r.sort_date <= latest) if latest else query


def _dates(search: Search) -> tuple[str | None, str | None]:
    for bound in filter(None, (search.date_from, search.date_to)):
        if "T" in bound or not is_w3cdtf(bound):
            raise BadInput(f"{bound!r} should be a date such as 2025, 2025-11 or 2025-11-30")
    # A record dated 2025-11 is within a range that begins on 2025-11-01.
    earliest = search.date_from and re.sub(r"(-01)+$", "", search.date_from)
    return earliest, search.date_to and f"{search.date_to}-99-99"
