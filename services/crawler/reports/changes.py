"""How a crawl differs from an earlier one."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.crawler.tables import crawl_visits

KINDS = ("new", "changed", "broken", "gone", "unchanged")


def changes(crawl_id: int, earlier_id: int, ended: bool = True) -> sa.Subquery:
    """Rows of `id`, `change`, `url`, `status` and `earlier_status`.

    Broken: it was served before, and now fails. Gone: this crawl did not come to it.
    Waiting: it has not come to it yet.
    """
    now, then = crawl_visits.alias("now"), crawl_visits.alias("then")
    change = sa.case(
        (then.c.id.is_(None), "new"),
        (then.c.status.between(200, 399) & ~now.c.status.between(200, 399), "broken"),
        (then.c.status != now.c.status, "changed"),
        (then.c.content.is_distinct_from(now.c.content), "changed"),
        else_="unchanged",
    )
    was_there = (then.c.crawl_id == earlier_id) & _is_last(then)
    earlier = now.outerjoin(then, was_there & (then.c.key == now.c.key))
    present = sa.select(
        now.c.id, change.label("change"), now.c.url, now.c.status,
        then.c.status.label("earlier_status"),
    )  # fmt: skip
    absence = sa.literal("gone" if ended else "waiting")
    gone = sa.select(then.c.id, absence, then.c.url, sa.null(), then.c.status).where(
        was_there,
        ~sa.exists().where(now.c.crawl_id == crawl_id, now.c.key == then.c.key),
    )
    return sa.union_all(
        present.select_from(earlier).where(now.c.crawl_id == crawl_id, _is_last(now)), gone
    ).subquery()


def _is_last(visits: sa.FromClause) -> sa.ColumnElement[bool]:
    """robots.txt, and where it redirects to, can be fetched more than once in a crawl."""
    other = crawl_visits.alias()
    same = (other.c.crawl_id == visits.c.crawl_id) & (other.c.key == visits.c.key)
    # Adding 0 keeps the planner to the index on keys.
    return ~sa.exists().where(same, other.c.id + 0 > visits.c.id).correlate(visits)


def count_changes(connection: Connection, rows: sa.Subquery) -> dict[str, Any]:
    counted = connection.execute(sa.select(rows.c.change, sa.func.count()).group_by(rows.c.change))
    return dict.fromkeys(KINDS, 0) | dict(counted.tuples().all())
