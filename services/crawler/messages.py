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


class WriteCrawlManifest(WriteTableManifest, kw_only=True):
    pass
