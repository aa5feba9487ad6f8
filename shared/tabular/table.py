"""What every reader of tables gives, and how much it takes."""

import datetime
from collections.abc import Sequence
from typing import Any, NamedTuple

from accessio.shared.records.drafts import Row, RowProblem

MAX_BYTES = 256_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2000
MAX_CELLS = 50_000_000


class Table(NamedTuple):
    """A row that could not be read is `{}` in its place, and has a problem."""

    columns: list[str]
    rows: list[Row]
    problems: list[RowProblem]
    left: Sequence[str] = ()  # titles, totals and other sheets, which are no rows of it


def line_text(cells: Sequence[str]) -> str:
    """For telling a person which line is meant."""
    return " | ".join(filter(None, map(str.strip, cells)))[:200]


def cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        # A longer number has lost its last digits, and must not pass for whole.
        return str(int(cell)) if cell.is_integer() and abs(cell) < 2**53 else f"{cell:.15g}"
    if isinstance(cell, datetime.datetime):
        return cell.isoformat().removesuffix("T00:00:00")
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
