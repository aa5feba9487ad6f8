"""Notices that the clock has gone back, and has all that waits for a time wait less."""

import logging
import time

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.context import Context
from accessio.shared.db.tables import whole_schema
from accessio.shared.installation.position import read_state, set_state

log = logging.getLogger(__name__)

# Replicas' clocks may differ by this much, and the time seen is noted no more often.
TOLERANCE_SECONDS = 30


async def follow_clock(context: Context) -> None:
    seen, now = (await context.database.read(read_state)).clock, time.time()
    if now < seen - TOLERANCE_SECONDS:
        log.warning("The clock is %d seconds behind a time that was seen before.", seen - now)
        await context.database.write(_rewind, now)
    elif now > seen + TOLERANCE_SECONDS:
        await context.database.write(lambda tx: set_state(tx, clock=now))


def _rewind(tx: Connection, now: float) -> None:
    from accessio.services.crawler.crawls import control
    from accessio.services.harvester.runs import schedules
    from accessio.services.ingest.alerts import digest
    from accessio.services.ingest.identity import rechecks
    from accessio.shared.queue import outbox

    outbox.rewind(tx)
    for rewind in (rewind_waits, schedules.rewind, control.rewind, digest.rewind, rechecks.rewind):
        rewind(tx, now)
    set_state(tx, clock=now)


def rewind_waits(tx: Connection, now: float) -> None:
    """Of the columns that are declared with `wait`, none is left longer than its own length."""
    for table in whole_schema().sorted_tables:
        for column in (column for column in table.columns if "longest_wait" in column.info):
            change: dict[sa.Column[float], object]
            if name := column.info["waiting_since"]:
                since = table.c[name]
                ahead, change = since > now, {column: now + (column - since), since: now}
            else:
                latest = now + column.info["longest_wait"]
                ahead, change = column > latest, {column: latest}
            tx.execute(table.update().where(ahead).values(change))
