"""What reading one page of any listing gives."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Literal, Protocol

from msgspec import Struct

from accessio.shared.records.drafts import Row

IsHeld = Callable[[list[Row]], Awaitable[bool]]

Role = Literal[
    "start",
    "range",  # one of a start address's range; it may well be empty
    "paging",  # the same list, continued
    "branch",  # leads further
    "leaf",  # leads nowhere further
    "index",  # an XML sitemap
]


class PageLink(Struct, array_like=True):
    """A page still to be read."""

    url: str
    role: Role
    parent: str = ""  # id of the selector whose children apply there
    row: Row = {}  # what its rows inherit


class Details(Protocol):
    """A memory of detail pages: those that can give only one row."""

    def note(self, link: PageLink, row: Row) -> None: ...

    async def recall(self, links: Sequence[PageLink]) -> list[Row | None]:
        """For each link, its row if the page need not be read again."""


class ListingPage(Struct):
    url: str  # after redirects
    entries: list[Row | PageLink] = []  # in the page's order
    # Why it is a fault that nothing was found. On a detail page it is none.
    nothing_found: str | None = None
    soft_404: str | None = None  # the words that show a followed page to be an error page
    stopped_early: str | None = None
    doubts: list[str] = []  # where the rows and the page seem to disagree
    stated_total: int | None = None  # of the whole list
    cut_short: bool = False  # on purpose
    # Set by reading without a browser.
    has_scripts: bool = False
    needs_clicks: bool = False


class Feeds(Protocol):
    """A memory of a feed's first page."""

    async def read(
        self, body: bytes, circumstances: object, parse: Callable[[], Awaitable[ListingPage]]
    ) -> ListingPage:
        """What `parse` gives, or gave for the same body in the same circumstances."""
