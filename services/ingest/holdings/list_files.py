"""Reads a library's list of what it holds, in whichever columns the names stand."""

import re

from accessio.shared.errors import BadInput
from accessio.shared.tabular import read_cells

LARGEST_LIST = 100_000_000
_NAME_OR_ADDRESS = re.compile(r"https?://\S.*|.+\.pdf", re.IGNORECASE)
_SIGN_OF_COLUMNS = re.compile(r'["\t]|\.pdf ?[,;|]|[,;|] ?https?://|[,;|]$', re.IGNORECASE)


def read_holdings(data: bytes, name: str) -> list[str]:
    """Every cell that is a web address or a PDF's name or path."""
    cells = map(str.strip, read_cells(data, name, _is_one_to_a_line))
    if found := [cell for cell in cells if _NAME_OR_ADDRESS.fullmatch(cell)]:
        return found
    raise BadInput(f"{name}: no cell holds a web address or a file name that ends in .pdf")


def _is_one_to_a_line(lines: list[str]) -> bool:
    """Then a comma belongs to its name: cut there, "a,1.pdf" would stand for another's 1.pdf."""
    alone = sum(not re.search("[,;|]", line) for line in lines if _NAME_OR_ADDRESS.fullmatch(line))
    return alone * 2 >= len(lines) and not any(map(_SIGN_OF_COLUMNS.search, lines))
