"""What a service is made of."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.context import Context
from accessio.shared.queue.messages import Message
from accessio.shared.settings import FromEnvironment, Settings

if TYPE_CHECKING:
    from fastapi import APIRouter

M = TypeVar("M", bound=Message)
Routers = Sequence["APIRouter"]

# Runs in the transaction that deletes the handled messages. It changes only the database,
# and sends further messages with `outbox.send`.
Commit = Callable[[Connection], object]


@dataclass(frozen=True)
class Handler(Generic[M]):
    """`handle` works outside any transaction and returns what to commit.

    If it raises, each message of the batch is tried again alone, and in the end parked.
    """

    message: type[M]
    handle: Callable[[Context, list[M]], Awaitable[Commit | None]]
    batch: int = 1
    concurrency: int = 1  # batches at a time in one process
    per_lane: int | None = None  # of those, in one lane

    @property
    def kind(self) -> str:
        return self.message.__name__


def in_transaction(
    change: Callable[[Connection, list[M]], object],
) -> Callable[[Context, list[M]], Awaitable[Commit]]:
    """A `Handler.handle` for work that needs nothing but the database."""

    async def handle(_: Context, batch: list[M]) -> Commit:
        return lambda tx: change(tx, batch)

    return handle


@dataclass(frozen=True)
class PeriodicTask:
    """Done by `serve` at its start and then every so often, by every replica of the service."""

    every_seconds: float | Callable[[Settings], float]
    do: Callable[[Context], Awaitable[Any]]


@dataclass(frozen=True)
class Service:
    """All that a service has, declared as `SERVICE` in its `service.py`."""

    # A function, since FastAPI takes a quarter of a second to import and most commands need none.
    routers: Callable[[], Routers] = list
    handlers: Sequence[Handler[Any]] = ()
    periodic_tasks: Sequence[PeriodicTask] = ()
    settings: Sequence[type[FromEnvironment]] = ()


class Wait(Exception):
    """Raised by a handler to have its batch back later, with no attempt counted."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


def when_due(
    every: float, due: sa.Select[Any], fire: Callable[[Connection, float], None]
) -> PeriodicTask:
    """Look first, so that an idle installation takes no write lock."""

    async def start_due_runs(context: Context) -> None:
        now = time.time()
        if await context.database.read(lambda db: db.execute(due, {"now": now}).first()):
            await context.database.write(fire, now)

    return PeriodicTask(every, start_due_runs)


def writing(every: float, change: Callable[[Connection], object]) -> PeriodicTask:
    """A periodic task that needs nothing but the database."""
    return PeriodicTask(every, lambda context: context.database.write(change))
