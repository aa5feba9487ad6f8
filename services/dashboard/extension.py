"""What a module in `sections/` can add, besides its `router`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from markupsafe import Markup

from accessio.shared.api.tokens import Scope

if TYPE_CHECKING:
    from accessio.services.dashboard.visits import Visit

Place = Literal["queue", "record", "sources", "source"]


@dataclass(frozen=True)
class Entry:
    """A link in the bar at the top. A section lists its own as `NAVIGATION`."""

    label: str
    path: str
    scope: Scope = "read"
    # A number to show beside the label. It is asked for on every page, so it must be cheap.
    count: Callable[["Visit"], Awaitable[int]] | None = None
    also_covers: tuple[str, ...] = ()  # other paths that belong to the section


@dataclass(frozen=True)
class Panel:
    """A part of another section's page. A section lists its own as `PANELS`.

    `draw` is given the page's record, source or list, as the API gave it.
    """

    place: Place
    draw: Callable[["Visit", Any], Awaitable[Markup | None]]


# Filled by `api.py`, which lists the sections.
NAVIGATION: list[Entry] = []
PANELS: list[Panel] = []
