"""What the reports are made from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from accessio.services.crawler.frontier.entries import Found
from accessio.services.crawler.frontier.visits import Visit
from accessio.services.crawler.scope.seed_lists import SeedList

STILL_QUEUED = "still queued"


@dataclass
class Evidence:
    name: str
    status: str
    started: float
    ended: float
    seconds: float
    seeds: Sequence[tuple[str, str]]  # as typed, and as an address
    seed_list: bytes | None
    scope: Sequence[tuple[str, str, str]]  # sign, SURT prefix, and where it comes from
    warcs: Sequence[tuple[str, int]]  # a visit's `warc` is a place in this
    # In the order of the log, each with its links to media. It may be called more than once.
    visits: Callable[[], Iterable[tuple[Visit, Sequence[str]]]]
    unvisited: Iterable[Found]
    # Figures, by their names in the reports, that are left empty or are rough, and why.
    unknown: dict[str, str] = field(default_factory=dict)
    estimated: dict[str, str] = field(default_factory=dict)


def scope_rows(seed_list: SeedList, widened: Iterable[str] = ()) -> list[tuple[str, str, str]]:
    return [
        *(("+", accept.prefix, f"line {accept.line}") for accept in seed_list.accept),
        *(("+", prefix, "a seed's redirect") for prefix in widened),
        *(("-", reject.prefix, f"line {reject.line}") for reject in seed_list.reject),
    ]
