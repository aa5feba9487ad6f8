"""Runs, and what became of each of their rows."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.harvester.runs.doubts import doubts_of_runs
from accessio.shared.db.database import storable
from accessio.shared.db.paging import page_by_id
from accessio.shared.db.tables.sources import NOT_DONE, runs
from accessio.shared.errors import NotFound
from accessio.shared.queue import inspection
from accessio.shared.records import queries as record_queries
from accessio.shared.sources.runs import COUNTED, RowOutcome, RunStatus, Trigger, suggests_redesign
from accessio.shared.sources.saved import load_saved


def find_runs(
    connection: Connection,
    source: str | None,
    status: RunStatus | None,
    after: str | None,
    limit: int,
) -> dict[str, Any]:
    query = runs.select()
    if source:
        query = query.where(runs.c.source_id == storable(source))
    if status:
        query = query.where(
            runs.c.status == status, sa.true() if status is RunStatus.DONE else NOT_DONE
        )
    page = page_by_id(connection, query, after, limit, view=lambda row: row)
    if source and not page["items"]:
        load_saved(connection, source)  # a misspelt source is not an empty one
    return page | {"items": _views(connection, page["items"])}


def show_run(connection: Connection, run_id: str) -> dict[str, Any]:
    run_id = storable(run_id)
    # In this order: a pushed run is a message first, and then a row.
    waiting = inspection.run_queued_at(connection, run_id)
    if row := connection.execute(runs.select().where(runs.c.id == run_id)).first():
        return _views(connection, [row])[0]
    if waiting is None:
        raise NotFound(f"There is no run {run_id!r}")
    return {
        "id": run_id,
        "status": RunStatus.RUNNING,
        "trigger": Trigger.WEBHOOK,
        "started_at": waiting,
    }


def read_log(
    connection: Connection, run_id: str, outcomes: Sequence[str], after: int, limit: int
) -> dict[str, Any]:
    entries = record_queries.log_of(storable(run_id), [storable(outcome) for outcome in outcomes])
    return page_by_id(connection, entries, after, limit, newest_first=False)


def _views(connection: Connection, rows: Sequence[sa.Row[Any]]) -> list[dict[str, Any]]:
    so_far = record_queries.count_outcomes(
        connection, [row.id for row in rows if row.counts is None]
    )
    doubts = doubts_of_runs(connection, rows)
    views = []
    for row in rows:
        counts = so_far[row.id] if row.counts is None else row.counts
        error = row.error
        if counts.get("parked") and not error:
            error = "Some of its work kept failing and was parked. See `accessio parked list`."
        view = {"id": row.id, "source": row.source_id, "error": error}
        view |= {"doubts": doubts[row.id], "suggests_redesign": suggests_redesign(row.error)}
        for name in ("trigger", "status", "started_at", "finished_at", "pages", "rows", "complete"):
            view[name] = getattr(row, name)
        view |= {name: counts.get(name, 0) for name in (*COUNTED, RowOutcome.NOT_COMPARED.value)}
        view[RowOutcome.UNCHANGED] += view[RowOutcome.NOT_COMPARED]
        views.append(view)
    return views
