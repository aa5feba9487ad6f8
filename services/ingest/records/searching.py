"""The query for a search, led by the index that reads the fewest rows.

Left to itself, even after ANALYZE, SQLite sorts every record with a common word: 56 ms among
300,000 records and growing with them, against 1 ms.
"""

import math
import re
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.records.tables import record_terms
from accessio.services.ingest.records.terms import flag_term, search_words
from accessio.shared.db.database import storable
from accessio.shared.db.tables.records import records
from accessio.shared.errors import BadInput
from accessio.shared.records.statuses import RecordStatus
from accessio.shared.text.dates import is_w3cdtf

MOST_SEARCH_WORDS = 12
SAMPLED = 300

Order = Literal["newest", "oldest", "date"]
Expression = sa.ColumnElement[Any]

_r, _t = records.c, record_terms.c


@dataclass(frozen=True)
class Search:
    status: RecordStatus | None = None
    source: str | None = None
    flag: str | None = None  # a flag's code, or `any`
    q: str | None = None  # whole words of the title, names or file name
    date_from: str | None = None  # of publication: 2025, 2025-11 or 2025-11-30
    date_to: str | None = None
    order: Order = "newest"
    published: bool = False  # only those with an approved version, and shown as that version


@dataclass(frozen=True)
class _Lead:
    """A term's index, or else that of these columns of the records."""

    term: str | None = None
    columns: tuple[str, ...] = ()

    def column(self, name: str) -> Expression:
        """No index serves an expression."""
        return _r[name] if name in self.columns else _r[name].concat("")


def matching(
    connection: Connection, search: Search, wanted: int
) -> tuple[sa.Select[Any], list[Expression]]:
    """The ids that match, and the keys of their order. `wanted` is how many will be read."""
    terms = search_words(search.q or "")[:MOST_SEARCH_WORDS]
    terms += [flag_term(storable(search.flag))] if search.flag else []
    given = {"source_id": search.source, "status": search.status}
    values = {name: storable(value) for name, value in given.items() if value}
    lead = _lead(connection, search, terms, values, wanted)
    query = sa.select(_r.id).where(*(lead.column(name) == values[name] for name in values))
    if search.published:
        query = query.where(_r.published_version.is_not(None))
    if search.q and search.q.strip() and not terms:
        query = query.where(sa.false())
    if lead.term:
        query = query.join_from(record_terms, records, _r.id == _t.record_id)
        query = query.where(_t.term == lead.term)
    for term in terms:
        if term != lead.term:
            also = record_terms.alias()
            query = query.where(sa.exists().where(also.c.term == term, also.c.record_id == _r.id))
    date, position = lead.column("sort_date"), _t.record_id if lead.term else _r.id
    keys: list[Expression] = [date, position] if search.order == "date" else [position]
    return query.where(*_within_dates(search, date)), keys


def _lead(
    connection: Connection, search: Search, terms: list[str], values: dict[str, str], wanted: int
) -> _Lead:
    """Also sorts `terms`, rarest first."""
    by_date = search.order == "date"
    if not terms and not (by_date and len(values) > 1):
        return _Lead(columns=(*values, "sort_date"))
    sizes = {_Lead(term): _size(connection, _t.record_id, _t.term == term) for term in terms}
    terms.sort(key=lambda term: sizes[_Lead(term)])
    if values:
        sizes[_Lead(columns=tuple(values))] = _size_of(connection, values)
    rarest = min(sizes, key=sizes.__getitem__)
    if not by_date or sizes[rarest] < SAMPLED:
        return rarest
    # An index of dates has one filter before them. Most records end up approved.
    walked = list(values)[:1] if search.status == RecordStatus.APPROVED else list(values)[-1:]
    total = _size_of(connection, {})
    matches = total * math.prod(size / total for size in sizes.values())
    rows_walked = _size_of(connection, {name: values[name] for name in walked}) * wanted / matches
    return _Lead(columns=(*walked, "sort_date")) if rows_walked < sizes[rarest] else rarest


def _size_of(connection: Connection, values: dict[str, str]) -> float:
    return _size(connection, _r.id, *(_r[name] == value for name, value in values.items()))


def _size(connection: Connection, ids: sa.Column[Any], *conditions: Expression) -> float:
    """About how many rows match, if the older ones lie as densely as the newest."""
    (newest,) = sa.select(ids).where(*conditions).order_by(ids.desc()).limit(SAMPLED).subquery().c
    spread = sa.select(sa.func.count(), sa.func.min(newest), sa.func.max(newest))
    count, low, high = connection.execute(spread).one()
    return float(count if count < SAMPLED else count * high / (high - low + 1))


def _within_dates(search: Search, date: Expression) -> list[Expression]:
    for bound in filter(None, (search.date_from, search.date_to)):
        if "T" in bound or not is_w3cdtf(bound):
            raise BadInput(f"{bound!r} should be a date such as 2025, 2025-11 or 2025-11-30")
    conditions = []
    if search.date_from:
        # A record dated 2025-11 is within a range that begins on 2025-11-01.
        conditions.append(date >= re.sub(r"(-01)+$", "", search.date_from))
    if search.date_to:
        conditions += [date > "", date <= f"{search.date_to}-99"]
    return conditions
