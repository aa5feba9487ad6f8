"""How a record and its versions stand."""

from enum import StrEnum, auto


class RecordStatus(StrEnum):
    PENDING = auto()
    APPROVED = auto()
    REJECTED = auto()
    WITHDRAWN = auto()


class VersionStatus(StrEnum):
    PENDING = auto()
    APPROVED = auto()
    REJECTED = auto()
    SUPERSEDED = auto()


class Cause(StrEnum):
    """Why a version was made."""

    NEW = auto()
    CONTENT = auto()
    DESCRIPTION = auto()
    SOURCE = auto()  # an edit of the source
    EDIT = auto()
    UPLOAD = auto()


class StagedKind(StrEnum):
    """A change that waits for the end of its run or, in quarantine, for staff."""

    CONTENT = auto()
    DESCRIPTION = auto()
    MOVE = auto()
    QUARANTINED = "on_hold"


# Those that runs still follow.
FOLLOWED = (RecordStatus.PENDING, RecordStatus.APPROVED)
