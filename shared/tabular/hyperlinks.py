"""Where a workbook's cells link to, which their text need not show."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator

from lxml import etree

from accessio.shared.errors import BadInput

LINK_FORMULA = re.compile(r'(?i)HYPERLINK\(\s*"([^"]+)"\s*[,;)]')


def hyperlinks(data: bytes, name: str) -> list[str]:
    """Of the visible sheets of an XLSX file, or of an ODS file. Read its cells first, for size."""
    if not data.startswith(b"PK"):
        return []
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if "content.xml" in archive.namelist():
            return [_attribute(link, "href") for link in _elements(archive, "content.xml", "a")]
        return [link for path in _visible_sheets(archive) for link in _links(archive, path)]
    except (etree.XMLSyntaxError, zipfile.BadZipFile, zlib.error) as error:
        raise BadInput(f"{name} cannot be read as a workbook ({error}).") from None


def _visible_sheets(archive: zipfile.ZipFile) -> Iterator[str]:
    targets = _targets(archive, "xl/workbook.xml")
    for sheet in _elements(archive, "xl/workbook.xml", "sheet"):
        if sheet.get("state", "visible") == "visible":
            yield posixpath.join("/xl", targets.get(_attribute(sheet, "id"), "")).lstrip("/")


def _links(archive: zipfile.ZipFile, sheet: str) -> Iterator[str]:
    targets = _targets(archive, sheet)
    for element in _elements(archive, sheet, "hyperlink", "f", "row"):
        if formula := LINK_FORMULA.search(element.text or ""):
            yield formula[1]
        elif target := targets.get(_attribute(element, "id")):
            yield target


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
