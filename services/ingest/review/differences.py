"""What changed between two versions, in their description and in their files' text."""

import re
from collections import defaultdict
from collections.abc import Mapping
from difflib import SequenceMatcher
from enum import StrEnum, auto
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from accessio.shared.files.formats import BY_MEDIA_TYPE, UNKNOWN
from accessio.shared.files.text import comparable_lines
from accessio.shared.pdf.reading import page_texts
from accessio.shared.records.captures import PDF
from accessio.shared.records.files import MAIN, File
from accessio.shared.records.mods.reading import parse_mods

CONTEXT_WORDS = 10
MOST_PASSAGES = 200
_TABLES = {"csv", "tsv", "xlsx", "xlsm", "xls", "ods"}
_CELL = re.compile(r"((?:[^:]*?!)?[A-Z]+\d+)( \(.*?\))?: (.*)")


class FileChange(StrEnum):
    ADDED = auto()
    REMOVED = auto()
    REPLACED = auto()
    RENAMED = auto()


class _Cell(NamedTuple):
    place: str
    label: str
    value: str


def description_changes(before: str, after: str) -> list[dict[str, str]]:
    old, new = _values(before), _values(after)
    return [
        {"field": field, "before": "; ".join(old[field]), "after": "; ".join(new[field])}
        for field in {**new, **old}
        if old[field] != new[field]
    ]


def file_changes(old: Mapping[int, File], new: Mapping[int, File]) -> list[dict[str, Any]]:
    """Further files that came, went, or were replaced or labelled anew."""
    changes = []
    for number in sorted((old.keys() | new.keys()) - {MAIN}):
        was, now = old.get(number), new.get(number)
        if not (was and now):
            change = FileChange.ADDED if now else FileChange.REMOVED
        elif was.sha256 != now.sha256:
            change = FileChange.REPLACED
        elif was.label != now.label:
            change = FileChange.RENAMED
        else:
            continue
        label = (now or old[number]).label or f"File {number}"
        changes.append(
            {"file": number, "label": label, "change": change, "old_label": was and was.label}
        )
    return changes


def text_changes(
    before: Path, after: Path, before_type: str = PDF, after_type: str = PDF
) -> list[dict[str, Any]]:
    """Passages that differ, each with the words around it and its page in the later file."""
    kinds = {BY_MEDIA_TYPE.get(each, UNKNOWN).extension for each in (before_type, after_type)}
    if kinds <= _TABLES:
        return _changed_cells(_cells(before, before_type), _cells(after, after_type))
    old, new = _lines(before, before_type), _lines(after, after_type)
    passages = []
    # Lines first, since matching whole documents word by word takes quadratic time.
    by_line = SequenceMatcher(None, [text for _, text in old], [text for _, text in new])
    for tag, i1, i2, j1, j2 in by_line.get_opcodes():
        if tag == "equal":
            continue
        were = [word for _, text in old[max(i1 - 1, 0) : i2 + 1] for word in text.split()]
        placed = [(p, word) for p, text in new[max(j1 - 1, 0) : j2 + 1] for word in text.split()]
        are = [word for _, word in placed]
        # Only words that stayed stand round a change, or it would quote what was never printed.
        stayed = [(0, 0, 0), *SequenceMatcher(None, were, are).get_matching_blocks()]
        for (a0, b0, leading), (a2, b2, trailing) in pairwise(stayed):
            a1, b1 = a0 + leading, b0 + leading
            if (a1, b1) != (a2, b2):
                passages.append(
                    {
                        "page": placed[min(b1, len(placed) - 1)][0] if placed else 1,
                        "leading": " ".join(are[max(b1 - CONTEXT_WORDS, b0) : b1]),
                        "removed": " ".join(were[a1:a2]),
                        "added": " ".join(are[b1:b2]),
                        "trailing": " ".join(are[b2 : b2 + min(CONTEXT_WORDS, trailing)]),
                    }
                )
        if len(passages) > MOST_PASSAGES:
            break
    return passages


def _lines(file: Path, media_type: str) -> list[tuple[int, str]]:
    if media_type != PDF:
        return [(0, line) for line in comparable_lines(file, media_type)]
    pages = enumerate(page_texts(file), 1)
    return [(page, line) for page, text in pages for line in text.splitlines() if line.strip()]


def _cells(path: Path, media_type: str) -> list[_Cell]:
    lines = map(_CELL.fullmatch, comparable_lines(path, media_type))
    return [_Cell(*cell.groups("")) for cell in lines if cell]


def _changed_cells(old: list[_Cell], new: list[_Cell]) -> list[dict[str, Any]]:
    """By their labels and not their places, since one new row moves all below it."""
    matcher = SequenceMatcher(None, [cell[1:] for cell in old], [cell[1:] for cell in new])
    passages = []
    for tag, i1, i2, j1, j2 in matcher.get_opcodes():
        for was, now in zip_longest(old[i1:i2], new[j1:j2]) if tag != "equal" else ():
            removed, added = (cell.value if cell else "" for cell in (was, now))
            if removed != added and (cell := now or was):
                place = {"page": 0, "leading": f"{cell.place}{cell.label}:", "trailing": ""}
                passages.append(place | {"removed": removed, "added": added})
    return passages[: MOST_PASSAGES + 1]


def _values(mods: str) -> dict[str, list[str]]:
    root, values = parse_mods(mods), defaultdict(list)
    for element in root.iterdescendants("*"):
        if text := (element.text or "").strip():
            steps = [element, *element.iterancestors()][-2::-1]
            values["/".join(str(step.tag).rpartition("}")[2] for step in steps)].append(text)
    return values
