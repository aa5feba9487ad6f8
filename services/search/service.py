"""Search keeps an index of its own on each replica, and answers staff and the public from it."""

import asyncio

from accessio.services.search.following import follower_of
from accessio.services.search.settings import SearchSettings
from accessio.shared.context import Context
from accessio.shared.service import PeriodicTask, Routers, Service

POLL_SECONDS = 0.5
IDLE_SHARE = 0.05


def _routers() -> Routers:
    from accessio.services.search.api import router as staff
    from accessio.services.search.public import router as public

    return [staff, public]


async def follow_records(context: Context) -> None:
    follower = follower_of(context)
    await follower.catch_up()
    # A look at the records takes longer the more there are, and must not fill an idle core.
    await asyncio.sleep(max(follower.look_seconds / IDLE_SHARE - POLL_SECONDS, 0))


async def read_scans(context: Context) -> None:
    await follower_of(context).read_scans()


SERVICE = Service(
    routers=_routers,
    periodic_tasks=[PeriodicTask(POLL_SECONDS, follow_records), PeriodicTask(5, read_scans)],
    settings=[SearchSettings],
)
