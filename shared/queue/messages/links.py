"""From the inbox to linkrobust."""

from msgspec import Struct

from accessio.shared.queue.messages import Message


class Recipient(Struct, frozen=True, omit_defaults=True):
    """Whom to notify. Without `inbox`, it is discovered from `target`."""

    target: str
    inbox: str | None = None
    in_reply_to: str | None = None
    knows_us_as: str | None = None  # our inbox as its offer named it, perhaps with its token


class PdfOffered(Message, kw_only=True):
    """From the inbox: a repository asks for the links of a PDF."""

    pdf_url: str
    identifier: str
    recipient: Recipient
    published: bool = True  # its sender may publish
