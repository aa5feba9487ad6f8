"""Publishes the ids of due rows. It goes by each row's state, never by a cursor.

Any number of processes may relay at once, and an id that is published twice does no harm.
"""

import asyncio
import time
from collections.abc import Collection, Sequence
from contextlib import suppress

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import Database
from accessio.shared.errors import Unavailable
from accessio.shared.queue.outbox import kinds_with
from accessio.shared.queue.rabbitmq.connection import BrokerConnection
from accessio.shared.queue.table import messages
from accessio.shared.queue.worker import POLL_SECONDS

ROWS_AT_A_TIME = 1000
# Between rounds, so that a stream of small commits is relayed in few large ones.
REST_SECONDS = 0.03
# Behind a backlog, an old row is no sign of a loss until it is this old.
OVERDUE_SECONDS = 1800

_m = messages.c
_unpublished = _m.published_at.is_(None) & (_m.due_at <= sa.bindparam("now"))
_oldest = (
    sa.select(_m.id)
    .where(_m.kind == sa.bindparam("wanted"), _unpublished)
    .order_by(_m.due_at)
    .limit(ROWS_AT_A_TIME)
    .with_for_update(skip_locked=True)
)
_mark = (
    messages.update()
    .where(_m.id.in_(_oldest.scalar_subquery()))
    .values(published_at=sa.bindparam("now"))
    .returning(_m.id)
)


class Relay:
    """Relays at once what this process commits, and looks after the kinds that it consumes."""

    def __init__(self, database: Database, consumed: Collection[str], lease: float) -> None:
        self._database = database
        self._consumed = consumed
        self._lease = lease
        self._sent: set[str] = set()
        self._woken = asyncio.Event()

    def wake(self, kinds: set[str]) -> None:
        if kinds:
            self._sent |= kinds
            self._woken.set()

    async def publish_forever(self, connection: BrokerConnection) -> None:
        while True:
            await self._woken.wait()
            self._woken.clear()
            kinds, self._sent = self._sent, set()
            # After an outage the consuming service's sweep finds these rows.
            with suppress(Unavailable):
                marked = await self._database.write(_mark_published, kinds)
                for kind, ids in marked.items():
                    await connection.publish(kind, [b"%d" % row_id for row_id in sorted(ids)])
                self.wake({kind for kind, ids in marked.items() if len(ids) == ROWS_AT_A_TIME})
            await asyncio.sleep(REST_SECONDS)

    async def sweep_forever(self) -> None:
        """Find retries, lapsed leases and what commands have sent."""
        while True:
            with suppress(Unavailable):
                self.wake(await self._database.read(kinds_with, self._consumed, _unpublished))
            await asyncio.sleep(POLL_SECONDS)

    async def recover_forever(self, connection: BrokerConnection) -> None:
        """Publish again what the broker has lost, or never got."""
        while True:
            with suppress(Unavailable):
                old = _m.published_at < sa.bindparam("now") - self._lease
                for kind in await self._database.read(kinds_with, self._consumed, old):
                    age = OVERDUE_SECONDS if await connection.waiting(kind) else self._lease
                    await self._database.write(_unmark_older, kind, age)
            await asyncio.sleep(self._lease / 2)


def _mark_published(tx: Connection, kinds: set[str]) -> dict[str, Sequence[int]]:
    marked = {kind: tx.scalars(_mark, {"wanted": kind, "now": time.time()}).all() for kind in kinds}
    return {kind: ids for kind, ids in marked.items() if ids}


def _unmark_older(tx: Connection, kind: str, seconds: float) -> None:
    old = sa.select(_m.id).where(_m.kind == kind, _m.published_at < time.time() - seconds)
    old = old.with_for_update(skip_locked=True)
    tx.execute(messages.update().where(_m.id.in_(old)).values(published_at=None))
