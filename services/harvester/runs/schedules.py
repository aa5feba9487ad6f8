"""Starts the runs that are due. Time is an argument, so that any week can be played through."""

from collections import defaultdict
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.harvester.runs.lifecycle import start_run, start_scheduled_runs
from accessio.shared.db.database import where_in
from accessio.shared.db.tables.sources import runs, sources
from accessio.shared.records import queries as record_queries
from accessio.shared.sources.cron import cron_times
from accessio.shared.sources.runs import Trigger
from accessio.shared.sources.saved import all_saved, is_runnable, runnable_sources
from accessio.shared.sources.source import Source

# A recheck that is due waits this long for the source's next run, which would do it anyway.
RECHECK_PATIENCE_SECONDS = 3600

_now = sa.bindparam("now", type_=sa.Double)
_idle = sa.select(sources).where(
    ~sources.c.paused, ~sa.exists().where(runs.c.occupies == sources.c.id)
)
DUE = _idle.where(sources.c.next_due_at <= _now)
RECHECKS_DUE = _idle.where(
    sources.c.next_due_at.is_(None) | (sources.c.next_due_at > _now + RECHECK_PATIENCE_SECONDS),
    record_queries.has_due_recheck(sources.c.id, _now),
)


def next_times(source: Source, after: float, count: int) -> list[datetime]:
    return cron_times(source.cron, source.timezone, after, count) if source.cron else []


def next_due(source: Source, after: float) -> float | None:
    times = next_times(source, after, 1) if is_runnable(source) else []
    return times[0].timestamp() if times else None


def fire_schedules(tx: Connection, now: float) -> None:
    """Runs that were missed, or that came due during another, collapse into one."""
    due = tx.execute(DUE.with_for_update(skip_locked=True, of=sources), {"now": now}).all()
    ready = runnable_sources(tx, [state.id for state in due])
    start_scheduled_runs(tx, [(ready[state.id], state) for state in due if state.id in ready])
    sharing: dict[tuple[str | None, str] | None, list[str]] = defaultdict(list)
    for state in due:
        source = ready.get(state.id)
        sharing[(source.cron, source.timezone) if source else None].append(state.id)
    for schedule, ids in sharing.items():
        advance = sources.update().values(next_due_at=schedule and next_due(ready[ids[0]], now))
        where_in(tx, advance, sources.c.id, ids)


def fire_rechecks(tx: Connection, now: float) -> None:
    query = RECHECKS_DUE.with_for_update(skip_locked=True, of=sources)
    for due in tx.execute(query, {"now": now}).all():
        start_run(tx, due.id, Trigger.RECHECK)


def rewind(tx: Connection, now: float) -> None:
    """After the clock has gone back, no source waits beyond its schedule's next time."""
    for source, _ in all_saved(tx):
        if due := next_due(source, now):
            later = sources.update().where(sources.c.id == source.id, sources.c.next_due_at > due)
            tx.execute(later.values(next_due_at=due))
