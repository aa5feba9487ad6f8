"""Warm child processes for work that can hang, crash or eat memory: PDFium, parsers, regexes."""

import asyncio
import os
import pickle
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, islice
from typing import Any, NamedTuple, Self, TypeVar

from accessio.shared.errors import AccessioError
from accessio.shared.processes import child as child_process
from accessio.shared.processes.batching import Batcher
from accessio.shared.processes.child import Call
from accessio.shared.settings import CHILD_MEMORY_MB, Settings

Result = TypeVar("Result")

CALLS_A_TRIP = 32
BYTES_A_TRIP = 2 << 20
TRIP_SECONDS = 2
# Or glibc gives each page's memory back to the system, and asks for it again for the next.
_ALLOCATOR = {"MALLOC_TOP_PAD_": str(16 << 20)}


class ChildFailed(AccessioError):
    """The child ended without an answer. The message reads on from "Reading x.pdf ..."."""


class ChildTimedOut(ChildFailed):
    pass


class ProcessPool:
    """Runs module-level functions, one call in a child at a time. Children start on demand."""

    def __init__(self, count: int | None = None, memory_mb: int = CHILD_MEMORY_MB) -> None:
        self.count, self._memory_mb = count or _cores(), memory_mb
        self._turns = asyncio.Semaphore(self.count)
        self._all: set[_Child] = set()
        self._idle: list[_Child] = []
        # One core is left to the process that makes the calls.
        self._brief = SharedTrips(self, TRIP_SECONDS, max(self.count - 1, 1))

    @classmethod
    def of(cls, settings: Settings, count: int | None = None) -> Self:
        return cls(count or settings.child_processes, settings.child_memory_mb)

    def start(self, *modules: str) -> None:
        """Start the children now, importing `modules`. Returns at once; needs no event loop."""
        while len(self._all) < self.count:
            self._idle.append(self._spawn(*modules))

    async def call(
        self, function: Callable[..., Result], *args: Any, seconds: float = 60
    ) -> Result:
        """What `function(*args)` returns or raises. Waiting and importing are not timed."""
        async with self._turns:
            request = child_process.frame((function, args, seconds))
            child = self._take()
            try:
                answer = await child.exchange(request)
            except (asyncio.IncompleteReadError, ConnectionError):
                raise self._explain(self._discard(child), seconds) from None
            except BaseException:
                self._discard(child)
                raise
            self._idle.append(child)
        result: Result
        result, error = pickle.loads(answer)
        if error is not None:
            raise error
        return result

    async def call_brief(
        self, function: Callable[..., Result], *args: Any, seconds: float = 60
    ) -> Result:
        """As `call`, for work of a millisecond."""
        return await self._brief.call(function, *args, seconds=seconds)

    async def close(self) -> None:
        self._brief.batcher.cancel()
        self._idle.clear()
        for child in list(self._all):
            self._discard(child)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _spawn(self, *modules: str) -> "_Child":
        child = _Child(self._memory_mb << 20, modules)
        self._all.add(child)
        return child

    def _take(self) -> "_Child":
        while self._idle:
            child = self._idle.pop()
            if child.process.poll() is None:
                return child
            self._discard(child)
        return self._spawn()

    def _discard(self, child: "_Child") -> int:
        self._all.discard(child)
        return child.end()

    def _explain(self, status: int, seconds: float) -> ChildFailed:
        if status == -signal.SIGALRM:
            return ChildTimedOut(f"took longer than {seconds:g} seconds and was stopped")
        if status == child_process.OUT_OF_MEMORY:
            return ChildFailed(
                f"needed more than {self._memory_mb} MB of memory "
                "(ACCESSIO_CHILD_MEMORY_MB) and was stopped"
            )
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return ChildFailed(f"crashed its worker process ({cause})")


class SharedTrips:
    """Calls that can safely be made twice, as many to a trip to a child as have arrived.

    If a trip fails, each of its calls goes alone, so that only the one at fault fails.
    """

    def __init__(
        self,
        pool: ProcessPool,
        trip_seconds: float,
        width: int | None = None,
        most_calls: int = CALLS_A_TRIP,
    ) -> None:
        self._pool, self._trip_seconds = pool, trip_seconds
        fitting = partial(_fitting, most_calls)
        self.batcher = Batcher[_Passenger, Any](self._travel, width or pool.count, fitting)

    async def call(
        self, function: Callable[..., Result], *args: Any, seconds: float, size: int = 0
    ) -> Result:
        """`size` is that of the arguments, in bytes."""
        result: Result = await self.batcher.do(_Passenger((function, args), seconds, size))
        return result

    async def _travel(self, group: list["_Passenger"]) -> list[Any]:
        seconds = self._trip_seconds if len(group) > 1 else group[0].seconds
        try:
            return await self._pool.call(
                child_process.each, [p.call for p in group], seconds=seconds
            )
        except Exception as error:
            if len(group) == 1:
                return [error]
        singly = await asyncio.gather(*(self._travel([passenger]) for passenger in group))
        return [outcome for (outcome,) in singly]


class _Passenger(NamedTuple):
    call: Call
    seconds: float
    size: int


def _fitting(most: int, waiting: Iterator[_Passenger]) -> int:
    totals = accumulate(passenger.size for passenger in islice(waiting, most))
    return max(sum(total <= BYTES_A_TRIP for total in totals), 1)


class _Child:
    def __init__(self, memory_bytes: int, modules: tuple[str, ...]) -> None:
        self._socket, theirs = socket.socketpair()
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        with theirs:
            arguments = [str(theirs.fileno()), str(memory_bytes), *modules]
            search_path = os.pathsep.join(filter(None, sys.path))
            self.process = subprocess.Popen(
                [sys.executable, "-P", child_process.__file__, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env={**_ALLOCATOR, **os.environ, "PYTHONPATH": search_path},
                process_group=0,  # Ctrl-C is the parent's to handle
            )

    async def exchange(self, request: tuple[bytes, bytes]) -> bytes:
        if self._streams is None:
            self._streams = await asyncio.open_unix_connection(sock=self._socket, limit=1 << 24)
        reader, writer = self._streams
        writer.writelines(request)
        header = await reader.readexactly(child_process.LENGTH.size)
        return await reader.readexactly(child_process.LENGTH.unpack(header)[0])

    def end(self) -> int:
        self.process.kill()
        status = self.process.wait()
        if self.process.stdin:
            self.process.stdin.close()
        if self._streams:
            self._streams[1].transport.abort()
        else:
            self._socket.close()
        return status


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
