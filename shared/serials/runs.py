"""Serials and their runs of issues, as staff or the public may see them."""

from collections import Counter, defaultdict
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from accessio.shared.db.database import storable
from accessio.shared.db.tables.finding_aids import serial_issues
from accessio.shared.db.tables.records import records, versions, with_version
from accessio.shared.errors import NotFound
from accessio.shared.records.access import Aspect, Audience, may_see
from accessio.shared.records.statuses import RecordStatus
from accessio.shared.serials.gaps import Issue, gaps_in, in_order
from accessio.shared.sources.saved import name_of
from accessio.shared.text.dates import parse_date

MOST_ISSUES = 5000
RECENT_RECORDS = 2000  # of a source, among which its serials are looked for

_r, _v, _i = records.c, versions.c, serial_issues.c


class Serial(BaseModel):
    id: str
    source: str
    title: str


class Place(BaseModel):
    """An issue, or a gap."""

    label: str
    record_id: int | None = Field(default=None, description="Null for a gap.")
    title: str = ""
    date: str = ""
    status: RecordStatus | None = None


class Year(BaseModel):
    year: str = Field(description="Empty for issues without a date.")
    places: list[Place]


class Run(Serial):
    issues: int
    is_whole: bool = Field(description="False where only the newest issues were looked at.")
    gaps: list[str]
    years: list[Year] = Field(description="Newest first.")


def serials_of_source(connection: Connection, audience: Audience, source_id: str) -> list[Serial]:
    """Those with more than one issue, the longest first."""
    query = _issues(audience).where(_i.source_id == storable(source_id))
    rows = connection.execute(query.order_by(_i.record_id.desc()).limit(RECENT_RECORDS)).all()
    newest = {row.serial: row for row in reversed(rows)}
    counts = Counter(row.serial for row in rows).most_common()
    return [_serial(connection, newest[key]) for key, count in counts if count > 1]


def serial_of_record(connection: Connection, audience: Audience, record_id: int) -> Serial | None:
    row = connection.execute(_issues(audience).where(_i.record_id == record_id)).first()
    if row is None:
        return None
    others = _issues(audience).where(_i.serial == row.serial, _i.record_id != record_id)
    return _serial(connection, row) if connection.execute(others.limit(1)).first() else None


def run_of(connection: Connection, audience: Audience, key: str) -> Run:
    query = _issues(audience).add_columns(_v.title, _r.status).where(_i.serial == storable(key))
    query = query.order_by(_i.date.desc(), _i.record_id.desc()).limit(MOST_ISSUES)
    rows = {row.record_id: row for row in connection.execute(query)}
    if not rows:
        raise NotFound("There is no such serial")
    issues = [Issue(row.record_id, row.label, row.date) for row in rows.values()]
    gaps: dict[int, list[Place]] = defaultdict(list)
    years: dict[str, list[Place]] = defaultdict(list)
    for gap in gaps_in(issues):
        gaps[gap.before].append(Place(label=gap.name))
    for record_id, label, date in in_order(issues):
        row, issued = rows[record_id], None if label else parse_date(date)
        about = {"record_id": record_id, "title": row.title, "date": date, "status": row.status}
        place = Place(label=label or (issued.display if issued else row.title), **about)
        years[date[:4]] += [*gaps[record_id], place]
    return Run(
        **_serial(connection, next(iter(rows.values()))).model_dump(),
        issues=len(rows),
        is_whole=len(rows) < MOST_ISSUES,
        gaps=[place.label for own in years.values() for place in own if not place.record_id],
        years=[Year(year=year, places=years[year]) for year in sorted(years, reverse=True)],
    )


def _issues(audience: Audience) -> sa.Select[*tuple[Any, ...]]:
    is_staff = audience is Audience.STAFF
    shown = with_version() if is_staff else with_version(_r.published_version)
    return (
        sa.select(serial_issues)
        .select_from(shown)
        .where(_i.record_id == _r.id, _i.version == _v.number)
        .where(_r.status != RecordStatus.REJECTED if is_staff else may_see(Aspect.DESCRIPTION))
    )


def _serial(connection: Connection, issue: Any) -> Serial:
    title = issue.serial_title or name_of(connection, issue.source_id)
    return Serial(id=issue.serial, source=issue.source_id, title=title)
