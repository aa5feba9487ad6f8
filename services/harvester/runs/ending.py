"""Ends a run that has no work left, once ingest has judged what can only be judged as a whole."""

import time
from collections.abc import Collection, Sequence

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.tables.sources import runs
from accessio.shared.queue import inspection, outbox
from accessio.shared.queue.messages import RunDrained
from accessio.shared.queue.messages.pipeline import JudgeRun, RunJudged
from accessio.shared.records import queries as record_queries
from accessio.shared.sources.runs import RowOutcome, RunStatus, Trigger

_finish = runs.update().where(runs.c.id == sa.bindparam("_id")).values(occupies=None)


def end_or_have_judged(tx: Connection, batch: Sequence[RunDrained]) -> None:
    ids = {drained.run_id for drained in batch}
    parked = inspection.parked_kinds(tx, ids)
    staged = record_queries.runs_with_staged_changes(tx, ids)
    quarantined = {row.source_id for row in record_queries.all_quarantines(tx)}
    for run in tx.execute(runs.select().where(runs.c.id.in_(ids)).order_by(runs.c.sequence)).all():
        whole_view = run.complete or Trigger(run.trigger).visits_publisher
        cannot_be_judged = {JudgeRun.__name__, RunJudged.__name__} & set(parked.get(run.id, ()))
        if (
            whole_view or run.id in staged or run.source_id in quarantined
        ) and not cannot_be_judged:
            whole = run.complete and run.id not in parked
            outbox.send(tx, [JudgeRun(run_id=run.id, source_id=run.source_id, whole=whole)])
    _close(tx, ids)


def close_judged(tx: Connection, batch: Sequence[RunJudged]) -> None:
    _close(tx, {judged.run_id for judged in batch})


def _close(tx: Connection, ids: Collection[str]) -> None:
    """Those that have work again are left open."""
    over = set(ids) - inspection.busy_runs(tx, ids)
    if not over:
        return
    counts, parked = record_queries.count_outcomes(tx, over), inspection.parked_kinds(tx, over)
    with_error = set(
        tx.scalars(sa.select(runs.c.id).where(runs.c.id.in_(over), runs.c.error != ""))
    )
    closed = []
    for run_id in sorted(over):
        own = counts[run_id]
        if run_id in parked:
            own.update(failed=parked[run_id].total(), parked=parked[run_id].total())
        nothing_worked = own.keys() - {RowOutcome.NOTE} == {RowOutcome.FAILED}
        failed = run_id in with_error or run_id in parked or nothing_worked
        status = RunStatus.FAILED if failed else RunStatus.DONE
        closed.append(
            {"_id": run_id, "finished_at": time.time(), "status": status, "counts": dict(own)}
        )
    tx.execute(_finish, closed)
