"""Runs handlers on the outbox's rows."""

import asyncio
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from typing import Any, Self

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared import logs
from accessio.shared.context import Context
from accessio.shared.errors import AccessioError, Unavailable, as_outage
from accessio.shared.queue import outbox
from accessio.shared.queue.outbox import Claim, ClaimLost
from accessio.shared.queue.table import messages
from accessio.shared.service import Commit, Handler, PeriodicTask, Wait

log = logging.getLogger(__name__)

# How soon a row is noticed that another process wrote, or that has become due.
POLL_SECONDS = 0.5
OUTAGE_SECONDS = 2.0


class Worker:
    """Works in the background for the length of an `async with` block.

    With `run_id` or `trace`, it takes only the messages that have it.
    """

    def __init__(
        self,
        context: Context,
        handlers: Sequence[Handler[Any]],
        periodic_tasks: Sequence[PeriodicTask] = (),
        *,
        run_id: str | None = None,
        trace: str | None = None,
    ) -> None:
        # Messages by kind and outcome, and time in handlers by kind.
        self.outcomes: Counter[tuple[str, str]] = Counter()
        self.busy_seconds: defaultdict[str, float] = defaultdict(float)
        self.outage: str | None = None  # why no work can reach this worker
        # An outage that has kept all work from being done for the length of a lease.
        self.stalled: Unavailable | None = None
        self._stalled_at: float | None = None
        self._context = context
        self._handlers = handlers
        self._periodic_tasks = periodic_tasks
        self._lease = context.settings.lease_seconds
        own = {messages.c.run_id: run_id, messages.c.trace: trace}
        self._among = sa.and_(
            sa.true(), *(column == value for column, value in own.items() if value)
        )
        self._due = (messages.c.due_at <= sa.bindparam("now")) & self._among
        self._woken = {handler.kind: asyncio.Event() for handler in handlers}
        self._running: dict[asyncio.Task[None], tuple[str, Claim]] = {}
        self._claiming = asyncio.Lock()
        self._loops: list[asyncio.Task[None]] = []

    async def __aenter__(self) -> Self:
        event_loop = asyncio.get_running_loop()
        self._on_sent = lambda kinds: event_loop.call_soon_threadsafe(self._sent, kinds)
        self._context.database.on_sent.append(self._on_sent)
        upkeep = (self._extend_leases, self._rewind_waits)
        periodic_tasks = [
            *(PeriodicTask(self._lease / 4, task) for task in upkeep),
            *self._periodic_tasks,
        ]
        loops = [*map(self._repeat, periodic_tasks), *self._feeds()]
        self._loops = [asyncio.create_task(loop) for loop in loops]
        return self

    async def __aexit__(self, *_: object) -> None:
        """Unfinished work goes back to the outbox, with no attempt counted."""
        self._context.database.on_sent.remove(self._on_sent)
        async with self._claiming:
            unfinished = [claimed for _, claimed in self._running.values()]
            tasks = [*self._loops, *self._running]
            for task in tasks:
                task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for claimed in unfinished:
            await self._change_claim(outbox.postpone, claimed, 0)

    def _feeds(self) -> list[Coroutine[Any, Any, None]]:
        """The loops that find work."""
        return [
            self._repeat(PeriodicTask(POLL_SECONDS, self._poll)),
            *map(self._feed, self._handlers),
        ]

    def _sent(self, kinds: set[str]) -> None:
        """This process has committed messages of these kinds."""
        self._wake(kinds)

    async def _start_batch(
        self, handler: Handler[Any], among: sa.ColumnElement[bool]
    ) -> tuple[asyncio.Task[None], Claim] | None:
        """Claim due rows that satisfy `among` and begin to handle them."""
        async with self._claiming:
            running = self._running.values()
            lanes = Counter(claimed.lane for kind, claimed in running if kind == handler.kind)
            most = handler.per_lane or handler.concurrency
            take = partial(
                outbox.claim,
                kind=handler.kind,
                batch=handler.batch,
                lease=self._lease,
                among=among,
                busy_lanes=[lane for lane, count in lanes.items() if count >= most],
                suspects=not any(claimed.is_suspect for _, claimed in running),
            )
            claimed = await self._context.database.write(take)
            if claimed is None:
                return None
            task = asyncio.create_task(self._handle(handler, claimed))
            self._running[task] = (handler.kind, claimed)
            task.add_done_callback(self._forget)
            return task, claimed

    async def _feed(self, handler: Handler[Any]) -> None:
        woken = self._woken[handler.kind]
        while True:
            await woken.wait()
            woken.clear()
            try:
                await self._start_due(handler)
            except Unavailable as outage:
                self._meet(outage)
            except Exception:
                log.exception("Taking %s failed", handler.kind)
                await asyncio.sleep(OUTAGE_SECONDS)

    def _meet(self, outage: Unavailable) -> None:
        self._stalled_at = self._stalled_at or time.monotonic()
        if time.monotonic() - self._stalled_at > self._lease:
            self.stalled = outage

    async def _start_due(self, handler: Handler[Any]) -> None:
        while self._has_room(handler) and await self._start_batch(handler, self._among):
            pass

    def _has_room(self, handler: Handler[Any]) -> bool:
        return sum(kind == handler.kind for kind, _ in self._running.values()) < handler.concurrency

    def _forget(self, task: asyncio.Task[None]) -> None:
        self._wake({self._running.pop(task)[0]})

    def _wake(self, kinds: set[str]) -> None:
        for kind in kinds & self._woken.keys():
            self._woken[kind].set()

    async def _poll(self, context: Context) -> None:
        self._wake(await context.database.read(outbox.kinds_with, list(self._woken), self._due))

    async def _handle(self, handler: Handler[Any], claimed: Claim) -> None:
        logs.traces.set(sorted({row.trace for row in claimed.rows if row.trace}))
        began = time.monotonic()
        outcome = await self._attempt(handler, claimed)
        self.outcomes[handler.kind, outcome] += len(claimed.rows)
        self.busy_seconds[handler.kind] += time.monotonic() - began

    async def _attempt(self, handler: Handler[Any], claimed: Claim) -> str:
        try:
            batch = [msgspec.msgpack.decode(row.body, type=handler.message) for row in claimed.rows]
            for message, row in zip(batch, claimed.rows, strict=True):
                message.taken_from_queue(row.id)
            commit = await handler.handle(self._context, batch)
            await self._context.database.write(_commit, claimed, commit, handler.message.ends_run)
        except ClaimLost:
            log.warning("Another worker took over %s", handler.kind)
            await self._change_claim(outbox.postpone, claimed, 0)
        except Wait as wait:
            await self._change_claim(outbox.postpone, claimed, wait.seconds)
        except Exception as error:
            if isinstance(outage := as_outage(error), Unavailable):
                log.warning("%s waits: %s", handler.kind, outage)
                self._meet(outage)
                await self._change_claim(outbox.postpone, claimed, OUTAGE_SECONDS)
                return "postponed"
            expected = isinstance(error, AccessioError)
            log.error("%s failed: %s", handler.kind, error, exc_info=not expected)
            cause = logs.redact(str(error) if expected else repr(error))
            await self._change_claim(outbox.fail, claimed, cause)
            return "failed"
        else:
            self._stalled_at, self.stalled = None, None
            log.info("Handled %d %s", len(batch), handler.kind)
            return "done"
        return "postponed"

    async def _change_claim(
        self, change: Callable[..., None], claimed: Claim, detail: object
    ) -> None:
        """Outlast a database outage, or else it would count as a crash."""
        while True:
            try:
                return await self._context.database.write(change, claimed, detail)
            except Unavailable as outage:
                self._meet(outage)
                if self._loops[0].done():
                    return None
                await asyncio.sleep(OUTAGE_SECONDS)

    async def _extend_leases(self, context: Context) -> None:
        if claims := [claimed for _, claimed in self._running.values()]:
            await context.database.write(outbox.extend, claims, self._lease)

    async def _rewind_waits(self, context: Context) -> None:
        kinds = list(self._woken)
        if await context.database.read(outbox.kinds_with, kinds, outbox.SET_IN_THE_FUTURE):
            await context.database.write(outbox.rewind)

    async def _repeat(self, task: PeriodicTask) -> None:
        every = task.every_seconds
        seconds = every(self._context.settings) if callable(every) else every
        while True:
            try:
                await task.do(self._context)
            except Unavailable as outage:
                log.warning("%s", outage)
                await asyncio.sleep(OUTAGE_SECONDS)
            except Exception:
                log.exception("%s failed", getattr(task.do, "__name__", "A periodic task"))
            await asyncio.sleep(seconds)


def _commit(tx: Connection, claimed: Claim, commit: Commit | None, ends_run: bool) -> None:
    outbox.finish(tx, claimed)
    if commit:
        commit(tx)
    if not ends_run:
        outbox.announce_drained(tx, (row.run_id for row in claimed.rows))
