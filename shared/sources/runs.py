"""What starts a run, and how it stands."""

from enum import StrEnum, auto

# How a run's error says that the page was read, and was not as expected.
NOT_ON_THE_PAGE = "the page has nothing where the source looks for"
NO_PUBLICATIONS = "nothing was found"
NO_ROWS = "No row has any value. The page may have changed, or the selectors may be wrong."
_MOVED = (" 404", " 410")
_AS_ONCE_WORDED = "matched nothing"  # stored runs still say so


def suggests_redesign(error: str | None) -> bool:
    """A site that is down, or answers with an error, has not been redesigned."""
    signs = (NOT_ON_THE_PAGE, NO_PUBLICATIONS, NO_ROWS, _AS_ONCE_WORDED, *_MOVED)
    return any(sign in (error or "") for sign in signs)


class Trigger(StrEnum):
    SCHEDULE = auto()
    MANUAL = auto()
    RECHECK = auto()
    WEBHOOK = auto()
    CLOUD = auto()
    UPLOAD = auto()
    CRAWL = auto()
    ADDED = auto()

    @property
    def visits_publisher(self) -> bool:
        return self in (Trigger.SCHEDULE, Trigger.MANUAL, Trigger.RECHECK)


class RunStatus(StrEnum):
    RUNNING = auto()
    DONE = auto()
    FAILED = auto()


class RowOutcome(StrEnum):
    """What became of a row, as the run's log says it."""

    NEW = auto()
    REVISED = auto()
    UNCHANGED = auto()
    NOT_COMPARED = auto()  # nothing to review, but its files were not looked at
    FAILED = auto()
    ALREADY_HELD = auto()
    ON_HOLD = auto()
    GONE = auto()
    WITHDRAWN = auto()
    NOTE = auto()


# Those that a run is summed up by. `NOT_COMPARED` counts among the unchanged.
COUNTED = tuple(
    outcome.value
    for outcome in RowOutcome
    if outcome not in (RowOutcome.NOTE, RowOutcome.NOT_COMPARED)
)
