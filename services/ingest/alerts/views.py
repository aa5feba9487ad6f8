"""Alerts, health and the log of notices, as the API and the command line show them."""

from collections import defaultdict
from datetime import date, timedelta
from typing import Any, Literal

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.alerts import register
from accessio.services.ingest.alerts.health import CHART_WEEKS
from accessio.services.ingest.alerts.tables import alerts, notices, source_health
from accessio.shared.db.database import storable
from accessio.shared.db.paging import page_by_id
from accessio.shared.sources.saved import all_saved, load_saved
from accessio.shared.text.w3c_time import DAY

State = Literal["open", "dismissed", "resolved"]

_a = alerts.c
_EPOCH = date(1970, 1, 1)
_STATES = {
    "open": register.IS_OPEN & _a.dismissed_by.is_(None),
    "dismissed": register.IS_OPEN & _a.dismissed_by.is_not(None),
    "resolved": ~register.IS_OPEN,
}


def count_open(connection: Connection) -> int:
    return connection.scalar(sa.select(sa.func.count()).where(_STATES["open"])) or 0


def find_alerts(
    connection: Connection, state: State | None, source: str | None, after: int | None, limit: int
) -> dict[str, Any]:
    query = alerts.select().where(_STATES[state]) if state else alerts.select()
    if source:
        query = query.where(_a.source_id == storable(source))
    return page_by_id(connection, query, after, limit, view=register.view)


def find_notices(
    connection: Connection,
    subscription: int | None,
    status: str | None,
    after: int | None,
    limit: int,
) -> dict[str, Any]:
    query = notices.select()
    for column, value in ((notices.c.subscription_id, subscription), (notices.c.status, status)):
        if value:
            query = query.where(column == value)
    return page_by_id(connection, query, after, limit)


def health_views(connection: Connection, only: str | None, now: float) -> list[dict[str, Any]]:
    saved = all_saved(connection) if only is None else [load_saved(connection, only)]
    states, trouble = source_health.select(), alerts.select().where(_STATES["open"])
    if only is not None:
        states = states.where(source_health.c.source_id == only)
        trouble = trouble.where(_a.source_id == only)
    examined = {row.source_id: row._asdict() for row in connection.execute(states)}
    open_alerts = defaultdict(list)
    for alert in connection.execute(trouble.order_by(_a.id)):
        open_alerts[alert.source_id].append(register.view(alert))
    today = _EPOCH + timedelta(now // DAY)
    first_monday = today - timedelta(today.weekday(), weeks=CHART_WEEKS - 1)
    views = []
    for source, _ in saved:
        health = examined.get(source.id, {})
        weeks = [0] * CHART_WEEKS
        for day, count in health.get("arrivals", {}).items():
            if 0 <= (week := (int(day) - (first_monday - _EPOCH).days) // 7) < CHART_WEEKS:
                weeks[week] += count
        view = {name: health.get(name) for name in ("last_arrival_at", "usual_days", "overdue_at")}
        view |= {"source": source.id, "name": source.name or source.id}
        view |= {"alerts": open_alerts[source.id], "first_week": first_monday, "arrivals": weeks}
        views.append(view)
    return views
