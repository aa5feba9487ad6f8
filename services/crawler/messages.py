"""All of these go to the crawler."""

from typing import Literal

from accessio.shared.queue.messages import Message
from accessio.shared.queue.messages.preservation import WriteTableManifest

Delivery = Literal["transfer", "outbackcdx", "wacz"]


class CrawlShare(Message, kw_only=True):
    """Crawl one share of the hosts for a slice of time."""

    crawl_id: int
    share: int


class FinishCrawl(Message, kw_only=True):
    """No share is at work: take the next step towards sealed WARCs and reports."""

    crawl_id: int
    settled: bool = False  # nothing more can be queued


class DeliverCrawl(Message, kw_only=True):
    crawl_id: int
    kind: Delivery
    # The SHA-256 and size of files that earlier slices of a transfer have verified.
    verified: dict[str, tuple[str, int]] = {}


class ReadDocuments(Message, kw_only=True):
    """Read a slice of a finished crawl's documents. After the last, send them to a source."""

    crawl_id: int
    after: int = 0  # a visit's id
    send_to: str | None = None


class WriteCrawlManifest(WriteTableManifest, kw_only=True):
    pass


class TendCrawl(Message, kw_only=True):
    """Take the next step in the upkeep of a finished crawl."""

    crawl_id: int


class CheckReplay(Message, kw_only=True):
    crawl_id: int
    # Those of which the browser left a picture, those that lacked something, or all.
    pages: Literal["pictured", "lacking", "all"]
    after: int = 0  # a visit's id
    checked: int = 0
