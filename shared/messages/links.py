"""The way of a document's links. All of these go to linkrobust."""

from msgspec import Struct

from accessio.shared.messages import Message


class Recipient(Struct, frozen=True, omit_defaults=True):
    """Whom to notify. Without `inbox`, it is discovered from `target`."""

    target: str
    inbox: str | None = None
    in_reply_to: str | None = None


class PdfOffered(Message, kw_only=True):
    """From the inbox: a repository asks for the links of a PDF."""

    pdf_url: str
    identifier: str
    recipient: Recipient
    published: bool = True  # its sender may publish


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
