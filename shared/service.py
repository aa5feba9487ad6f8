"""What a service is made of, and what it is given to work with."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from sqlalchemy import Connection

from accessio.shared.database import Database
from accessio.shared.installation.position import Installation
from accessio.shared.messages import Message
from accessio.shared.outbox import Poster
from accessio.shared.settings import Settings
from accessio.shared.store import Store, open_store

if TYPE_CHECKING:
    from accessio.shared.browser import Browser
    from accessio.shared.children import Children
    from accessio.shared.fetching import Fetcher

M = TypeVar("M", bound=Message)

# Runs in the transaction that deletes the handled messages. It changes only the database,
# and sends further messages with `outbox.send`.
Commit = Callable[[Connection], object]


class Context:
    """One process's connections. Each costly part starts when it is first used."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._open = AsyncExitStack()
        self.database = Database(settings)
        self._open.callback(self.database.close)
        self.installation = Installation(self.database, lambda: self.store)
        self.poster = Poster(self.database)

    @cached_property
    def store(self) -> Store:
        return open_store(self.settings)

    @cached_property
    def fetcher(self) -> "Fetcher":
        from accessio.shared.fetching import Fetcher

        fetcher = Fetcher(self.settings, self.database)
        self.on_close(fetcher.close)
        return fetcher

    @cached_property
    def children(self) -> "Children":
        from accessio.shared.children import Children

        children = Children()
        self.on_close(children.close)
        return children

    @cached_property
    def browser(self) -> "Browser":
        from accessio.shared.browser import Browser

        browser = Browser(self.settings, self.fetcher)
        self.on_close(browser.close)
        return browser

    def on_close(self, close: Callable[[], Awaitable[object]]) -> None:
        self._open.push_async_callback(close)

    async def close(self) -> None:
        await self._open.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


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
class Chore:
    """Done by `serve` at its start and then every so often, by every replica of the service."""

    every_seconds: float
    do: Callable[[Context], Awaitable[Any]]


class Wait(Exception):
    """Raised by a handler to have its batch back later, with no attempt counted."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
