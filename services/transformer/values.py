"""Scraped values as a template sees them: text, or a list of texts."""

import json
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from accessio.shared.errors import BadInput
from accessio.shared.records.mods.edits import NOT_IN_XML

Value = str | list[str]

MAX_CHARACTERS = 1_000_000
MAX_ITEMS = 10_000

# After these letters a no-break space is half of a garbled character, which must stay to be seen.
_SPACES = re.compile("(?:[ \t\u2000-\u200a\u202f\u3000]|(?<![ÃÂÅ])\xa0)+")
_LINE_BREAKS = re.compile(" ?[\r\n\u2028\u2029][\r\n\u2028\u2029 ]*")
_INVISIBLE = re.compile("[\u200b\ufeff]")


def value_of(cell: Any) -> Value:
    """A row's cell, trimmed and fit for XML. Line breaks stay, for filters to use."""
    if isinstance(cell, str):
        return clean(cell)
    if isinstance(cell, list):
        items = (joined(value_of(_lone_value(item))) for item in within_limits(cell))
        return gathered([item] for item in items if item)
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else clean(json.dumps(cell, ensure_ascii=False, default=str))


def clean(text: str) -> str:
    check_size(len(text))
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.strip()
    text = _INVISIBLE.sub("", NOT_IN_XML.sub(" ", text))
    text = _LINE_BREAKS.sub("\n", _SPACES.sub(" ", text))
    return unicodedata.normalize("NFC", text).strip(" \n")


def check_size(size: int) -> None:
    if size > MAX_CHARACTERS:
        raise BadInput(f"a value is longer than {MAX_CHARACTERS:,} characters")


def within_limits(items: list[Any]) -> list[Any]:
    if len(items) > MAX_ITEMS:
        raise BadInput(f"a list has more than {MAX_ITEMS:,} items")
    return items


def gathered(lists: Iterable[list[str]]) -> list[str]:
    """The lists as one. It stops as soon as that is past a limit."""
    items: list[str] = []
    size = 0
    for more in lists:
        items += more
        check_size(size := size + sum(map(len, more)))
        within_limits(items)
    return items


def joined(value: Value, separator: str = "; ") -> str:
    if isinstance(value, str):
        return value
    check_size(sum(map(len, value)) + len(separator) * len(value))
    return separator.join(value)


def listed(value: Value) -> list[str]:
    if isinstance(value, str):
        return [value] if value else []
    return value


def _lone_value(item: Any) -> Any:
    """A group selector's items, and an API's authors, are objects that lead with their text."""
    if isinstance(item, dict):
        return item.get("name") or next(iter(item.values()), None)
    return item
