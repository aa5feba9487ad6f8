"""What a document or a workbook says, line by line, and a fingerprint of that."""

import hashlib
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook

from accessio.shared.errors import BadInput, TooLarge
from accessio.shared.files.formats import BY_MEDIA_TYPE, UNKNOWN, BadFile
from accessio.shared.pdf.reading import page_texts
from accessio.shared.tabular.delimited import delimited_grid
from accessio.shared.tabular.table import MAX_BYTES, MAX_UNPACKED_BYTES, cell_text
from accessio.shared.text.decoding import read_text

_WORKBOOKS = ("xlsx", "xlsm", "xls", "ods")
# The members of each package that hold its words, in reading order.
_WORD = tuple(
    f"word/{part}"
    for part in ("document", "footnotes", "endnotes", "header", "footer", "comments.", "diagrams/d")
)
_WORDS_IN = {
    "docx": _WORD,
    "docm": _WORD,
    "pptx": ("ppt/slides/slide", "ppt/notesSlides/notes", "ppt/diagrams/data"),
    "odt": ("content.xml", "styles.xml"),
    "odp": ("content.xml",),
}
_NOTES_IN = ("xl/comments", "xl/drawings/drawing")
_ENCLOSED = ("/media/", "/embeddings/", "/Pictures/", "/Object ", "/vbaProject")
_XML = etree.XMLParser(resolve_entities=False, no_network=True)
_UNREADABLE = (
    CalamineError, zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, EOFError, RuntimeError,
)  # fmt: skip


def comparable_lines(path: Path | str, media_type: str) -> list[str]:
    """Paragraphs, or cells as "Sheet!B2 (row, column): value". Empty for other formats.

    A file that cannot be read raises BadInput.
    """
    path, kind = Path(path), BY_MEDIA_TYPE.get(media_type, UNKNOWN).extension
    with read_or_refused():
        if kind in _WORDS_IN:
            with package_of(path) as package:
                return _tidied(_paragraphs(package, _WORDS_IN[kind]))
        if kind in _WORKBOOKS:
            return [cell for name, grid in _sheets(path) for cell in _cells(f"{name}!", grid)]
    if kind in ("csv", "tsv"):
        return list(_cells("", delimited_grid(read_text(path, MAX_BYTES), "The file")))
    if kind in ("txt", "json", "xml"):
        return _tidied(read_text(path, MAX_BYTES).splitlines())
    if kind == "pdf":
        return _tidied(line for page in page_texts(path) for line in page.splitlines())
    return []


def plain_lines(path: Path | str, media_type: str) -> list[str]:
    """As `comparable_lines`, but a table gives its rows, without the cells' addresses."""
    path, kind = Path(path), BY_MEDIA_TYPE.get(media_type, UNKNOWN).extension
    if kind in _WORKBOOKS:
        with read_or_refused():
            rows = [row for name, grid in _sheets(path) for row in ([name], *grid)]
    elif kind in ("csv", "tsv"):
        rows = delimited_grid(read_text(path, MAX_BYTES), "The file")
    else:
        return comparable_lines(path, media_type)
    return _tidied(" · ".join(filter(str.strip, row)) for row in rows)


def content_fingerprint(path: Path | str, media_type: str) -> str | None:
    """Equal for a file that was merely saved again. None where only its bytes can tell."""
    try:
        lines = comparable_lines(path, media_type)
        if lines and zipfile.is_zipfile(path):
            with read_or_refused(), package_of(Path(path)) as package:
                lines += sorted(set(_beside_the_text(package)))
    except BadInput:
        return None
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest() if lines else None


@contextmanager
def read_or_refused() -> Iterator[None]:
    try:
        yield
    except _UNREADABLE:
        raise BadFile("is damaged, or needs a password") from None


@contextmanager
def package_of(path: Path) -> Iterator[zipfile.ZipFile]:
    with zipfile.ZipFile(path) as package:
        if sum(member.file_size for member in package.infolist()) > MAX_UNPACKED_BYTES:
            raise TooLarge(f"The file unpacks to more than {MAX_UNPACKED_BYTES:,} bytes.")
        yield package


def _tidied(lines: Iterable[str]) -> list[str]:
    return [tidy for line in lines if (tidy := " ".join(line.split()))]


def _paragraphs(package: zipfile.ZipFile, prefixes: Iterable[str]) -> Iterator[str]:
    names = sorted(package.namelist(), key=lambda name: (len(name), name))  # 2 before 10
    for prefix in prefixes:
        for name in names:
            if name.startswith(prefix) and name.endswith(".xml"):
                root = etree.fromstring(package.read(name), _XML)
                # Word writes a text box twice, the second time for older programs.
                etree.strip_elements(root, "{*}Fallback", "{*}tracked-changes", with_tail=False)
                for paragraph in root.iter("{*}p", "{*}h", "{*}comment"):
                    yield _words(paragraph, is_open_document="/" not in name).replace("--][--", "")


def _words(element: Any, *, is_open_document: bool) -> str:
    tag = element.tag.rpartition("}")[2]
    text = (element.text or "") if is_open_document or tag == "t" else ""
    if tag in ("tab", "br", "cr", "s", "line-break"):
        text = " "
    elif tag in ("noBreakHyphen", "sym"):
        text = element.get(element.tag.replace("}sym", "}char"), "-")
    for child in element:
        if isinstance(child.tag, str) and not child.tag.endswith(("}p", "}h")):
            text += _words(child, is_open_document=is_open_document)
        text += (child.tail or "") if is_open_document else ""
    # In a bill, striking words out is the amendment.
    strike = element.find("{*}rPr/{*}strike") if tag == "r" and text else None
    is_struck = strike is not None and not {"0", "false"} & set(strike.attrib.values())
    return f"[--{text}--]" if is_struck else text


def _beside_the_text(package: zipfile.ZipFile) -> Iterator[str]:
    """Pictures, enclosed files, the figures of charts, links' targets and notes on cells."""
    yield from _paragraphs(package, _NOTES_IN)
    for name in package.namelist():
        if any(mark in f"/{name}" for mark in _ENCLOSED):
            yield hashlib.sha256(package.read(name)).hexdigest()
        elif "/charts/chart" in name and name.endswith(".xml"):
            chart = etree.fromstring(package.read(name), _XML)
            yield "\t".join(value.text or "" for value in chart.iter("{*}v", "{*}t"))
        elif name.endswith(".rels"):
            for link in etree.fromstring(package.read(name), _XML).iter("{*}Relationship"):
                if link.get("Type", "").endswith("/hyperlink"):
                    yield link.get("Target", "")


def _sheets(path: Path) -> Iterator[tuple[str, list[list[str]]]]:
    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    for name in workbook.sheet_names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        rows = sheet.to_python(skip_empty_area=False)
        # Programs differ in the last digits that they write.
        grid = [[f"{c:.15g}" if isinstance(c, float) else cell_text(c) for c in r] for r in rows]
        yield name, grid


def _cells(sheet: str, grid: list[list[str]]) -> Iterator[str]:
    """A cell is labelled by its row's first cell, and by the first row that has several."""
    headings: dict[int, str] = {}
    for number, row in enumerate(grid, 1):
        filled = {at: text for at, cell in enumerate(row) if (text := " ".join(cell.split()))}
        first = min(filled, default=0)
        for at, text in filled.items():
            labels = (filled[first], headings.get(at, "")) if headings and at > first else ()
            label = ", ".join(label[:60] for label in labels if label)
            yield f"{sheet}{_column(at)}{number}{label and f' ({label})'}: {text}"
        if not headings and len(filled) > 1:
            headings = filled


def _column(index: int) -> str:
    return (_column(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
