"""Finds the header in a grid of cells, beneath any titles and notes."""

import re
from collections import Counter
from itertools import takewhile

from accessio.shared.errors import BadInput, TooLarge
from accessio.shared.records.drafts import Row, RowProblem
from accessio.shared.tabular.summary_rows import summary_rows
from accessio.shared.tabular.table import (
    MAX_CELLS,
    MAX_COLUMNS,
    Table,
    line_text,
)

SPACES = " \t\r\n\ufeff"
_HEAD = 50  # the header is looked for among this many rows
# Addresses and files, dates, and years. A heading is not of the same kind as the cells beneath it.
_VALUE = re.compile(
    r"(?i)(https?://\S+|.+\.pdf)|(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}.*|[\w .,]{4,20} \d{4})"
    r"|((?:19|20)\d\d)"
)
_HEADING = re.compile(r"(?:[^\W\d]++[ -]?){1,3}")


def under_header(grid: list[list[str]], name: str, trimmed: str = SPACES) -> Table:
    columns, body, problems, above = columns_and_lines(grid, name)
    left = [f"Above the headings: {line_text(cells)}" for cells in above]
    if left_out := summary_rows(body):
        left += [f"A row of units or totals: {line_text(body[at])}" for at in sorted(left_out)]
        body = [cells for at, cells in enumerate(body) if at not in left_out]
        numbers = (number for number, cells in enumerate(body, 1) if not cells)
        problems = [RowProblem(n, p.message) for n, p in zip(numbers, problems, strict=True)]
    rows: list[Row] = [
        {c: cells[at].strip(trimmed) if at < len(cells) else "" for at, c in columns.items()}
        if cells
        else {}
        for cells in body
    ]
    return Table(list(columns.values()), rows, problems, left)


def columns_and_lines(
    grid: list[list[str]], name: str
) -> tuple[dict[int, str], list[list[str]], list[RowProblem], list[list[str]]]:
    """The columns by position, the lines beneath the header, their problems, and those above it.

    A line with a problem is empty.
    """
    lines = [cells for cells in grid if any(map(str.strip, cells))]
    if not lines:
        raise BadInput(f"{name} is empty.")
    if start := _header_position(lines):
        start = _confirmed_header(grid, lines[:_HEAD], start, name)
    header, body, problems = [cell.strip() for cell in lines[start]], list[list[str]](), []
    columns = _column_names(header, lines[start + 1 :], name)
    for cells in lines[start + 1 :]:
        if header[0] in cells[0] and [cell.strip(SPACES) for cell in cells] == header:
            continue  # two exports, one pasted under the other
        if len(cells) > len(header) and any(cell.strip(SPACES) for cell in cells[len(header) :]):
            message = (
                f"{name}: the row that starts '{cells[0].strip()[:40]}' has {len(cells)} values "
                f"under {len(header)} headings. Put a value that holds the separator in quotes."
            )
            problems.append(RowProblem(len(body) + 1, message))
            cells = []
        body.append(cells)
    return columns, body, problems, lines[:start]


def _header_position(lines: list[list[str]]) -> int:
    """Titles and notes above the header fill fewer cells than the rows beneath it do."""
    head = lines[:_HEAD]
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in head]
    usual = Counter(reversed(filled)).most_common(1)[0][0]
    widest = max(filled)
    for at, count in enumerate(filled):
        spans = len(head[at]) >= len(head[-1]) and count > max(usual / 2, 1 if widest < 4 else 2)
        is_comment = head[at][0].startswith("# ") and count < widest
        if not is_comment and (count == widest or spans or (count >= usual and count > 2)):
            return 0 if usual == 1 and filled[0] == 1 and at > 3 else at
    return 0


def _confirmed_header(grid: list[list[str]], head: list[list[str]], at: int, name: str) -> int:
    """A header with gaps looks like a title. What the columns hold may tell them apart."""
    kinds = [{(n, k) for n, cell in enumerate(cells) if (k := _kind(cell, n))} for cells in head]
    others = kinds[at + 1 :] or kinds[at - 1 : at]
    counts = Counter(kind for own in others for kind in own)
    usual = {kind for kind, count in counts.items() if count * 2 > len(others)}
    if shared := usual & kinds[at]:
        return _header_above(head[: next(n for n, own in enumerate(kinds) if own & shared)])
    if not (head[at + 1 :] and any("".join(head[at][n : n + 1]).strip() for n, _ in usual)):
        _refuse_rival_header(grid, head[at], name)
    return at


def _kind(cell: str, column: int) -> int | None:
    if found := _VALUE.fullmatch(cell.strip()[:2000]):
        return found.lastindex
    # Headings may be numbers, but hardly the first.
    return -1 if column == 0 and cell.strip().isdigit() else None


def _header_above(lines: list[list[str]]) -> int:
    """The first of the fullest lines, or the last where each has a single cell."""
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in lines] or [1]
    return filled.index(max(filled)) if max(filled) > 1 else len(filled) - 1


def _refuse_rival_header(grid: list[list[str]], header: list[str], name: str) -> None:
    """Short words side by side may be a note, or headings for only some of the columns."""
    above = reversed(grid[: grid.index(header)])
    texts = ([cell.strip() for cell in cells if cell.strip()] for cells in above)
    for words in reversed(list(takewhile(bool, texts))):
        if len(words) > 1 and all(map(_HEADING.fullmatch, words)):
            raise BadInput(
                f"{name}: the headings may be in the row that starts '{words[0][:40]}' or in the "
                f"one that starts '{next(filter(str.strip, header)).strip()[:40]}'. "
                "Give every column a heading, or remove the rows above the headings."
            )


def _column_names(header: list[str], body: list[list[str]], name: str) -> dict[int, str]:
    names: dict[int, str] = {}
    if sum(map(bool, header)) > MAX_COLUMNS or len(header) * len(body) > MAX_CELLS:
        raise TooLarge(f"{name} has over {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells.")
    for at, heading in enumerate(header):
        if heading or any(cells[at : at + 1] not in ([], [""]) for cells in body):
            column = " ".join(heading.split()) or f"Column {at + 1}"
            numbered = (f"{column} {n}" if n > 1 else column for n in range(1, len(header) + 2))
            names[at] = next(free for free in numbered if free not in names.values())
    return names
