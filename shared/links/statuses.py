"""How a document, its links and its notifications stand."""

from enum import StrEnum, auto


class DocumentStatus(StrEnum):
    READING = auto()
    ARCHIVING = auto()
    DONE = auto()
    FAILED = auto()


class LinkStatus(StrEnum):
    WAITING = auto()
    ARCHIVED = auto()
    DEAD = auto()
    FAILED = auto()
    PRIVATE = auto()
    UNSUPPORTED = auto()
    REMOVED = auto()


class DeliveryStatus(StrEnum):
    WAITING = auto()
    DELIVERED = auto()
    FAILED = auto()
