"""Refuses work on a database and a store that do not belong together, or are out of step."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import Database
from accessio.shared.db.tables.installation import installation
from accessio.shared.errors import Conflict, Unavailable
from accessio.shared.installation import refusals, unmarked
from accessio.shared.installation.marks import Mark, marks_in
from accessio.shared.processes.batching import each_at_once
from accessio.shared.storage.store import Store

# Earlier marks are deleted in groups, which spares most batches of manifests a deletion.
MOST_MARKS = 8

State = sa.Row[Any]

_i = installation.c
_STATE = installation.select()


def read_state(connection: Connection) -> State:
    return connection.execute(_STATE).one()


def set_state(tx: Connection, **values: object) -> None:
    tx.execute(installation.update().values(values))


class Installation:
    def __init__(self, database: Database, store: Callable[[], Store]) -> None:
        self._database, self._store = database, store
        self._reached = 0  # a database below this has been put back while we ran
        self._stored: int | None = None
        self.recovering = False  # this process is the remedy, so nothing is refused
        database.before_writing = self._require_writable

    async def check(self, *, store_may_lag: bool = False) -> None:
        """Raises `Conflict`, with the remedy. A store that is out is checked when it is written."""
        state = await self._database.read(read_state)
        if state.interruption:
            raise Conflict(refusals.INTERRUPTED[state.interruption])
        refusal = None
        with suppress(Unavailable):
            refusal = await self.refusal()
        if refusal and not (store_may_lag and refusal == refusals.OLDER_STORE):
            raise Conflict(refusal)

    async def check_writable(self) -> None:
        """For work in hand, which waits for the remedy as it does for the end of an outage."""
        if not self.recovering and (refusal := await self.refusal()):
            raise Unavailable(refusal)

    async def refusal(self) -> str | None:
        # Other processes move both on, so the store is read between two looks at the database.
        before = await self._database.read(read_state)
        marks = await marks_in(self._store())
        state = await self._database.read(read_state)
        if marks.moved:
            return refusals.MOVED
        if marks.latest is None:
            if before.stored_position is not None:
                return refusals.OLDER_STORE
            return await unmarked.refusal(self._database, self._store())
        if any(mark.installation != state.id for mark in marks.all):
            return await self._whose(state)
        self._reached = max(self._reached, marks.latest.position)
        if marks.latest.position > state.position:
            return refusals.OLDER_DATABASE
        return (
            refusals.OLDER_STORE if marks.latest.position < (before.stored_position or 0) else None
        )

    async def advance(self, manifests: Mapping[str, bytes]) -> None:
        """Store manifests that have been read from the database, under a new position."""
        await self.check_writable()
        store = self._store()
        step = installation.update().values(position=_i.position + 1).returning(installation)
        state = await self._database.write(lambda tx: tx.execute(step).one())
        mark = Mark(state.position, state.id)
        await store.put_many({**mark.file(state.delivery_folder), **manifests})
        self._reached = max(self._reached, mark.position)
        self._stored = max(self._stored or 0, mark.position)
        if mark.position % MOST_MARKS == 0:
            await drop_marks_before(store, mark)

    def confirm(self, tx: Connection) -> None:
        """Note how far the store has come, so that its loss or an older copy of it shows."""
        if self._stored is not None:
            earlier = sa.func.coalesce(_i.stored_position, 0) < self._stored
            tx.execute(installation.update().where(earlier).values(stored_position=self._stored))

    async def _whose(self, state: State) -> str:
        if state.stored_position is not None:
            return refusals.FOREIGN_STORE
        if await self._database.read(unmarked.is_empty):
            return refusals.EMPTY_DATABASE
        # A copy from before it had an identity.
        is_foreign = await unmarked.is_foreign(self._database, self._store())
        return refusals.FOREIGN_STORE if is_foreign else refusals.OLDER_DATABASE

    def _require_writable(self, tx: Connection) -> None:
        if self.recovering:
            return
        reached = self._reached
        state = read_state(tx)
        if state.interruption:
            raise Unavailable(refusals.INTERRUPTED[state.interruption])
        if state.position < reached:
            raise Unavailable(refusals.OLDER_DATABASE)
        self._reached = max(self._reached, state.position)


async def drop_marks_before(store: Store, mark: Mark) -> None:
    found = await marks_in(store)
    earlier = [other.key for other in found.all if other.position < mark.position]
    await each_at_once(store.delete, earlier)
