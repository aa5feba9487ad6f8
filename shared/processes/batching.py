"""Many small jobs at once."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


async def each_at_once(
    job: Callable[[T], Awaitable[R]], items: Sequence[T], most: int = 8
) -> list[R]:
    """The results, in order. After a failure, the jobs under way finish and no more begin."""
    results: dict[int, R] = {}
    failures: list[Exception] = []
    waiting = enumerate(items)

    async def work() -> None:
        for position, item in waiting:
            try:
                results[position] = await job(item)
            except Exception as failure:
                failures.append(failure)
            if failures:
                return

    await asyncio.gather(*(work() for _ in range(most)))
    if failures:
        raise failures[0]
    return [results[position] for position in range(len(items))]


class Batcher(Generic[T, R]):
    """Does jobs in groups: those that arrive while `width` groups are under way form the next.

    `work` returns a result or an exception for each item. What it raises fails them all.
    `largest` is the most items in a group, or says how many of those waiting fit in one.
    """

    def __init__(
        self,
        work: Callable[[list[T]], Awaitable[Sequence[R | Exception]]],
        width: int = 1,
        largest: int | Callable[[Iterator[T]], int] | None = None,
    ) -> None:
        self._work = work
        self._width = width
        self._largest = largest
        self._waiting: list[tuple[T, asyncio.Future[R]]] = []
        self._working: list[asyncio.Task[None]] = []

    def do(self, item: T) -> asyncio.Future[R]:
        done = asyncio.get_running_loop().create_future()
        self._waiting.append((item, done))
        self._working = [task for task in self._working if not task.done()]
        if len(self._working) < self._width:
            self._working.append(asyncio.create_task(self._work_off()))
        return done

    def cancel(self) -> None:
        for task in self._working:
            task.cancel()
        self._drop_waiting()

    async def wind_down(self) -> None:
        """The groups under way finish, and no more begin."""
        self._drop_waiting()
        await asyncio.gather(*self._working)

    def _drop_waiting(self) -> None:
        while self._waiting:
            self._waiting.pop()[1].cancel()

    async def _work_off(self) -> None:
        while self._waiting:
            most = self._largest
            count = most(item for item, _ in self._waiting) if callable(most) else most
            group = self._waiting[:count]
            del self._waiting[:count]
            try:
                results = await self._work([item for item, _ in group])
            except asyncio.CancelledError:
                for _, done in group:
                    done.cancel()
                raise
            except Exception as failure:
                results = [failure] * len(group)
            for (_, done), result in zip(group, results, strict=True):
                if done.cancelled():
                    continue
                if isinstance(result, Exception):
                    done.set_exception(result)
                else:
                    done.set_result(result)
