"""Who may see a record. `may_see` decides for every outlet; staff see everything."""

import datetime
from enum import Enum, StrEnum, auto
from typing import Any

import sqlalchemy as sa

from accessio.shared.db.tables.records import records, versions
from accessio.shared.db.tables.sources import sources


class Access(StrEnum):
    PUBLIC = auto()
    DESCRIPTION = auto()
    CAMPUS = auto()
    STAFF = auto()


class Aspect(Enum):
    DESCRIPTION = auto()
    FILES = auto()


class Audience(StrEnum):
    STAFF = auto()
    PUBLIC = auto()
    CAMPUS = auto()  # the public, on the library's networks


def today() -> str:
    return datetime.datetime.now(datetime.UTC).date().isoformat()


def _of_source(column: sa.Column[Any]) -> sa.ScalarSelect[Any]:
    ours = sa.select(column).where(sources.c.id == records.c.source_id)
    return ours.correlate_except(sources).scalar_subquery()


TODAY = sa.bindparam("today", callable_=today, type_=sa.Text)
_INHERITED = sa.func.coalesce(_of_source(sources.c.access), Access.PUBLIC.value)
_IS_NOTED = versions.c.restriction.is_not(None) & (Access.STAFF.value != _INHERITED)

# For a query that joins a record to one of its versions. Staff's choice for the record comes
# first, then a restriction in its MODS, then its source.
LEVEL: sa.ColumnElement[str] = sa.func.coalesce(
    records.c.access, sa.case((_IS_NOTED, Access.DESCRIPTION.value), else_=_INHERITED)
)
EMBARGO = sa.func.coalesce(records.c.embargo, _of_source(sources.c.embargo))
# The day on which the files open, for as long as that is still to come.
OPENS_ON = sa.case((EMBARGO > TODAY, EMBARGO))


def may_see(
    aspect: Aspect,
    *,
    on_campus: bool = False,
    level: sa.ColumnElement[str] = LEVEL,
    opens_on: sa.ColumnElement[Any] = OPENS_ON,
) -> sa.ColumnElement[bool]:
    """By default, a condition on a record joined to its published version."""
    if aspect is Aspect.DESCRIPTION:
        return level.not_in(_written(Access.STAFF))
    levels = _written(Access.PUBLIC, Access.CAMPUS) if on_campus else _written(Access.PUBLIC)
    return level.in_(levels) & opens_on.is_(None)


def _written(*levels: Access) -> list[sa.ColumnElement[str]]:
    return [sa.literal(level.value) for level in levels]


def notice(level: str, opens_on: str | None) -> str | None:
    """What readers are told of closed files."""
    said = {
        Access.DESCRIPTION: "Only the description is public.",
        Access.CAMPUS: "The files are open only on the library's networks.",
        Access.STAFF: "For staff only.",
    }.get(Access(level))
    return " ".join(filter(None, (said, opens_on and f"Under embargo until {opens_on}."))) or None


def notice_in_mods(row: Any) -> str | None:
    """Of a row of `queries.OUTGOING`. A record's own restriction is not said twice."""
    return None if row.restriction and not row.opens_on else notice(row.access, row.opens_on)
