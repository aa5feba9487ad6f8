"""MARC 21 for a catalogue, as one file."""

from pathlib import Path

from msgspec.structs import replace

from accessio.services.ingest.exports.formats.writers import Writer
from accessio.shared.marc.holdings import marc_of_item
from accessio.shared.marc.record import NAMESPACE, Record, Status, as_iso2709, as_marcxml
from accessio.shared.records.items import Item

_OPENING = f'<?xml version="1.0" encoding="UTF-8"?>\n<collection xmlns="{NAMESPACE}">\n'


class MarcWriter(Writer):
    def __init__(
        self, folder: Path, agency: str, *, as_xml: bool, status: Status = Status.NEW
    ) -> None:
        super().__init__(folder)
        self._agency, self._as_xml, self._status = agency, as_xml, status
        self._path = folder / ("records.xml" if as_xml else "records.mrc")
        self._append(_OPENING.encode() if as_xml else b"")

    def add(self, item: Item) -> list[str]:
        self.add_record(record := replace(marc_of_item(item, self._agency), status=self._status))
        is_linked = any(each.tag == "856" for each in record.fields)
        remarks = ["It was shortened to fit MARC's limits."] * record.is_shortened
        return remarks + ["It has no address to link to."] * (not is_linked)

    def add_record(self, record: Record) -> None:
        self._append(as_marcxml(record) if self._as_xml else as_iso2709(record))

    def close(self) -> None:
        self._append(b"</collection>\n" if self._as_xml else b"")

    def _append(self, data: bytes) -> None:
        with self._path.open("ab") as file:
            file.write(data)
