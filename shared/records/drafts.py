"""A publication as the transformer describes it, before it is held as a record."""

import hashlib
from typing import Any

import msgspec
from msgspec import Struct

from accessio.shared.records.brought import Brought

Row = dict[str, Any]


class Flag(Struct, frozen=True):
    """Something that a reviewer should look at. A flag never drops a record."""

    code: str
    message: str


class Part(Struct, frozen=True):
    """An address, and its title: a bookmark in a merged document, or a further file's label."""

    url: str
    title: str = ""


class Capture(Struct, frozen=True, omit_defaults=True):
    """How a source's documents become PDFs."""

    follow: str | None = None  # selector of the link from a landing page to its PDF
    content: str | None = None  # selector of what to print; also what revisions are judged on
    hide: tuple[str, ...] = ()
    files_only: bool = False  # a page may lead to a file, but is never printed in its place

    @property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:12]


class Draft(Struct, kw_only=True, omit_defaults=True):
    key: str  # the template's key, else the document's address, else a digest of the row
    keyed_by_address: bool = False
    row_number: int  # of the first row, from 1
    # Equal for equal descriptions, whatever the order of the rows folded into them.
    digest: str
    title: str
    date: str | None = None  # W3CDTF, as precise as the publisher gave it
    names: tuple[str, ...] = ()
    filename: str
    # The name was made from an address such as View.ashx, so the server's own name is better.
    has_stand_in_name: bool = False
    s3_path: str
    mods: str
    parts: tuple[Part, ...] = ()  # of the main document; several are merged
    files: tuple[Part, ...] = ()  # further files, each kept by itself
    flags: tuple[Flag, ...] = ()
    # Only when the template reads the PDF: what it takes to fill it again with that text.
    refill: dict[str, Any] | None = None
    link_text: str = ""  # of its document; kept only where the row gives no real title
    brought: Brought | None = None  # only where no listing gave it
    # The publisher's rows before any history. As JSON text, which both databases take whole.
    rows: str = ""
    remade_for: int = 0  # the source's version, where the draft was made again from `rows`


class RowProblem(Struct, frozen=True):
    """Why a row gave no draft. A problem of a page or a whole run has no row."""

    row_number: int | None
    message: str
