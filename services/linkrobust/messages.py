"""The way of a document's links."""

from accessio.shared.queue.messages import Message
from accessio.shared.queue.messages.preservation import WriteTableManifest


class FindLinks(Message, kw_only=True):
    document_id: int
    download: str | None = None  # where the PDF is, if it is not in the store yet


class LinkWork(Message, kw_only=True):
    link_id: int
    edition: int
    tries: int = 0


class ArchiveLink(LinkWork, kw_only=True):
    host: str
    fresh: bool = False  # do not reuse a recent snapshot
    keep_cited: bool = False  # the new snapshot joins the link's others, for staff to choose

    @property
    def lane(self) -> str:
        return self.host


class SavePageNow(LinkWork, kw_only=True):
    """Submit the link to the Internet Archive or, with `job_id`, ask how that went."""

    job_id: str | None = None
    polls: int = 0


class CheckSnapshot(Message, kw_only=True):
    """Compare the live address with a snapshot of it."""

    snapshot_id: int
    host: str

    @property
    def lane(self) -> str:
        return self.host


class AnnounceLinks(Message, kw_only=True):
    """Notify each of a document's recipients that has not had its links as they are now."""

    document_id: int


class DeliverNotification(Message, kw_only=True):
    delivery_id: int
    tries: int = 0


class WriteLinkManifest(WriteTableManifest, kw_only=True):
    pass
