"""What the renderer is told about a document, and what it reports."""

from collections.abc import Iterable
from enum import StrEnum, auto
from typing import Literal

from msgspec import Struct

from accessio.shared.records.proposals import Proposed

PDF = "application/pdf"


class Document(Struct, kw_only=True, omit_defaults=True):
    """A checked file in the store, and what shows cheaply that its origin is unchanged."""

    sha256: str
    size: int
    pages: int  # 0 unless it is a PDF
    media_type: str = PDF
    extension: str = "pdf"  # lower-case letters and digits
    puid: str | None = None  # the format's id in PRONOM, such as fmt/412
    captured_at: float | None = None  # when the stored bytes were fetched or printed
    served_name: str | None = None  # a safe file name, from Content-Disposition or the address
    printed: bool = False
    # Of the content. A downloaded PDF gets one only once other bytes must be compared with it.
    fingerprint: str | None = None
    unstamped: str | None = None  # a printed page's fingerprint without its stamps, if it has any
    # Of the latest response. It differs from `sha256` after the publisher saved the file again.
    seen_sha256: str | None = None
    origin: str | None = None  # the address that was asked for, which may be a landing page
    url: str | None = None  # that the validators below belong to
    etag: str | None = None
    last_modified: str | None = None
    first_page_text: str | None = None  # only where the template reads the PDF
    proposed: Proposed | None = None  # only of new content, and where its listing left blanks
    arrival: str | None = None  # how it came, if not by a listing
    # Of a printed page: how many of its resources failed, and the selectors that were in force.
    gaps: int = 0
    selectors: str | None = None
    parts: "tuple[Document, ...]" = ()  # of a merged document
    keeps_parts: bool = False  # they are stored too, which format 1 did not do
    title: str = ""  # of a part

    @property
    def key(self) -> str:
        return document_key(self.sha256)

    @property
    def stored_parts(self) -> "tuple[Document, ...]":
        return self.parts if self.keeps_parts else ()


class Absence(StrEnum):
    """How surely a failure means that the file is no longer at its address."""

    CERTAIN = auto()  # the site says so
    LIKELY = auto()  # no site answers, or it gives something else


class Outcome(Struct, kw_only=True, omit_defaults=True):
    """`same`: the content is that of a known document, returned with fresh validators.

    `stored`: other content, now in the store. `failed`: nothing was had; see `problem`.
    `held`: the bytes of one of the library's own files, which were not stored.
    """

    result: Literal["same", "stored", "held", "failed"]
    document: Document | None = None
    problem: str | None = None
    absence: Absence | None = None
    lost: tuple[str, ...] = ()  # known documents whose stored file is damaged, and was not mended
    # One for each of the draft's further files, in order, whatever became of the main document.
    files: "tuple[Outcome, ...]" = ()


def with_parts(documents: Iterable[Document | None]) -> list[Document]:
    """All that is stored for these documents."""
    return [one for each in documents if each for one in (each, *each.stored_parts)]


def document_key(sha256: str) -> str:
    """The same for every format, so that a checksum alone finds a file."""
    return f"documents/{sha256[:2]}/{sha256}.pdf"
