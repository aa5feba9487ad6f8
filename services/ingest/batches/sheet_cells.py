"""A record as a spreadsheet's row, and the check by which its cells are known again."""

import hashlib
import re
import unicodedata
from base64 import b32encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from accessio.services.ingest.review.editing import OWN
from accessio.shared.records.mods.fields import FIELDS, REPEATING

LONGEST_CELL = 32_000  # Excel holds 32,767 characters
TOO_LONG = "[Too long for a spreadsheet. Edit it on the record's page.]"

# A column's heading, and what an edit calls it.
EDITABLE = {"names" if name == "name" else name: name for name in (*FIELDS, *OWN)}
_FIRST = (
    "id", "source", "status", "version", "title", "date", "names", "filename", "url", "sha256",
    "flags", "link",
)  # fmt: skip
COLUMNS = (*_FIRST, *(column for column in EDITABLE if column not in _FIRST), "check")
# Those whose cells a check remembers.
CHECKED = (*EDITABLE, "source", "status", "url", "sha256")

_KEY, _MARK = 3, 7  # letters
_CHECK = re.compile(rf"([cx])([a-z2-7]{{{_MARK}}})((?:[a-z2-7]{{{_KEY + _MARK}}})*)")


@dataclass(frozen=True)
class Check:
    """Digests of a row's cells as they were downloaded. An empty cell has none."""

    is_workbook: bool
    record: str
    marks: Mapping[str, str]

    @classmethod
    def read(cls, text: str) -> "Check | None":
        if not (found := _CHECK.fullmatch(text.strip().lower())):
            return None
        parts = re.findall(rf"(.{{{_KEY}}})(.{{{_MARK}}})", found[3])
        return cls(found[1] == "x", found[2], dict(parts))

    def had(self, column: str, cell: str) -> bool:
        return self.marks.get(key_of(column), "") == _mark(cell)

    def is_of(self, record_id: int, created_at: float) -> bool:
        return self.record == _record_mark(record_id, created_at)


def check_cell(cells: Mapping[str, str], record_id: int, created_at: float, workbook: bool) -> str:
    marks = (key_of(column) + mark for column in CHECKED if (mark := _mark(cells[column])))
    return ("x" if workbook else "c") + _record_mark(record_id, created_at) + "".join(marks)


@cache
def key_of(column: str) -> str:
    return _mark(column)[:_KEY]


def plain(cell: str) -> str:
    """Without the differences that saving makes to any text."""
    lines = unicodedata.normalize("NFC", cell).splitlines()
    return "\n".join(" ".join(line.split()) for line in lines).strip()


def cell_of(name: str, values: Sequence[str]) -> str:
    if name not in REPEATING:
        cell = "".join(values)
    elif name == "name" and not any(re.search("[;|]", value) for value in values):
        cell = "; ".join(values)
    else:
        cell = " | ".join(value.replace("|", "\\|") for value in values)
        cell += " |" if name == "name" and len(values) == 1 else ""
    return cell if len(cell) <= LONGEST_CELL else TOO_LONG


def values_in(name: str, cell: str) -> list[str]:
    parts = [cell]
    if name in REPEATING:
        between = r"[;\n]" if name == "name" and "|" not in cell else r"(?<!\\)\||\n"
        parts = [part.replace("\\|", "|") for part in re.split(between, cell)]
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def _record_mark(record_id: int, created_at: float) -> str:
    return _mark(f"{record_id} {int(created_at)}")


def _mark(cell: str) -> str:
    if not (text := cell and plain(cell)):
        return ""
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=5).digest()
    return b32encode(digest).decode().lower()[:_MARK]
