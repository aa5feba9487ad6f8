"""Plays the past week through the installation of `ACCESSIO_DATA`, for `idle.py`.

The scheduler, the closing of runs, the log's pruning and their durable commits are the real ones.
The clock skips the time between rounds, but runs while they work. No listing is fetched: each run
is given the log of one that found nothing new.
"""

import json
import os
import time
from pathlib import Path
from unittest.mock import patch

import sqlalchemy as sa
import uvloop

from accessio.services.harvester.runs import schedules
from accessio.services.harvester.runs.ending import close_judged
from accessio.services.harvester.service import SERVICE
from accessio.services.ingest.records.run_log import prune_log
from accessio.shared.context import Context
from accessio.shared.db.tables.sources import runs, sources
from accessio.shared.queue.messages.pipeline import RunJudged
from accessio.shared.queue.table import messages
from accessio.shared.settings import Settings
from accessio.shared.sources.saved import all_saved

PERIOD = 15 * 60
DAY = 24 * 3600
LATE_SECONDS = 60

_LOG_AS_UNCHANGED = sa.text(
    "INSERT INTO run_log (run_id, at, outcome, record_id, reason) "
    "SELECT runs.id, started_at, 'unchanged', records.id, 'Its row has not changed.' "
    "FROM messages CROSS JOIN runs ON runs.id = messages.run_id "
    "CROSS JOIN records ON records.source_id = runs.source_id WHERE kind = 'WalkListing'"
)


class Clock:
    def __init__(self, start):
        self.set(start)

    def set(self, moment):
        self._ahead = moment - time.monotonic()

    def __call__(self):
        return time.monotonic() + self._ahead


def resident_mb(pid):
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return round(pages * os.sysconf("SC_PAGE_SIZE") / 1e6)


def stand_in_for_the_pipeline(tx):
    tx.execute(_LOG_AS_UNCHANGED)
    walks = messages.delete().where(messages.c.kind == "WalkListing")
    ids = tx.scalars(walks.returning(messages.c.run_id)).all()
    close_judged(tx, [RunJudged(run_id=id) for id in ids])


def rewind(tx, began):
    """All sources have the same schedule. Returns its first time."""
    first = schedules.next_due(all_saved(tx)[0].source, began)
    tx.execute(sources.update().values(next_due_at=first))
    return first


def punctuality(connection, first, ended):
    delay = runs.c.started_at - runs.c.due_at
    on_time = delay.between(0, LATE_SECONDS) & (
        sa.cast(runs.c.due_at - first, sa.Integer) % PERIOD == 0
    )
    counted = sa.select(sa.func.count(), sa.func.count().filter(on_time), sa.func.max(delay))
    started, punctual, worst = connection.execute(counted.where(runs.c.due_at < ended)).one()
    wanted = connection.scalar(sa.select(sa.func.count(sources.c.id))) * (7 * DAY // PERIOD)
    return {"runs": started, "late": wanted - punctual, "worst_delay": worst}


async def play():
    start_due_runs = SERVICE.periodic_tasks[0]
    # It ends an hour ago, before the installation's real runs.
    clock, memory = Clock(time.time() - 7 * DAY - 3600), []
    async with Context(Settings.load()) as context:
        database = context.database
        with patch("time.time", clock):
            first = await database.write(rewind, clock())
            for passed in range(0, 7 * DAY, PERIOD):
                # As late as the scheduler can look.
                clock.set(max(clock(), first + passed + start_due_runs.every_seconds))
                await start_due_runs.do(context)
                await database.write(stand_in_for_the_pipeline)
                if passed % 3600 == 0:
                    await database.write(prune_log)
                if (passed + PERIOD) % DAY == 0:
                    memory.append(resident_mb(os.getpid()))
        figures = await database.read(punctuality, first, first + 7 * DAY)
        await database.write(rewind, time.time())
    size = (context.settings.data_folder / "accessio.db").stat().st_size
    return figures | {"resident_mb": memory, "database_mb": round(size / 1e6)}


if __name__ == "__main__":
    print(json.dumps(uvloop.run(play())))
