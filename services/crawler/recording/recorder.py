"""Hands responses to child processes in batches, and holds fetching back when they lag."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from accessio.services.crawler.frontier.links import LARGEST_READ, has_links
from accessio.services.crawler.frontier.visits import FrontierEntry
from accessio.services.crawler.recording.recorded import Fetched, Recorded
from accessio.services.crawler.recording.records import record
from accessio.shared.processes.pool import ChildFailed, ProcessPool, SharedTrips

MOST_WAITING_BYTES = 32 << 20
SMALLEST_WEIGHT = 16 << 10
PARSE_SECONDS = 20
RESPONSES_A_TRIP = 100


class Recorder:
    def __init__(
        self,
        pool: ProcessPool,
        spool_folder: Path,
        deliver: Callable[[FrontierEntry, Recorded], None],
        spawn: Callable[..., object],
    ) -> None:
        self._trips = SharedTrips(pool, PARSE_SECONDS, most_calls=RESPONSES_A_TRIP)
        self._spool_folder = spool_folder
        self._deliver = deliver
        self._spawn = spawn
        self._bytes = 0
        self.pending = 0
        self.has_room = asyncio.Event()
        self.has_room.set()

    def submit(self, fetched: Fetched) -> None:
        self.pending += 1
        response = fetched.response
        if not response.body.in_memory and not (
            response.size <= LARGEST_READ and has_links(response, fetched.frontier_entry.path)
        ):
            self._spawn(self._record_large(fetched))
            return
        self.weigh(weight := max(response.size, SMALLEST_WEIGHT))
        self._spawn(self._record_in_child(fetched, weight))

    def weigh(self, change: int) -> None:
        """Count bytes that are held until their commit."""
        self._bytes += change
        if self._bytes > MOST_WAITING_BYTES:
            self.has_room.clear()
        else:
            self.has_room.set()

    async def _record_in_child(self, fetched: Fetched, weight: int) -> None:
        try:
            recorded = await self._trips.call(record, fetched, seconds=PARSE_SECONDS, size=weight)
        except ChildFailed:
            # The page that defeats the parser is still kept.
            recorded = await asyncio.to_thread(record, replace(fetched, read_links=False))
        self.pending -= 1
        self._deliver(fetched.frontier_entry, recorded)
        self.weigh(-weight)

    async def _record_large(self, fetched: Fetched) -> None:
        recorded = await asyncio.to_thread(record, fetched, self._spool_folder)
        self.pending -= 1
        self._deliver(fetched.frontier_entry, recorded)
