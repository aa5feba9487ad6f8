"""A workbook in which every cell is text, and stays so when it is edited."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from accessio.shared.errors import TooLarge

MOST_ROWS = 1_048_575
USUAL_WIDTH = 14


def write_xlsx(
    path: Path,
    title: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[str]],
    widths: Mapping[str, int],
) -> None:
    import xlsxwriter

    options = {"constant_memory": True, "tmpdir": str(path.parent)}
    with path.open("wb") as file, xlsxwriter.Workbook(file, options) as workbook:
        sheet = workbook.add_worksheet(title)
        text = workbook.add_format({"num_format": "@"})
        bold = workbook.add_format({"num_format": "@", "bold": True})
        for at, column in enumerate(columns):
            sheet.set_column(at, at, widths.get(column, USUAL_WIDTH), text)
            sheet.write_string(0, at, column, bold)
        sheet.freeze_panes(1, 1)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        for number, cells in enumerate(rows, 1):
            if number > MOST_ROWS:
                raise TooLarge(f"A workbook holds {MOST_ROWS:,} rows. Take CSV, or fewer records.")
            for at, cell in enumerate(cells):
                if cell.startswith("<r>") and cell.endswith("</r>"):
                    cell += " "  # or else the library writes it as its own markup
                if cell:
                    sheet.write_string(number, at, cell, text)
