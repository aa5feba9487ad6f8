"""Lines of text to cells, by the separator that fits them."""

import csv
import io
import re
from collections import Counter
from itertools import dropwhile, islice, takewhile
from typing import Any

from accessio.shared.errors import BadInput, TooLarge
from accessio.shared.tabular.table import (
    MAX_BYTES,
    MAX_ROWS,
)

_SEPARATORS = ",\t;|"
_WITHIN_CELLS = ";|"  # a program that saves CSV puts no quotes around these
_REGULAR = 0.75  # the share of a table's lines that are as wide as its header, at least


def delimited_grid(text: str, name: str, *, keep_spaces: bool = False) -> list[list[str]]:
    csv.field_size_limit(MAX_BYTES)
    if declared := re.match(r'"?sep=(.)"?[,;\t]*\r?\n', text):
        separator, text = declared[1], "\n" + text[declared.end() :]
    else:
        separator = _separator(text[:200_000].lstrip("\r\n"))
    # Where the first line has a space after a separator too, that is the file's layout.
    spaced = rf'\s*+(?:"[^"]*+"|[^"\r\n])*?{re.escape(separator)} '
    keep_spaces = keep_spaces and not re.match(spaced, text)
    # A line that follows the file's last shows whether a quotation was left open.
    reader = _reader(text.removesuffix("\n") + "\n\0", separator, keep_spaces=keep_spaces)
    grid, line = [], 1
    for cells in reader:
        grid.append(cells)
        if len(grid) > MAX_ROWS + 2:  # the header, and the line that was added
            raise TooLarge(f"{name} has more than {MAX_ROWS:,} rows.")
        if cells and len(cells[-1]) > 1 and cells[-1].endswith("\0"):
            raise BadInput(f"{name}: line {line} opens a quotation that is never closed.")
        line = reader.line_num + 1
    return grid[:-1]


def _reader(text: str, separator: str, *, keep_spaces: bool = False) -> Any:
    lines = io.StringIO(text, newline=None)
    return csv.reader(lines, delimiter=separator, skipinitialspace=not keep_spaces)


def _separator(sample: str) -> str:
    separator = max(_SEPARATORS, key=lambda candidate: _fit(sample, candidate))
    heading = re.split("[\r\n]", sample, maxsplit=1)[0]
    # Under a lone heading, "Example, Ann" is one value: a space follows each of its commas.
    in_prose = separator != "\t" and not re.search(rf"[{separator}](?! )", sample)
    if separator not in heading and (in_prose or _lists_values(sample, separator)):
        return "\x1f"
    return separator


def _lists_values(sample: str, separator: str) -> bool:
    """Whether it parts the values within some cells of one column, as in "Rivers|Ports".

    Beneath a title, a table's separator would cut nearly every line to the same width.
    """
    if separator not in _WITHIN_CELLS or re.search(rf"[{separator}] ?https?://", sample):
        return False
    lines = dropwhile(lambda cells: len(cells) < 2, islice(_reader(sample, separator), 200))
    widths = [len(cells) for cells in takewhile(bool, lines) if not cells[0].startswith("#")]
    fitting = widths.count(widths[0]) if widths else 0
    is_set_apart = re.match(rf"[^{separator}]*\n\r?\n", sample)  # as a title is
    return not is_set_apart and (fitting < 2 or fitting < _REGULAR * len(widths))


def _fit(text: str, separator: str) -> tuple[float, int]:
    """The share of lines that this separator cuts to one width, and that width."""
    lines = [cells for cells in islice(_reader(text, separator), 200) if any(cells)]
    widths = Counter(len(cells) for cells in lines if len(cells) > 1)
    width, count = max(widths.items(), key=lambda pair: pair[::-1], default=(0, 0))
    return count / (len(lines) or 1), width
