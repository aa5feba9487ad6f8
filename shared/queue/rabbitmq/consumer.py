"""A worker that is told by RabbitMQ which rows to take."""

import asyncio
import logging
import time
from collections.abc import Coroutine, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from accessio.shared.context import Context
from accessio.shared.errors import Unavailable
from accessio.shared.queue import outbox
from accessio.shared.queue.rabbitmq.connection import Address, BrokerConnection
from accessio.shared.queue.rabbitmq.relay import Relay
from accessio.shared.queue.worker import OUTAGE_SECONDS, POLL_SECONDS, Worker
from accessio.shared.service import Handler, PeriodicTask

log = logging.getLogger(__name__)

# Deliveries come one by one; this long a pause lets a batch gather.
GATHER_SECONDS = 0.005
MOST_PREFETCH = 2000
# RabbitMQ closes a consumer that holds a delivery for 30 minutes. By then the row's lease, or
# the relay, answers for the work.
LONGEST_HELD_SECONDS = 300


class Deliveries:
    """What one consumer has been given and has not begun: delivery tags, by row id."""

    channel: Any

    def __init__(self, woken: asyncio.Event) -> None:
        self.waiting: dict[int, int] = {}
        self.unacknowledged: dict[int, float] = {}  # when each came, by tag
        self.sorted_at = time.monotonic()  # when those with no due row were last dropped
        self._woken = woken

    def receive(self, tag: int, body: bytes) -> None:
        if not (body.isdigit() and len(body) < 19):
            log.error("A message that names no row went to the dead-letter queue")
            self.channel.basic_reject(tag, requeue=False)
        elif self.waiting.setdefault(int(body), tag) != tag:
            self.channel.basic_ack(tag)
        else:
            self.unacknowledged[tag] = time.monotonic()
            self._woken.set()

    def take(self, ids: Iterable[int]) -> list[int]:
        return [self.waiting.pop(row_id) for row_id in ids if row_id in self.waiting]

    def acknowledge(self, tags: Sequence[int], _: object = None) -> None:
        if self.channel.is_open:
            for tag in tags:
                if self.unacknowledged.pop(tag, None) is not None:
                    self.channel.basic_ack(tag)

    def acknowledge_old(self) -> None:
        before = time.monotonic() - LONGEST_HELD_SECONDS
        self.acknowledge([tag for tag, came in self.unacknowledged.items() if came < before])


class BrokerWorker(Worker):
    def __init__(
        self,
        context: Context,
        handlers: Sequence[Handler[Any]],
        periodic_tasks: Sequence[PeriodicTask] = (),
    ) -> None:
        super().__init__(context, handlers, periodic_tasks)
        self._address = Address.parse(context.settings.broker_url or "")
        self._relay = Relay(context.database, list(self._woken), self._lease)
        self.outage = "RabbitMQ has not answered yet"

    def _feeds(self) -> list[Coroutine[Any, Any, None]]:
        return [self._stay_connected()]

    def _sent(self, kinds: set[str]) -> None:
        self._relay.wake(kinds)

    async def _stay_connected(self) -> None:
        while True:
            try:
                async with (
                    BrokerConnection(self._address) as connection,
                    asyncio.TaskGroup() as tasks,
                ):
                    log.info("Connected to RabbitMQ")
                    self.outage = None
                    tasks.create_task(connection.until_lost())
                    tasks.create_task(self._relay.publish_forever(connection))
                    tasks.create_task(self._relay.sweep_forever())
                    tasks.create_task(self._relay.recover_forever(connection))
                    for handler in self._handlers:
                        tasks.create_task(self._consume(connection, handler))
            except* Exception as failures:
                failure = failures.exceptions[0]
                if str(failure) != self.outage:
                    unexpected = not isinstance(failure, Unavailable)
                    log.warning("%s", failure, exc_info=unexpected)
                self.outage = str(failure)
            await asyncio.sleep(OUTAGE_SECONDS)

    async def _consume(self, connection: BrokerConnection, handler: Handler[Any]) -> None:
        woken = self._woken[handler.kind]
        deliveries = Deliveries(woken)
        # A batch that is ready when the last one ends. Single jobs are long: none is held back.
        prefetch = min(handler.batch * (handler.concurrency + (handler.batch > 1)), MOST_PREFETCH)
        deliveries.channel = await connection.consume(handler.kind, prefetch, deliveries.receive)
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(
                    POLL_SECONDS if deliveries.waiting else LONGEST_HELD_SECONDS
                ):
                    await woken.wait()
            deliveries.acknowledge_old()
            if 0 < len(deliveries.waiting) < handler.batch:
                await asyncio.sleep(GATHER_SECONDS)
            woken.clear()
            with suppress(Unavailable):
                await self._start_delivered(handler, deliveries)
                if deliveries.waiting and len(deliveries.unacknowledged) >= prefetch:
                    # Busy lanes have filled the prefetch. What is queued behind them overtakes.
                    await self._start_due(handler)

    async def _start_delivered(self, handler: Handler[Any], deliveries: Deliveries) -> None:
        database = self._context.database
        while deliveries.waiting and self._has_room(handler):
            offered = list(deliveries.waiting)
            among = outbox.with_ids(database.engine.dialect, offered)
            if started := await self._start_batch(handler, among):
                task, claimed = started
                task.add_done_callback(
                    partial(deliveries.acknowledge, deliveries.take(claimed.ids))
                )
            if not started or time.monotonic() > deliveries.sorted_at + POLL_SECONDS:
                # Repeats, and rows that another worker has. If that worker dies, its lease
                # lapses and the row is published again.
                due = await database.read(outbox.still_due, offered)
                deliveries.acknowledge(deliveries.take(set(offered) - due))
                deliveries.sorted_at = time.monotonic()
            if not started:
                return
