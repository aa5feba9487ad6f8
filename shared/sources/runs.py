"""What starts a run, and how it stands."""

from enum import StrEnum, auto


class Trigger(StrEnum):
    SCHEDULE = auto()
    MANUAL = auto()
    RECHECK = auto()
    WEBHOOK = auto()
    CLOUD = auto()
    UPLOAD = auto()
    CRAWL = auto()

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
    FAILED = auto()
    ALREADY_HELD = auto()
    ON_HOLD = auto()
    GONE = auto()
    WITHDRAWN = auto()
    NOTE = auto()


# Those that a run is summed up by.
COUNTED = tuple(outcome.value for outcome in RowOutcome if outcome is not RowOutcome.NOTE)
