"""One spreadsheet beside its files. A preset says what a destination wants of it."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from accessio.services.ingest.exports.formats.values import FIELDS, values_of
from accessio.services.ingest.exports.formats.writers import Writer
from accessio.shared.errors import BadInput
from accessio.shared.marc.record import one_line
from accessio.shared.records.items import Item
from accessio.shared.tabular.csv_writing import csv_line
from accessio.shared.text.spelling import suggestion

FILES = "files"
_OF_ROWS = ("file", "label", "parent")

Values = dict[str, list[str]]


class Preset(Struct, frozen=True, kw_only=True):
    sheet: str
    columns: dict[str, str]  # by heading: a field, or fixed text after "text:"
    separator: str | None  # between a field's values; None numbers a column for each
    # A further file's row repeats the record, is its child, or only continues it.
    further_files: Literal["repeat", "child", "continue"]
    file_prefix: str = ""
    needs_file: bool = True
    longest_title: int | None = None

    def with_columns(self, changes: Sequence[str]) -> "Preset":
        """Each is HEADING=FIELD, HEADING=text:WORDS, or HEADING= to do without that column."""
        columns, known = dict(self.columns), (*FIELDS, *_OF_ROWS)
        for change in changes:
            heading, mark, name = (part.strip() for part in change.partition("="))
            if not (heading and mark):
                raise BadInput(f"Write a column as HEADING=FIELD, not '{change}'.")
            if name and name not in known and not name.startswith("text:"):
                raise BadInput(f"'{name}' is not a field. {suggestion(name, known)}")
            columns[heading] = name
        # CONTENTdm wants the file's name last, and the others do not mind.
        ordered = sorted(columns.items(), key=lambda column: column[1] == "file")
        return replace(self, columns={heading: name for heading, name in ordered if name})


PRESETS = {
    "workbench": Preset(
        sheet="metadata.csv",
        columns={
            "id": "id",
            "parent_id": "parent",
            "title": "title",
            "field_model": "text:Digital Document",
            "field_identifier": "id",
            "field_edtf_date_issued": "date",
            "field_linked_agent": "linked_agent",
            "field_description": "abstract",
            "field_rights": "rights",
            "field_member_of": "text:",
            "file": "file",
        },
        separator="|",
        further_files="child",
        file_prefix=f"{FILES}/",
        needs_file=False,
        longest_title=255,
    ),
    "contentdm": Preset(
        sheet="metadata.txt",
        columns={
            "Title": "title",
            "Creator": "creator",
            "Contributors": "contributor",
            "Date": "date",
            "Publisher": "publisher",
            "Description": "abstract",
            "Subject": "subject",
            "Type": "genre",
            "Language": "language",
            "Relation": "series",
            "Rights": "rights",
            "Identifier": "id",
            "File Name": "file",
        },
        separator="; ",
        further_files="repeat",
    ),
    "ia": Preset(
        sheet="metadata.csv",
        columns={
            "identifier": "id",
            "mediatype": "text:texts",
            "title": "title",
            "creator": "creator",
            "contributor": "contributor",
            "date": "date",
            "publisher": "publisher",
            "description": "abstract",
            "subject": "subject",
            "language": "language",
            "rights": "rights",
            "licenseurl": "rights_uri",
            "source": "origin",
            "file": "file",
        },
        separator=None,
        further_files="continue",
        file_prefix=f"{FILES}/",
    ),
}


class SpreadsheetWriter(Writer):
    def __init__(self, folder: Path, preset: Preset) -> None:
        super().__init__(folder)
        self._preset, self.needs_file = preset, preset.needs_file
        self._rows: list[Values] = []

    def folder_for_files(self, item: Item) -> Path:
        return self.folder / FILES

    def add(self, item: Item) -> list[str]:
        rows, longest, remarks = list(self._rows_of(item)), self._preset.longest_title, []
        for row in rows:
            if self._preset.separator == "|":
                # Workbench parts a field at this mark, and has no way to escape it.
                row |= {
                    n: [v.replace("|", "¦") for v in row[n]] for n in row.keys() - {"title", "file"}
                }
            if longest and len(title := row["title"][0]) > longest:
                row["title"] = [title[: longest - 2] + "…"]
                remarks = [f"Its title was cut to fit {longest} characters."]
            self._rows.append(
                {head: row.get(name, []) for head, name in self._preset.columns.items()}
            )
        return remarks

    def close(self) -> None:
        columns, separator = self._preset.columns, self._preset.separator
        widths = {
            heading: 1 if separator else max([1, *(len(row[heading]) for row in self._rows)])
            for heading in columns
        }
        lines = [[h if n == 1 else f"{h}[{i}]" for h, n in widths.items() for i in range(n)]]
        for row in self._rows:
            lines.append([cell for h, n in widths.items() for cell in _cells(row[h], n, separator)])
        sheet = list(map(csv_line, lines))
        if self._preset.sheet.endswith(".txt"):
            # Tabs, no quoting, and no line break after the last row.
            sheet = ["\r\n".join("\t".join(cells) for cells in csv.reader(sheet))]
        (self.folder / self._preset.sheet).write_text("".join(sheet), "utf-8", newline="")

    def _rows_of(self, item: Item) -> Iterator[Values]:
        preset, values = self._preset, values_of(item)
        fixed = {
            name: [one_line(name.removeprefix("text:"))]
            for name in preset.columns.values()
            if name.startswith("text:")
        }
        if not item.open_files:
            yield values | fixed
        for place, (name, file) in enumerate(item.open_files.items()):
            label = one_line(file.label) or f"File {file.number}"
            own = {"file": [preset.file_prefix + name], "label": [one_line(file.label)]}
            part = {"id": [f"{item.identifier}-{file.number}"], "parent": [item.identifier]}
            part["title"] = [f"{values['title'][0]}: {label}"]
            if not place:
                yield values | fixed | own
            elif preset.further_files == "continue":
                yield own
            else:
                yield (values if preset.further_files == "repeat" else {}) | fixed | own | part


def _cells(values: list[str], width: int, separator: str | None) -> list[str]:
    if separator is None:
        return values + [""] * (width - len(values))
    return [separator.join(values)]
