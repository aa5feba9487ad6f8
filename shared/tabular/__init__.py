"""Rows from CSV, TSV, XLSX, JSON and JSON Lines as people save them."""

import re
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import Any

from accessio.shared.errors import BadInput
from accessio.shared.records.drafts import RowProblem
from accessio.shared.tabular.delimited import delimited_grid
from accessio.shared.tabular.headings import SPACES, columns_and_lines, under_header
from accessio.shared.tabular.json_rows import json_table
from accessio.shared.tabular.table import Table
from accessio.shared.tabular.workbooks import WORKBOOK_SIGNATURES, visible_sheets
from accessio.shared.text.decoding import decode_text, without_fence


def read_table(data: bytes, name: str, *, keep_spaces: bool = False) -> Table:
    """The format is told by the content. `name` is for messages."""
    read, other_sheets = _read(data, name, keep_spaces=keep_spaces)
    if isinstance(read, Table):
        return read
    table = under_header(read, name, trimmed="" if keep_spaces else SPACES)
    unread = (f"The sheet “{sheet}”: only the first is read." for sheet in other_sheets)
    return table._replace(left=(*table.left, *unread))


def read_columns(data: bytes, name: str) -> tuple[dict[str, list[Any]], list[RowProblem]]:
    """`read_table` by column, and with the spaces around values: fixed-width fields need them."""
    read, _ = _read(data, name, keep_spaces=True)
    if isinstance(read, Table):
        return {c: [row.get(c) for row in read.rows] for c in read.columns}, read.problems
    columns, body, problems, _ = columns_and_lines(read, name)
    cells = list(zip_longest(*filter(None, body), fillvalue=""))
    blank = [""] * (len(body) - len(problems))
    return {c: list(cells[at] if at < len(cells) else blank) for at, c in columns.items()}, problems


def read_grids(
    data: bytes, name: str, is_list: Callable[[list[str]], bool]
) -> Iterator[tuple[str, list[list[str]]]]:
    """Each visible sheet's name and cells, or a CSV's. Lines that `is_list` accepts are not cut."""
    if data.startswith(WORKBOOK_SIGNATURES):
        yield from visible_sheets(data, name)
        return
    grid = delimited_grid(text := _text(data, name), name)
    lines = list(map(str.strip, text.splitlines()))
    yield "", [[line] for line in lines] if is_list(list(filter(None, lines))) else grid


def _read(
    data: bytes, name: str, *, keep_spaces: bool
) -> tuple[Table | list[list[str]], list[str]]:
    """Also the names of the sheets after the first."""
    if data.startswith(WORKBOOK_SIGNATURES):
        sheets = visible_sheets(data, name)
        return next(sheets, ("", []))[1], [sheet for sheet, _ in sheets]
    text = _text(data, name)
    if found := re.match(r'(?:\s*+(?://|#).*+)*+(?=\s*(\{\s*["}]|\[\s*[{\[\]]))', text):
        return json_table("\n" * found[0].count("\n") + text[found.end() :], name), []
    return delimited_grid(text, name, keep_spaces=keep_spaces), []


def _text(data: bytes, name: str) -> str:
    text = decode_text(data).lstrip("\ufeff").rstrip("\x1a\0")
    if re.search("[\0-\x08]", text[:20]) or re.match(
        r"(?i)\s*(%PDF-|<(!doctype|html|\?xml))", text
    ):
        raise BadInput(f"{name} is not a table. Save it as CSV, XLSX or JSON Lines.")
    return without_fence(text.replace("\0", ""))
