"""The alerts themselves: one when a problem begins, one when it ends, however often we look."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.alerts.events import announce
from accessio.services.ingest.alerts.tables import alert_reports, alerts
from accessio.shared.db.database import insert_or, lock, storable
from accessio.shared.errors import NotFound
from accessio.shared.logs import redact
from accessio.shared.queue.messages.alerts import SetAlert
from accessio.shared.text.w3c_time import DAY

# A problem that has begun this often in a day is over only when it has stayed away.
FLAPS = 3
QUIET_SECONDS = 6 * 3600

_a = alerts.c
IS_OPEN = _a.open_key.is_not(None)


class Problem(NamedTuple):
    title: str
    detail: str
    path: str  # the dashboard's page for it


# By key: the problem, or None where it was looked for and is not there.
Findings = dict[str, Problem | None]


def lock_alerts(tx: Connection) -> None:
    """Take this before looking, so that no replica enters an older finding over a newer one."""
    lock(tx, ["alerts"])


def enter(
    tx: Connection, findings: Mapping[str, Problem | None], now: float, source_id: str | None = None
) -> None:
    held = {row.key: row for row in tx.execute(alerts.select().where(_a.open_key.in_(findings)))}
    for key, problem in findings.items():
        if problem and key in held:
            _change(tx, held[key], quiet_since=None, **_as_stored(problem))
        elif problem:
            new = {"key": key, "open_key": key, "source_id": source_id, "opened_at": now}
            opened = tx.execute(alerts.insert().values(new | _as_stored(problem)).returning(alerts))
            announce(tx, [("alert.opened", view(opened.one()))])
        elif key in held:
            _resolve(tx, held[key], now)


def enter_reports(tx: Connection, batch: Sequence[SetAlert]) -> None:
    lock_alerts(tx)
    for report in sorted(batch, key=lambda report: report.at):
        latest = insert_or(tx, alert_reports).values(key=report.key, at=report.at)
        latest = latest.on_conflict_do_update(
            index_elements=["key"], set_={"at": report.at}, where=alert_reports.c.at <= report.at
        )
        if tx.scalar(latest.returning(alert_reports.c.key)):
            problem = Problem(report.title, report.detail, report.path) if report.title else None
            enter(tx, {report.key: problem}, time.time(), report.source_id)


def resolve_quiet(tx: Connection, now: float) -> None:
    for alert in tx.execute(alerts.select().where(IS_OPEN, _a.quiet_since.is_not(None))).all():
        _resolve(tx, alert, now)


def dismiss(tx: Connection, alert_id: int, actor: str) -> dict[str, Any]:
    """It leaves the list of what needs attention, and is not raised again while it lasts."""
    marked = alerts.update().where(_a.id == alert_id).values(dismissed_by=actor)
    if alert := tx.execute(marked.returning(alerts)).first():
        return view(alert)
    raise NotFound(f"There is no alert {alert_id}")


def view(alert: sa.Row[Any]) -> dict[str, Any]:
    plain = ("id", "title", "detail", "path", "opened_at", "resolved_at", "dismissed_by")
    shown = {name: getattr(alert, name) for name in plain}
    return shown | {"kind": alert.key.partition(":")[0], "source": alert.source_id}


def _resolve(tx: Connection, alert: sa.Row[Any], now: float) -> None:
    recent = sa.select(sa.func.count()).where(
        _a.key == alert.key, _a.opened_at > alert.opened_at - DAY
    )
    quiet_since = alert.quiet_since or now
    if (tx.scalar(recent) or 0) >= FLAPS and now < quiet_since + QUIET_SECONDS:
        _change(tx, alert, quiet_since=quiet_since)
    else:
        _change(tx, alert, open_key=None, resolved_at=now)
        announce(tx, [("alert.resolved", view(alert) | {"resolved_at": now})])


def _change(tx: Connection, alert: sa.Row[Any], **values: object) -> None:
    if any(getattr(alert, name) != value for name, value in values.items()):
        tx.execute(alerts.update().where(_a.id == alert.id).values(values))


def _as_stored(problem: Problem) -> dict[str, Any]:
    return {
        "title": " ".join(storable(problem.title).split())[:300],
        "detail": redact(storable(problem.detail))[:4000],
        "path": problem.path,
    }
