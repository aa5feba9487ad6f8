"""Keeps what a run found doubtful about its own work, and says which sources have doubts."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.harvester.runs.tables import run_doubts
from accessio.shared.db.database import insert_rows, storable
from accessio.shared.db.tables.sources import runs, sources
from accessio.shared.sources.runs import RowOutcome, RunStatus, Trigger

MOST_DOUBTS = 20  # of one slice of a walk


def save_doubts(tx: Connection, run_id: str, doubts: Iterable[str]) -> None:
    messages = list(dict.fromkeys(doubts))[:MOST_DOUBTS]
    insert_rows(tx, run_doubts, [{"run_id": run_id, "message": storable(m)} for m in messages])


def doubts_of_runs(connection: Connection, run_ids: Collection[str]) -> dict[str, list[str]]:
    doubts = defaultdict(list)
    query = run_doubts.select().where(run_doubts.c.run_id.in_(run_ids)).order_by(run_doubts.c.id)
    for row in connection.execute(query):
        doubts[row.run_id].append(row.message)
    return doubts


def doubts_of_sources(connection: Connection) -> dict[str, list[str]]:
    """From each source's last run that read its listing. Failures in a finished run count too."""
    earlier = runs.alias()
    latest = sa.select(earlier.c.id).where(
        earlier.c.source_id == sources.c.id,
        earlier.c.status != RunStatus.RUNNING,
        earlier.c.trigger.not_in((Trigger.RECHECK, Trigger.UPLOAD)),
    )
    latest = latest.order_by(earlier.c.sequence.desc()).limit(1)
    ids = sa.select(latest.scalar_subquery()).select_from(sources)
    done = connection.execute(
        runs.select().where(runs.c.id.in_(ids), runs.c.status == RunStatus.DONE)
    ).all()
    doubts = doubts_of_runs(connection, [run.id for run in done])
    for run in done:
        if failed := (run.counts or {}).get(RowOutcome.FAILED):
            some = "One page or document" if failed == 1 else f"{failed:,} pages or documents"
            doubts[run.id].append(f"{some} could not be had. The run’s log says why.")
    return {run.source_id: doubts[run.id] for run in done if doubts[run.id]}
