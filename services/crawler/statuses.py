"""How a crawl and its deliveries stand."""

from enum import StrEnum, auto


class CrawlStatus(StrEnum):
    RUNNING = auto()
    PAUSED = auto()
    FINISHING = auto()
    FINISHED = auto()


class DeliveryStatus(StrEnum):
    WORKING = auto()
    DONE = auto()
    FAILED = auto()
