"""What staff and other systems are told. All go to ingest."""

import secrets
import time
from typing import Any

from msgspec import field

from accessio.shared.queue.messages import Message


class SetAlert(Message, kw_only=True):
    """Says that a problem is there or, with no title, that it is not.

    Send it as often as you look: staff hear once of the problem and once of the recovery.
    """

    key: str  # names the problem, its kind first: "fixity", "crawl:12"
    title: str | None = None  # one line, as a mail's subject
    detail: str = ""  # what happened and what to do
    path: str = "/alerts"  # the dashboard's page for it
    source_id: str | None = None
    # Retries reorder messages, so this says which of two is the later word.
    at: float = field(default_factory=time.time)


class LinksArchived(Message, kw_only=True):
    """From linkrobust: none of the links in a record's PDF is waiting any more."""

    record_id: int
    document_id: int
    links: dict[str, int]  # how many have each status


class PublishEvents(Message, kw_only=True):
    """What one commit has to tell the systems that listen at the broker."""

    at: float
    events: list[tuple[str, dict[str, Any]]]
    id: str = field(default_factory=lambda: f"evt_{secrets.token_hex(12)}")
