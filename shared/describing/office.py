"""The front matter of Word, Excel and like files, so that the rules for PDFs apply to them too."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lxml import etree
from python_calamine import CalamineWorkbook

from accessio.shared.describing.front_matter import FrontMatter, Line, Page
from accessio.shared.describing.people import people_in
from accessio.shared.describing.stand_ins import is_stand_in
from accessio.shared.describing.wording import is_body, is_furniture, is_prose
from accessio.shared.files.formats import Format
from accessio.shared.files.text import comparable_lines, package_of, read_or_refused

WORKBOOKS = ("xlsx", "xlsm", "xls", "ods")
DOCUMENTS = ("docx", "docm", "odt", "pptx", "odp")
MOST_PARAGRAPHS = 40
MOST_HEADING_ROWS = 6
_ON_A_FIRST_SLIDE = 4  # paragraphs
_TITLE_WITHIN = 4  # paragraphs
_USUAL, _HEADING, _TITLE = 11.0, 16.0, 24.0  # points
_PAGE_HEIGHT = 842
_LINE_LENGTH = 95  # characters, in the usual size
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_PROPERTIES = {
    "Title": ("title",),
    "Author": ("initial-creator", "creator"),
    "CreationDate": ("created", "creation-date"),
}
_OF_THE_PROGRAM = re.compile(
    r"(?i)microsoft|powerpoint|word document|template|openpyxl|python|customer|^(?:slide|title)\b"
)
_XML = etree.XMLParser(resolve_entities=False, no_network=True)


class _Paragraph(NamedTuple):
    text: str
    size: float = _USUAL
    bold: bool = False


def read_office_front_matter(path: Path, kind: Format) -> FrontMatter:
    """A file that cannot be read raises BadInput."""
    with read_or_refused():
        properties = _properties(path) if kind.extension != "xls" else {}
        if kind.extension in WORKBOOKS:
            paragraphs = list(_headings_of_sheet(path))
        elif kind.extension in ("docx", "docm"):
            paragraphs = list(islice(_styled_paragraphs(path), MOST_PARAGRAPHS))
        else:
            most = MOST_PARAGRAPHS if kind.extension == "odt" else _ON_A_FIRST_SLIDE
            lines = comparable_lines(path, kind.media_type)[:most]
            paragraphs = list(map(_Paragraph, lines))
    if kind.extension not in WORKBOOKS and not stated_title(properties):
        paragraphs = _headed(paragraphs)
    return FrontMatter([_laid_out(paragraphs)], properties)


def stated_title(properties: dict[str, str]) -> str | None:
    title = properties.get("Title", "")
    return None if is_stand_in(title) or _OF_THE_PROGRAM.search(title) else title


def stated_authors(properties: dict[str, str]) -> tuple[str, ...]:
    author = properties.get("Author", "")
    return () if _OF_THE_PROGRAM.search(author) else tuple(people_in(author, frozenset()))


def _properties(path: Path) -> dict[str, str]:
    with package_of(path) as package:
        root = _member(package, "docProps/core.xml", "meta.xml")
    found = {}
    for name, tags in _PROPERTIES.items():
        values = (root.findtext(f".//{{*}}{tag}") for tag in tags)
        found[name] = " ".join(next(filter(None, values), "").split())
    return found | {"CreationDate": found["CreationDate"].replace("-", "")}


def _member(package: zipfile.ZipFile, *names: str) -> etree._Element:
    name = next((name for name in names if name in package.namelist()), None)
    return etree.fromstring(package.read(name), _XML) if name else etree.Element("absent")


def _headings_of_sheet(path: Path) -> Iterator[_Paragraph]:
    """Cells that stand alone in their rows above the table. A column of values has no heading."""
    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    if not workbook.sheet_names:
        return
    rows = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python(nrows=MOST_PARAGRAPHS)
    filled = [cells for row in rows if (cells := [cell for cell in row if str(cell).strip()])]
    for number, cells in enumerate(filled[:MOST_HEADING_ROWS]):
        if len(cells) > 1 or not isinstance(cells[0], str):
            return
        text = " ".join(cells[0].split())
        yield _Paragraph(text, _HEADING if not number and " " in text else _USUAL)


def _styled_paragraphs(path: Path) -> Iterator[_Paragraph]:
    with package_of(path) as package:
        body = _member(package, "word/document.xml", "word/document2.xml")
        styles = {s.get(_W + "styleId"): s for s in _member(package, "word/styles.xml")}
    etree.strip_elements(body, "{*}Fallback", with_tail=False)
    for paragraph in body.iter(_W + "p"):
        runs = paragraph.xpath("*[local-name()='r'] | */*[local-name()='r']")
        assert isinstance(runs, list)
        worded = [(run, _text_of(run)) for run in runs if isinstance(run, etree._Element)]
        if not (text := "".join(words for _, words in worded)).strip():
            continue
        longest = max(worded, key=lambda pair: len(pair[1]))[0]
        style_id = _value([paragraph], f"{_W}pPr/{_W}pStyle") or ""
        style = styles.get(style_id) if style_id else None
        holders = [longest] if style is None else [longest, style]
        name = (_value(holders[1:], _W + "name") or style_id).casefold().replace(" ", "")
        half_points = _value(holders, f"{_W}rPr/{_W}sz") or ""
        size = int(half_points) / 2 if half_points.isdecimal() else _USUAL
        size = max(size, {"title": _TITLE, "heading1": _HEADING}.get(name, 1))
        bold = _value(holders, f"{_W}rPr/{_W}b") not in (None, "0", "false")
        # Line breaks part the lines of a byline or an address, but not those of a title.
        for line in [text] if size >= _HEADING else text.split("\n"):
            if line.strip():
                yield _Paragraph(" ".join(line.split()), min(size, 72), bold)


def _text_of(run: etree._Element) -> str:
    breaks = {_W + "br": "\n", _W + "tab": " ", _W + "noBreakHyphen": "-"}
    return "".join(
        (part.text or "") if part.tag == _W + "t" else breaks.get(str(part.tag), "") for part in run
    )


def _value(holders: Iterable[etree._Element], path: str) -> str | None:
    found = (element for holder in holders if (element := holder.find(path)) is not None)
    return next((element.get(_W + "val", "") for element in found), None)


def _headed(paragraphs: list[_Paragraph]) -> list[_Paragraph]:
    """Where nothing at the top is set off, the first line that can be a title is taken for one."""
    top = paragraphs[:_TITLE_WITHIN]
    if len({paragraph[1:] for paragraph in top}) == 1:
        for at, (text, size, bold) in enumerate(top):
            if text.endswith((".", ",", ":")) or is_prose(text):
                break
            if not (is_body(text) or is_furniture(text)):
                return [*top[:at], _Paragraph(text, size * 1.5, bold), *paragraphs[at + 1 :]]
    return paragraphs


def _laid_out(paragraphs: list[_Paragraph]) -> Page:
    """One line for each paragraph, spaced so that only large type reads on from line to line."""
    lines, baseline = [], 0.1
    for text, size, bold in paragraphs:
        height, width = size / _PAGE_HEIGHT, len(text) * size / _USUAL / _LINE_LENGTH
        baseline += height * (1.5 if size >= _HEADING else 2.8)
        if baseline < 0.9:
            lines.append(
                Line(text[:1000], size, bold, 0.1, 0.1 + min(width, 0.8), baseline, height)
            )
    return Page(lines, "\n".join(paragraph.text[:2000] for paragraph in paragraphs))
