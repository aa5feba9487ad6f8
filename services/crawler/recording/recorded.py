"""A response on its way into the crawl: fetched, then recorded, then committed."""

from msgspec import Struct

from accessio.services.crawler.frontier.visits import FrontierEntry, Visit
from accessio.shared.fetching import Body, Response


class View(Struct):
    """What the browser showed of a page."""

    picture: bytes  # a JPEG of its first screen
    text: str


class Fetched(Struct):
    frontier_entry: FrontierEntry
    response: Response
    tries: int = 1
    problem: str | None = None
    notes: tuple[str, ...] = ()
    # Found by other means: by the browser, or in robots.txt.
    links: tuple[str, ...] = ()
    read_links: bool = True
    view: View | None = None


class Recorded(Struct):
    visit: Visit
    records: bytes | Body = b""
    links: str = ""  # one a line
    packed_links: bytes | None = None

    @property
    def size(self) -> int:
        return len(self.records) if isinstance(self.records, bytes) else self.records.size
