"""DSpace's Simple Archive Format: a folder for each item."""

from pathlib import Path

from lxml import etree

from accessio.services.ingest.exports.formats.values import values_of
from accessio.services.ingest.exports.formats.writers import Writer
from accessio.shared.marc.record import one_line
from accessio.shared.records.files import MAIN
from accessio.shared.records.items import Item

# Only what a stock installation's registry has, since one unknown field fails the import.
_FIELDS = {
    "title": "title",
    "creator": "contributor.author",
    "contributor": "contributor.other",
    "date": "date.issued",
    "publisher": "publisher",
    "series": "relation.ispartofseries",
    "abstract": "description.abstract",
    "restriction": "description",
    "subject": "subject",
    "genre": "type",
    "language": "language.iso",
    "id": "identifier.other",
    "identifier": "identifier",
    "doi": "identifier",
    "isbn": "identifier.isbn",
    "issn": "identifier.issn",
    "sudoc": "identifier.govdoc",
    "rights": "rights",
    "rights_uri": "rights.uri",
    "origin": "source.uri",
}


class DSpaceWriter(Writer):
    def folder_for_files(self, item: Item) -> Path:
        # DSpace's map file knows an item by this name.
        return self.folder / item.identifier

    def add(self, item: Item) -> list[str]:
        (folder := self.folder_for_files(item)).mkdir(exist_ok=True)
        root, values = etree.Element("dublin_core", schema="dc"), values_of(item)
        for name, target in _FIELDS.items():
            element, _, qualifier = target.partition(".")
            for text in values[name]:
                value = etree.SubElement(root, "dcvalue", element=element)
                value.set("qualifier", qualifier or "none")
                value.text = text
        described = etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
        (folder / "dublin_core.xml").write_bytes(described)
        lines = []
        for name, file in item.open_files.items():
            options = [f"description:{one_line(file.label)}"] * bool(file.label)
            options += ["primary:true"] * (file.number == MAIN)
            lines.append("\t".join([name, "bundle:ORIGINAL", *options]) + "\n")
        (folder / "contents").write_text("".join(lines), encoding="utf-8")
        return []

    def close(self) -> None:
        """Each item is whole by itself."""
