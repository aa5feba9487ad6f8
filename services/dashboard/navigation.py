"""The bar at the top: the pages of daily work, and a menu of the rest."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from accessio.services.dashboard.extension import SECTIONS
from accessio.shared.errors import AccessioError

if TYPE_CHECKING:
    from accessio.services.dashboard.visits import Visit

DAILY = ("Overview", "Review", "Collection", "Search", "Add", "Sources", "Alerts", "Help")


@dataclass(frozen=True)
class Link:
    label: str
    path: str
    count: int
    current: bool


async def navigation(visit: "Visit") -> tuple[list[Link], list[Link]]:
    links = {}
    for entry in (entry for section in SECTIONS for entry in section.entries):
        if visit.may(entry.scope):
            count = 0
            with suppress(AccessioError):
                count = await entry.count(visit) if entry.count else 0
            own = tuple(f"{path}/" for path in (entry.path, *entry.also_covers))
            current = f"{visit.place}/".startswith(own)
            links[entry.label] = Link(entry.label, entry.path, count, current)
    daily = [links.pop(label) for label in DAILY if label in links]
    return daily, list(links.values())
