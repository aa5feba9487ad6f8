"""Where a workbook's cells link to, which their text need not show."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from accessio.shared.errors import BadInput

LINK_FORMULA = re.compile(r'(?i)HYPERLINK\(\s*"([^"]+)"\s*[,;)]')


class Link(NamedTuple):
    target: str
    sheet: str
    row: int  # from 1


def hyperlinks(data: bytes, name: str) -> list[Link]:
    """Of the visible sheets of an XLSX file, or of an ODS file. Read its cells first, for size."""
    if not data.startswith(b"PK"):
        return []
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if "content.xml" in archive.namelist():
            return list(_open_document_links(archive))
        return [link for sheet in _visible_sheets(archive) for link in _links(archive, *sheet)]
    except (etree.XMLSyntaxError, zipfile.BadZipFile, zlib.error) as error:
        raise BadInput(f"{name} cannot be read as a workbook ({error}).") from None


def _open_document_links(archive: zipfile.ZipFile) -> Iterator[Link]:
    row = 1
    for element in _elements(archive, "content.xml", "a", "table-row", "table"):
        kind = etree.QName(element).localname
        if kind == "a":
            for table in element.iterancestors("{*}table"):
                yield Link(_attribute(element, "href"), _attribute(table, "name"), row)
        else:
            repeats = _number(_attribute(element, "number-rows-repeated")) or 1
            row = 1 if kind == "table" else row + repeats


def _visible_sheets(archive: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    targets = _targets(archive, "xl/workbook.xml")
    for sheet in _elements(archive, "xl/workbook.xml", "sheet"):
        if sheet.get("state", "visible") == "visible":
            path = posixpath.join("/xl", targets.get(_attribute(sheet, "id"), "")).lstrip("/")
            yield sheet.get("name", ""), path


def _links(archive: zipfile.ZipFile, sheet: str, path: str) -> Iterator[Link]:
    targets = _targets(archive, path)
    for element in _elements(archive, path, "hyperlink", "f", "row"):
        if formula := LINK_FORMULA.search(element.text or ""):
            cell = next(element.iterancestors(), element)
            yield Link(formula[1], sheet, _number(cell.get("r", "")))
        elif target := targets.get(_attribute(element, "id")):
            yield Link(target, sheet, _number(element.get("ref", "")))


def _number(text: str) -> int:
    found = re.search(r"[0-9]{1,9}", text)
    return int(found[0]) if found else 0


def _targets(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    folder, file = posixpath.split(part)
    relations = _elements(archive, f"{folder}/_rels/{file}.rels", "Relationship")
    return {relation.get("Id", ""): relation.get("Target", "") for relation in relations}


def _elements(archive: zipfile.ZipFile, part: str, *names: str) -> Iterator[etree._Element]:
    if part in archive.namelist():
        tags = [f"{{*}}{name}" for name in names]
        for _, element in etree.iterparse(archive.open(part), tag=tags, resolve_entities=False):
            yield element
            element.clear()


def _attribute(element: etree._Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")
