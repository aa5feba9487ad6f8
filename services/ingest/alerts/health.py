"""Examines each source after every run, and now and then in between."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.alerts import record_checks, register, run_checks
from accessio.services.ingest.alerts.register import Findings
from accessio.services.ingest.alerts.run_checks import Run
from accessio.services.ingest.alerts.tables import alerts, source_health
from accessio.shared.db.tables.records import quarantines, records
from accessio.shared.db.upsert import upsert
from accessio.shared.records.brought import ADDED_SOURCE
from accessio.shared.sources import queries as source_queries
from accessio.shared.sources.runs import RunStatus, Trigger
from accessio.shared.sources.saved import load_saved
from accessio.shared.sources.source import Source
from accessio.shared.text.w3c_time import DAY

EXAMINE_SECONDS = 3600
BUSY_SECONDS = 30
REREAD_SECONDS = 6 * 3600
CHART_WEEKS = 26
# Each of these explains those after it, which are then not raised as well.
CAUSES = ("failed", "blank", "hold")
UNEXAMINED = {"read_at": 0.0, "counted_to": 0, "arrivals": {}}

_h, _r = source_health.c, records.c
_source = source_queries.STATES.c
_on_hold = sa.exists().where(quarantines.c.source_id == _source.id)
_states = sa.select(source_queries.STATES, _on_hold.label("held"))
_is_overdue = sa.exists().where(
    alerts.c.open_key == "overdue:" + _source.id, alerts.c.quiet_since.is_(None)
)
_due = _states.outerjoin_from(
    source_queries.STATES, source_health, _h.source_id == _source.id
).where(
    _h.due_at.is_(None)
    | (_h.due_at <= sa.bindparam("now"))
    | (_h.run_id != _source.run)
    | (_h.on_hold != _on_hold)
    | (_source.paused & _is_overdue)
)


def due_sources(connection: Connection, now: float) -> Sequence[str]:
    return connection.scalars(_due, {"now": now}).all()


def examine(tx: Connection, source_id: str, now: float) -> None:
    register.lock_alerts(tx)
    source = load_saved(tx, source_id).source
    state = tx.execute(_states.where(_source.id == source_id)).one()
    before = tx.execute(source_health.select().where(_h.source_id == source.id)).first()
    health: dict[str, Any] = before._asdict() if before else {"source_id": source.id, **UNEXAMINED}
    ours = sa.select(alerts.c.key).where(alerts.c.source_id == source.id, register.IS_OPEN)
    open_keys = set(tx.scalars(ours))
    latest = source_queries.telling_runs(tx, source.id)
    run = latest[0] if latest else None
    findings = run_checks.check_runs(tx, source, latest, now)
    # Halfway through a run, a number that is still being downloaded would look like a gap.
    # A run that never ends must not keep the source from being examined.
    if source_queries.is_running(tx, source.id, now - DAY):
        health["due_at"] = now + BUSY_SECONDS
    else:
        health["due_at"] = now + EXAMINE_SECONDS
        findings |= run_checks.check_holds(tx, source)
        arrived = _count_arrivals(tx, health, now)
        if arrived or open_keys or health["read_at"] < now - REREAD_SECONDS:
            findings |= _read_records(tx, source, run, health, open_keys, now)
    if state.paused:
        findings[f"overdue:{source.id}"] = None
    if source.id == ADDED_SOURCE:  # whoever adds a document is told at once what came of it
        findings = {}
    is_unsure = state.paused or (run and run.status == RunStatus.FAILED)
    register.enter(tx, _without_echoes(findings, open_keys, bool(is_unsure)), now, source.id)
    health |= {"run_id": state.run, "on_hold": state.held}
    upsert(tx, source_health, ["source_id"], [health])


def _read_records(
    tx: Connection,
    source: Source,
    run: Run | None,
    health: dict[str, Any],
    open_keys: Collection[str],
    now: float,
) -> Findings:
    health["read_at"] = now
    if not (newest := record_checks.newest_records(tx, source.id)):
        return {}
    arrived_at = max(record_checks.last_arrival(newest), health.get("last_arrival_at") or 0)
    health["last_arrival_at"] = arrived_at
    rhythm = record_checks.source_rhythm(source, newest)
    health["usual_days"] = rhythm and rhythm.usual_days
    health["overdue_at"] = rhythm and arrived_at + rhythm.overdue_days * DAY
    # A silence counts only as far as we have listened.
    is_visited = source.has_listing or source.harvest
    listened_at = run.started_at if run and is_visited and run.trigger != Trigger.CLOUD else now
    findings: Findings = {f"overdue:{source.id}": None}
    if rhythm and listened_at > health["overdue_at"]:
        findings[f"overdue:{source.id}"] = record_checks.overdue_problem(source, rhythm, arrived_at)
    if source.harvest or (run and run.trigger == Trigger.CRAWL):  # these are no one series
        return findings
    if run and run.status == RunStatus.DONE and run.blank_columns is None:
        findings |= record_checks.check_fields(source, newest)
    return findings | record_checks.check_numbering(tx, source, newest, run, open_keys, now)


def _without_echoes(findings: Findings, open_keys: Collection[str], is_unsure: bool) -> Findings:
    """One fault raises one alert. Of a paused or failing source, silence and gaps are expected."""

    def rank(key: str) -> int:
        kind = key.partition(":")[0]
        return CAUSES.index(kind) if kind in CAUSES else len(CAUSES)

    present = [key for key in {*findings, *open_keys} if findings.get(key, True)]
    first = min([*map(rank, present), len(CAUSES) - is_unsure])
    return {k: p for k, p in findings.items() if not p or k in open_keys or rank(k) <= first}


def _count_arrivals(tx: Connection, health: dict[str, Any], now: float) -> bool:
    """A source's records are saved under its lock, so their ids do come in order."""
    day = sa.cast(_r.created_at, sa.BigInteger) // DAY
    counted = sa.select(day.label("day"), sa.func.count(), sa.func.max(_r.id)).group_by("day")
    new = counted.where(_r.source_id == health["source_id"], _r.id > health["counted_to"])
    arrivals, rows = Counter(health["arrivals"]), tx.execute(new).all()
    for number, count, last_id in rows:
        arrivals[str(number)] += count
        health["counted_to"] = max(health["counted_to"], last_id)
    first_day = now // DAY - 7 * CHART_WEEKS
    health["arrivals"] = {key: count for key, count in arrivals.items() if int(key) > first_day}
    return bool(rows)
