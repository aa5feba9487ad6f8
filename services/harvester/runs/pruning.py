"""Forgets old runs in which nothing happened."""

import time
from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.harvester.repositories.tables import harvests
from accessio.services.harvester.runs.tables import run_doubts
from accessio.shared.context import Context
from accessio.shared.db.database import in_chunks
from accessio.shared.db.tables.sources import runs
from accessio.shared.queue import inspection
from accessio.shared.records import queries as record_queries
from accessio.shared.sources.runs import RunStatus

# Longer than ingest keeps uneventful log entries: by then only an eventful run has any left.
UNEVENTFUL_RUN_SECONDS = 7 * 24 * 3600
# Alerts compare a source's last two runs, and leave out those of some triggers.
LATEST_KEPT = 2


def uneventful_runs(connection: Connection, now: float) -> Sequence[str]:
    later = runs.alias()
    successors = sa.select(later.c.id).where(
        later.c.source_id == runs.c.source_id,
        later.c.id > runs.c.id,
        later.c.trigger == runs.c.trigger,
        later.c.status == RunStatus.DONE,
    )
    query = sa.select(runs.c.id).where(
        runs.c.finished_at < now - UNEVENTFUL_RUN_SECONDS,
        runs.c.status == RunStatus.DONE,
        ~record_queries.names_run(runs.c.id),
        ~inspection.names_run(runs.c.id),
        ~sa.exists().where(harvests.c.run_id == runs.c.id),
        successors.offset(LATEST_KEPT - 1).limit(1).scalar_subquery().is_not(None),
    )
    return connection.scalars(query).all()


def forget_runs(tx: Connection, run_ids: Sequence[str]) -> None:
    tx.execute(run_doubts.delete().where(run_doubts.c.run_id.in_(run_ids)))
    tx.execute(runs.delete().where(runs.c.id.in_(run_ids)))


async def prune_runs(context: Context) -> None:
    for run_ids in in_chunks(await context.database.read(uneventful_runs, time.time())):
        await context.database.write(forget_runs, run_ids)
