"""Rows from JSON and JSON Lines."""

import io
import json
from typing import Any

from accessio.shared.errors import BadInput, TooLarge
from accessio.shared.records.drafts import RowProblem
from accessio.shared.tabular.headings import under_header
from accessio.shared.tabular.table import (
    MAX_ROWS,
    Table,
    cell_text,
)


def json_table(text: str, name: str) -> Table:
    problems: list[RowProblem] = []
    try:
        items = _items_of(json.loads(text, strict=False))
    except RecursionError:
        raise TooLarge(f"{name} is nested too deeply.") from None
    except ValueError as whole:
        items, problems = _json_lines(text, name)
        if len(problems) * 2 > len(items) or not text.lstrip().startswith("{"):
            raise BadInput(f"{name} is not JSON or JSON Lines: {whole}.") from None
    if len(items) > MAX_ROWS:
        raise TooLarge(f"{name} has more than {MAX_ROWS:,} rows.")
    if items and all(isinstance(item, list) for item in items):
        grid = [["" if cell is None else cell_text(cell) for cell in item] for item in items]
        return under_header(grid, name)
    for number, item in enumerate(items, 1):
        if not isinstance(item, dict):
            problems.append(RowProblem(number, f"{name}: row {number} is not a JSON object."))
            items[number - 1] = {}
    return Table(list(dict.fromkeys(key for row in items for key in row)), items, problems)


def _items_of(document: Any) -> list[Any]:
    if isinstance(document, list):
        return document
    wrapped = (document.get(key) for key in ("rows", "data", "items", "records", "results"))
    return next((rows for rows in wrapped if isinstance(rows, list)), [document])


def _json_lines(text: str, name: str) -> tuple[list[Any], list[RowProblem]]:
    items: list[Any] = []
    problems = []
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        line = line.strip().lstrip("\ufeff").removesuffix(",")
        if line and not line.startswith(("//", "#")):
            try:
                items.append(json.loads(line, strict=False))
            except (ValueError, RecursionError) as error:
                items.append({})
                cause = getattr(error, "msg", "it is too deep or too long")
                problems.append(
                    RowProblem(len(items), f"{name}: line {number} is not JSON ({cause}).")
                )
    return items, problems
