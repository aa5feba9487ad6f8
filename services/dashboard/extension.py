"""What a module in `sections/` adds to the dashboard. It declares that as `SECTION`."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from fastapi import APIRouter
from markupsafe import Markup

from accessio.shared.api.tokens import Scope

if TYPE_CHECKING:
    from accessio.services.dashboard.visits import Visit

Place = Literal["queue", "record", "sources", "source"]


@dataclass(frozen=True)
class Entry:
    """A link in the bar at the top."""

    label: str
    path: str
    scope: Scope = "read"
    # A number to show beside the label. It is asked for on every page, so it must be cheap.
    count: Callable[["Visit"], Awaitable[int]] | None = None
    also_covers: tuple[str, ...] = ()  # other paths that belong to the section


@dataclass(frozen=True)
class Panel:
    """A part of another section's page.

    `draw` is given the page's record, source or list, as the API gave it.
    """

    place: Place
    draw: Callable[["Visit", Any], Awaitable[Markup | None]]


@dataclass(frozen=True)
class Section:
    router: APIRouter
    entries: Sequence[Entry] = ()
    panels: Sequence[Panel] = ()


# Filled by `api.py`: the sections import this module, so it cannot import them.
SECTIONS: list[Section] = []
