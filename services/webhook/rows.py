"""Rows from outside, made fit to travel in a message. A bad row does not stop the others."""

import re
from typing import Any

import msgspec

from accessio.shared.errors import BadInput, TooLarge
from accessio.shared.records.drafts import Row, RowProblem
from accessio.shared.tabular import read_table
from accessio.shared.tabular.encodings import recoded, spellings
from accessio.shared.tabular.json_rows import json_table
from accessio.shared.tabular.previews import Preview, preview_of
from accessio.shared.text.decoding import decode_text

MOST_ROWS = 100_000
MOST_BRACKETS = 3_000_000
DEEPEST = 20

_BEGINS_AS_JSON = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*[{\[]")


class Rows(msgspec.Struct):
    rows: list[Row]
    problems: list[RowProblem]


def read_json(data: bytes, name: str) -> Rows:
    """A list of objects, one object, `{"rows": [...]}` or JSON Lines."""
    if not _BEGINS_AS_JSON.match(data):
        raise BadInput(f'{name} is not JSON. Send rows as [{{"column": "value"}}, ...].')
    _check_brackets(data, name)
    # The usual case, without the cost of finding out the encoding and the format.
    try:
        if isinstance(items := msgspec.json.decode(data), list):
            return _checked(items, [], name)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        pass
    table = json_table(decode_text(data), name)
    return _checked(table.rows, table.problems, name)


def read_export(
    data: bytes, name: str, keep_spaces: bool = False, encoding: str | None = None
) -> Rows:
    """CSV, a workbook or JSON."""
    _check_brackets(data, name)
    table = read_table(recoded(data, encoding), name, keep_spaces=keep_spaces)
    return _checked(table.rows, table.problems, name)


def preview_export(data: bytes, name: str, encoding: str | None) -> Preview:
    _check_brackets(data, name)
    table = read_table(recoded(data, encoding), name)
    found = _checked(table.rows, table.problems, name)
    if not found.rows:
        raise BadInput(f"{name} has no rows under its headings")
    rows = ([row.get(column) for column in table.columns] for row in found.rows if row)
    left = [*table.left, *(problem.message for problem in found.problems)]
    return preview_of(
        sum(map(bool, found.rows)), table.columns, rows, left, spellings(data, encoding)
    )


def _check_brackets(data: bytes, name: str) -> None:
    """Before it is parsed: an empty object takes twenty times as much memory as text."""
    if len(data) > MOST_BRACKETS and data.count(b"{") + data.count(b"[") > MOST_BRACKETS:
        raise TooLarge(f"{name} opens more than {MOST_BRACKETS:,} brackets. Send fewer rows.")


def _checked(items: list[Any], problems: list[RowProblem], name: str) -> Rows:
    if len(items) > MOST_ROWS:
        raise TooLarge(f"{name} has {len(items):,} rows. Send at most {MOST_ROWS:,} at a time.")
    for number, item in enumerate(items, 1):
        if fault := _fault(item):
            items[number - 1] = {}
            message = f"{name}: row {number} {fault}.".encode(errors="replace").decode()
            problems.append(RowProblem(number, message))
    return Rows(items, sorted(problems, key=lambda problem: problem.row_number or 0))


def _fault(row: Any) -> str | None:
    if not isinstance(row, dict):
        return "is not an object of columns and values"
    for column, value in row.items():
        if isinstance(value, str) and value.isascii() and column.isascii():
            continue
        if _is_too_deep(value, DEEPEST):
            return f"is nested more than {DEEPEST} deep in {column[:80]!r}"
        try:
            msgspec.msgpack.encode((column, value))
        except OverflowError:
            return f"has too large a number in {column[:80]!r}; send it as text"
        except UnicodeError:
            return f"has half a character (a lone surrogate) in {column[:80]!r}"
    return None


def _is_too_deep(value: Any, levels: int) -> bool:
    if not isinstance(value, list | dict):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_too_deep(item, levels - 1) for item in inner)
