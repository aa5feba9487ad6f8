"""Parses pages in child processes."""

from collections.abc import Callable
from typing import Any

from accessio.services.harvester.scraping.pages import ListingPage
from accessio.shared.errors import AccessioError
from accessio.shared.processes.pool import ChildFailed, ProcessPool, SharedTrips

PARSE_SECONDS = 30


class Batches:
    def __init__(self, pool: ProcessPool) -> None:
        self._trips = SharedTrips(pool, PARSE_SECONDS)

    async def parse(
        self, size: int, function: Callable[..., ListingPage], *args: Any
    ) -> ListingPage:
        try:
            return await self._trips.call(function, *args, seconds=PARSE_SECONDS, size=size)
        except ChildFailed as error:
            raise AccessioError(f"reading it {error}") from None

    async def close(self) -> None:
        """Lets running calls end, since cancelling one costs a child's restart."""
        await self._trips.batcher.wind_down()
