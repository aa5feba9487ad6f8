"""The files of a version, and what they are called."""

from typing import Any

import msgspec
from msgspec import Struct

from accessio.shared.records.captures import PDF
from accessio.shared.records.proposals import Proposed

MAIN = 1


class File(Struct, frozen=True, kw_only=True, omit_defaults=True):
    number: int  # it stays the same from version to version
    sha256: str
    size: int
    label: str = ""
    url: str | None = None  # none for a file that staff supplied
    media_type: str = PDF
    extension: str = "pdf"
    puid: str | None = None
    captured_at: float | None = None
    printed: bool = False
    arrival: str | None = None  # how it came, if not by a listing
    proposed: Proposed | None = None  # the lowest layer of the description
    merged_from: tuple[str, ...] = ()  # the addresses of its parts
    is_part: bool = False  # an original that the main file was merged from

    @property
    def is_further(self) -> bool:
        return self.number != MAIN and not self.is_part

    @property
    def is_main_pdf(self) -> bool:
        return self.number == MAIN and self.media_type == PDF

    @property
    def public_name(self) -> str:
        """What follows the record's own address."""
        return ".pdf" if self.is_main_pdf else f"/files/{self.number}.{self.extension}"

    def named_after(self, filename: str) -> str:
        """`filename` is the record's, and ends in .pdf. Its MODS takes the ending .xml."""
        is_plain = self.number == MAIN and self.extension != "xml"
        mark = "" if is_plain else f"_file{self.number}"
        return f"{filename.removesuffix('.pdf')}{mark}.{self.extension}"


def files_of(version: Any) -> tuple[File, ...]:
    """Of a version or its row, the main one first. Format 1 listed none, and had only that one."""
    if version.files or not version.sha256:
        return msgspec.convert(version.files or (), tuple[File, ...])
    return (File(number=MAIN, sha256=version.sha256, size=version.size, url=version.url),)
