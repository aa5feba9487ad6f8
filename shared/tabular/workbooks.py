"""The cells of a spreadsheet program's own file."""

import io
import re
import zipfile
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from accessio.shared.errors import BadInput, TooLarge
from accessio.shared.tabular.table import (
    MAX_CELLS,
    MAX_UNPACKED_BYTES,
    cell_text,
)

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def visible_sheets(data: bytes, name: str) -> Iterator[tuple[str, list[list[str]]]]:
    """The name and the cells of each that is not empty."""
    try:
        if data.startswith(b"PK"):
            _check_unpacked(zipfile.ZipFile(io.BytesIO(data)), name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                lines = sheet.to_python(skip_empty_area=False)
                if lines:
                    yield about.name, [[cell_text(cell) for cell in line] for line in lines]
    except (CalamineError, zipfile.BadZipFile, OSError, NotImplementedError, RuntimeError) as error:
        raise BadInput(f"{name} cannot be read as a workbook ({error}).") from None


def _check_unpacked(archive: zipfile.ZipFile, name: str) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise TooLarge(f"{name} unpacks to more than {MAX_UNPACKED_BYTES:,} bytes.")
    # A sheet is read as a full rectangle, so one stray cell far away would fill the memory.
    for member in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
            letters, last_row = {b"A"}, 0
            for cell in re.finditer(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', archive.read(member)):
                letters.add(cell[1])
                last_row = max(last_row, int(cell[2]))
            width = max(sum((c - 64) * 26**n for n, c in enumerate(x[::-1])) for x in letters)
            if width * last_row > MAX_CELLS:
                raise TooLarge(f"{name} has a sheet of more than {MAX_CELLS:,} cells.")
