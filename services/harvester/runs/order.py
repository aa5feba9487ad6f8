"""Gives each run its sequence, which says which of two runs of a source saw the later listing."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import where_in
from accessio.shared.db.tables.sources import runs, sources
from accessio.shared.queue.messages.pipeline import RowsReceived, run_began
from accessio.shared.sources.runs import Trigger

STEP = 0.001
# Pushed rows can be overtaken in the queue by at most a few batches.
RUNS_COMPARED = 1000


class Place(NamedTuple):
    sequence: float
    arrival: float | None
    trigger: str

    def came_after(self, other: "Place") -> bool:
        is_alike = (self.trigger == Trigger.CLOUD) == (other.trigger == Trigger.CLOUD)
        return is_alike and (self.arrival or 0) > (other.arrival or 0)


def next_sequences(tx: Connection, source_ids: Sequence[str], count: int = 1) -> dict[str, float]:
    """For each source, the last of `count` that are above all before. Its row stays locked."""
    last, now = sources.c.last_sequence, time.time()
    step = sources.update().values(
        last_sequence=sa.case((last > now, last), else_=now) + count * STEP
    )
    stepped = where_in(tx, step.returning(sources.c.id, last), sources.c.id, source_ids)
    return {row.id: row.last_sequence for row in stepped}


def places_of_pushed(tx: Connection, batch: Sequence[RowsReceived]) -> list[Place]:
    """Last, unless a retry or another replica has let rows that were sent later go ahead."""
    positions = defaultdict(list)
    for position, pushed in enumerate(batch):
        positions[pushed.source_id].append(position)
    places = {}
    for source_id, own in sorted(positions.items()):
        top = next_sequences(tx, [source_id], len(own)).get(source_id, time.time())
        recent = sa.select(*runs.c["sequence", "arrival", "trigger"]).filter_by(source_id=source_id)
        recent = recent.order_by(runs.c.sequence.desc()).limit(RUNS_COMPARED)
        known = [Place(*row) for row in tx.execute(recent)]
        newest = max((other.arrival or 0 for other in known), default=0)
        for behind, position in enumerate(sorted(own, key=lambda n: -_arrival(batch[n]))):
            pushed = batch[position]
            place = Place(top - behind * STEP, _arrival(pushed), pushed.trigger)
            if _arrival(pushed) < newest and (
                later := [other.sequence for other in known if other.came_after(place)]
            ):
                place = place._replace(sequence=min(later) - (behind + 1) * STEP / 1000)
            places[position] = place
    return [places[position] for position in range(len(batch))]


def _arrival(pushed: RowsReceived) -> float:
    """The Cloud's jobs are fetched in any order, and their runs' ids hold their own times."""
    return run_began(pushed.run_id) if pushed.trigger == Trigger.CLOUD else pushed.queue_number
