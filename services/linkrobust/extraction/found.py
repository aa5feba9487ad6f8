"""What extraction reports."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, Literal, NamedTuple, TypeVar

from msgspec import Struct

T = TypeVar("T")


class Box(NamedTuple):
    """A rectangle in the page's own coordinates: points, with y upwards."""

    page: int
    left: float
    bottom: float
    right: float
    top: float

    def touches(self, other: "Box") -> bool:
        """Whether the two share text, and not merely the margin between two lines."""
        across = min(self.right, other.right) - max(self.left, other.left)
        up = min(self.top, other.top) - max(self.bottom, other.bottom)
        narrowest = min(self.right - self.left, other.right - other.left)
        lowest = min(self.top - self.bottom, other.top - other.bottom)
        return self.page == other.page and across > narrowest / 2 and up > lowest / 2


class FoundLink(Struct, kw_only=True):
    """One place where a document cites an address."""

    url: str
    page: int
    text: str
    found_by: Literal["text", "annotation", "text+annotation", "ocr"]
    boxes: list[Box]  # one a line, in reading order
    # Other readings of a line break, on the same host, to try if `url` is not found.
    alternatives: list[str] = []

    def touches(self, other: "FoundLink") -> bool:
        return any(mine.touches(theirs) for mine in self.boxes for theirs in other.boxes)


class Bands(Generic[T]):
    """Things on one page by their height, so that a crowded page is not searched pair by pair."""

    HEIGHT = 24

    def __init__(self, placed: Iterable[tuple[Box, T]]) -> None:
        self._bands: defaultdict[int, list[tuple[Box, T]]] = defaultdict(list)
        for box, thing in placed:
            for band in self._covered(box):
                self._bands[band].append((box, thing))

    def touching(self, boxes: Iterable[Box]) -> list[T]:
        found = {
            id(thing): thing
            for box in boxes
            for band in self._covered(box)
            for other, thing in self._bands.get(band, ())
            if box.touches(other)
        }
        return list(found.values())

    def _covered(self, box: Box) -> range:
        low, high = (
            int(min(15_000, max(-15_000, y)) // self.HEIGHT) for y in (box.bottom, box.top)
        )
        return range(low, high + 1)


class Problem(Struct, frozen=True):
    """A place where links may have been missed."""

    page: int
    kind: Literal["unread_page", "bad_annotation"]
    message: str


class Extraction(Struct, kw_only=True):
    pages: int
    links: list[FoundLink] = []
    problems: list[Problem] = []
    ocr_pages: list[int] = []

    @property
    def complete(self) -> bool:
        return not any(problem.kind == "unread_page" for problem in self.problems)
