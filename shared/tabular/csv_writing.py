"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from accessio.shared.records.drafts import Row

_FORMULA = "-=+@＝＋－＠"


def csv_line(cells: Iterable[Any]) -> str:
    """One line of CSV in which no text can run as a spreadsheet's formula."""
    line = io.StringIO()
    csv.writer(line).writerow(map(_inert, cells))
    return line.getvalue()


def csv_lines(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    yield csv_line(columns)
    for row in rows:
        yield csv_line(row.get(column) for column in columns)


def csv_text(columns: dict[str, list[str | None]]) -> str:
    """`csv_lines` for a whole table of text. Few columns need a look at each cell."""
    written = [_csv_cells([name, *cells], len(columns)) for name, cells in columns.items()]
    return "".join(f"{line}\r\n" for line in map(",".join, zip(*written, strict=True)))


def unguarded(cell: str) -> str:
    """Without the apostrophe that kept it from running as a formula."""
    return cell[1:] if cell.startswith("'") and _inert(cell[1:]) == cell else cell


def _csv_cells(cells: list[str | None], width: int) -> list[str]:
    texts = [cell or "" for cell in cells]
    if any(first.isspace() or first in _FORMULA for first in {text[0] for text in texts if text}):
        texts = [_inert(t) if t and (t[0] in _FORMULA or t[0].isspace()) else t for t in texts]
    whole = "".join(texts)
    if '"' in whole or "\n" in whole or "\r" in whole:
        needs_quotes = re.compile('[,"\r\n]').search
        texts = ['"' + t.replace('"', '""') + '"' if needs_quotes(t) else t for t in texts]
    elif "," in whole:
        texts = [f'"{text}"' if "," in text else text for text in texts]
    return texts if width > 1 else [text or '""' for text in texts]


def _inert(cell: Any) -> Any:
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False)
    if not isinstance(cell, str) or re.fullmatch(r"-\d+(\.\d+)?", cell):
        return cell
    return "'" + cell if re.match(rf"[\t\r]|\s*[{_FORMULA}]", cell) else cell
