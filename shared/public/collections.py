"""Named queries on collections: seed lists whose crawls are published."""

from collections.abc import Collection, Sequence
from enum import StrEnum, auto
from urllib.parse import quote

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import Row
from accessio.shared.db.tables.crawls import crawl_addresses, crawl_plans, crawl_upkeep
from accessio.shared.public.links import ROOT
from accessio.shared.records.access import TODAY, Access, Aspect, may_see

WEB = f"{ROOT}/web"

_p, _a = crawl_plans.c, crawl_addresses.c
_LEVEL = sa.func.coalesce(_p.access, Access.STAFF.value)
_OPENS_ON = sa.case((_p.embargo > TODAY, _p.embargo))


class CaptureKind(StrEnum):
    PAGE = auto()
    DOCUMENT = auto()
    PART = auto()  # such as an image or a script
    REDIRECT = auto()
    REMOVED = auto()
    CLOSED = auto()  # shown to nobody, but still in its WARC


def is_open(aspect: Aspect, *, on_campus: bool = False) -> sa.ColumnElement[bool]:
    return may_see(aspect, on_campus=on_campus, level=_LEVEL, opens_on=_OPENS_ON)


def described(*, on_campus: bool = False) -> sa.Select[*tuple[object, ...]]:
    """The collections whose description anyone may see."""
    return sa.select(
        *_p["id", "summary", "access"],
        sa.func.coalesce(_p.title, _p.id).label("title"),
        _OPENS_ON.label("opens_on"),
        is_open(Aspect.FILES, on_campus=on_campus).label("is_open"),
    ).where(is_open(Aspect.DESCRIPTION))


# A crawl is shown only once the takedowns have been applied to it.
SHOWN_CAPTURES = (
    sa.select(*_a["plan_id", "edition", "url", "captured_at", "kind"])
    .join(crawl_upkeep, crawl_upkeep.c.crawl_id == _a.crawl_id)
    .where(
        crawl_upkeep.c.swept.is_not(None), _a.kind.not_in((CaptureKind.REMOVED, CaptureKind.CLOSED))
    )
)


def public_captures(connection: Connection, keys: Collection[str], limit: int) -> Sequence[Row]:
    """Of these address keys, in any collection that is open to all. The newest first."""
    query = SHOWN_CAPTURES.add_columns(sa.func.coalesce(_p.title, _p.id).label("title"))
    query = query.join(crawl_plans, _p.id == _a.plan_id)
    query = query.where(_a.address_key.in_(keys), is_open(Aspect.FILES))
    return connection.execute(query.order_by(_a.captured_at.desc()).limit(limit)).all()


def capture_path(plan_id: str, edition: int, url: str) -> str:
    return f"{WEB}/{plan_id}/{edition}/capture?url={quote(url, safe='')}"
