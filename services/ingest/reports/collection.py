"""Sums up what was collected in a period, by date of accession."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from accessio.shared.db.tables.finding_aids import (
    accessions,
    alterations,
    presences,
    unindexed_records,
)
from accessio.shared.errors import BadInput
from accessio.shared.records.files import MAIN
from accessio.shared.sources.saved import names_by_id
from accessio.shared.text.w3c_time import DAY

# The longest period that is charted by the day, and by the month.
MOST_DAYS, MOST_MONTHS = 62, 60

_a, _p, _c = accessions.c, presences.c, alterations.c


class Figures(BaseModel):
    records: int = Field(0, description="That arrived in the period, and were not rejected.")
    waiting: int = Field(0, description="Of those, not yet approved.")
    pages: int = Field(0, description="Of their main files.")
    bytes: int = Field(0, description="Of all files of their present versions.")
    only_here: int = Field(0, description="Of those, now gone from the publisher.")
    revisions: int = Field(
        0, description="Publishers' changes caught in the period, in any record."
    )
    found_gone: int = Field(0, description="Records found gone in the period, whenever they came.")


class SourceFigures(Figures):
    source: str
    name: str


class Step(BaseModel):
    period: str = Field(description="A day, a month or a year.")
    records: int


class Collected(BaseModel):
    since: date
    until: date
    total: Figures
    sources: list[SourceFigures]
    timeline: list[Step]
    uncounted: int = Field(description="Records that have just changed, and may be miscounted.")


def collected(connection: Connection, since: date | None, until: date | None) -> Collected:
    """Both days count, in UTC. Without them it is from the first accession, and until today."""
    until = until or max(datetime.now(UTC).date(), since or date.min)
    first = connection.scalar(sa.select(sa.func.min(_a.day)))
    since = since or min(date.fromisoformat(first) if first else until, until)
    if since > until:
        raise BadInput(f"The period's first day, {since}, is after its last, {until}.")
    arrived = _a.day.between(since.isoformat(), until.isoformat())
    start, last = (datetime(*day.timetuple()[:3], tzinfo=UTC).timestamp() for day in (since, until))
    gone = (_p.record_id == _a.record_id) & (_p.number == MAIN) & _p.gone_at.is_not(None)
    count, distinct = sa.func.count(), sa.func.count(_a.record_id.distinct())
    sums = (
        sa.select(
            _a.source_id,
            count.label("records"),
            count.filter(_a.is_waiting).label("waiting"),
            *(sa.func.sum(column).label(column.name) for column in _a["pages", "bytes"]),
        ).where(arrived),
        sa.select(_a.source_id, distinct.label("only_here")).where(gone, arrived),
        sa.select(_a.source_id, distinct.label("found_gone")).where(
            gone, _p.gone_at >= start, _p.gone_at < last + DAY
        ),
        sa.select(_c.source_id, count.label("revisions")).where(
            _c.is_public == sa.false(), _c.noticed_at >= start, _c.noticed_at < last + DAY
        ),
    )
    by_source: dict[str, Counter[str]] = defaultdict(Counter)
    for query in sums:
        for row in connection.execute(query.group_by(query.selected_columns.source_id)):
            figures = row._asdict()
            by_source[figures.pop("source_id")].update({k: int(n) for k, n in figures.items()})
    names = names_by_id(connection)
    sources = [SourceFigures(source=s, name=names.get(s, s), **n) for s, n in by_source.items()]
    by_day = sa.select(_a.day, count).where(arrived).group_by(_a.day)
    return Collected(
        since=since,
        until=until,
        total=Figures(**sum(by_source.values(), Counter())),
        sources=sorted(sources, key=lambda one: (-one.records, one.name.casefold())),
        timeline=list(_timeline(since, until, dict(connection.execute(by_day).all()))),
        uncounted=connection.scalar(sa.select(count).select_from(unindexed_records)) or 0,
    )


def _timeline(since: date, until: date, by_day: dict[str, int]) -> Iterator[Step]:
    months = range(since.year * 12 + since.month - 1, until.year * 12 + until.month)
    if (days := (until - since).days + 1) <= MOST_DAYS:
        periods = [(since + timedelta(n)).isoformat() for n in range(days)]
    elif len(months) <= MOST_MONTHS:
        periods = [f"{month // 12:04}-{month % 12 + 1:02}" for month in months]
    else:
        years = [int(day[:4]) for day in by_day] or [until.year]
        periods = [f"{year:04}" for year in range(min(years), max(years) + 1)]
    counts: Counter[str] = Counter()
    for day, records in by_day.items():
        counts[day[: len(periods[0])]] += records
    return (Step(period=period, records=counts[period]) for period in periods)
