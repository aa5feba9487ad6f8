"""Where a walk stands: the steps before it, and the pages behind it. It is saved between slices."""

from hashlib import blake2b

import msgspec
from msgspec import Struct

from accessio.services.harvester.scraping.pages import PageLink
from accessio.shared.fetching.urls import resolve
from accessio.shared.records.drafts import Row


class Found(Struct, tag=0, array_like=True):
    row: Row


class Job(Struct, tag=1, array_like=True):
    link: PageLink
    series: int = 0  # shared by the pages of one list
    previous: bytes = b""  # digest of the page that led here
    alike: int = 0  # how many pages in a row were the same


class PageEnd(Struct, tag=2, array_like=True):
    """Follows a listing page's own rows and links, and comes before the list's next page."""

    series: int
    first_row: int  # in this slice
    failures: int  # when the page began
    held: bool | None = None  # of its rows in earlier slices


Step = Found | Job | PageEnd


class Progress(Struct):
    steps: list[Step] = []
    seen: set[bytes] = set()
    browser_trials: dict[str, int] = {}
    series: int = 0
    pages: int = 0
    rows: int = 0
    failures: int = 0
    stated_total: int | None = None
    cut_short: bool = False
    # By parent selector: the address and cause of the first page on which nothing matched, and
    # None once something matched on any.
    barren: dict[str, tuple[str, str] | None] = {}
    gaps: list[tuple[int, str, str]] = []  # the latest empty pages of a range, with its series


def digest_of(*parts: object) -> bytes:
    return blake2b(msgspec.json.encode(parts), digest_size=12).digest()


def place_of(url: str) -> str:
    """An address without its fragment, unless scripts route by it."""
    address, _, fragment = url.partition("#")
    return url if fragment.startswith(("/", "!")) else resolve(address) or address


def identity_of(link: PageLink) -> bytes:
    if link.role == "leaf":
        # Two rows may lead to one detail page, and each needs its values.
        return digest_of(place_of(link.url), link.parent, link.row)
    return digest_of(place_of(link.url), "" if link.role == "paging" else link.parent)
