"""MARC 21 for a catalogue, as one file."""

from pathlib import Path

from accessio.services.ingest.exports.formats.items import Item
from accessio.services.ingest.exports.formats.writers import Writer
from accessio.shared.marc.from_mods import Holding, Link, marc_of
from accessio.shared.marc.record import NAMESPACE, as_iso2709, as_marcxml
from accessio.shared.records.mods import describe
from accessio.shared.sources.address_secrets import MASK

_OPENING = f'<?xml version="1.0" encoding="UTF-8"?>\n<collection xmlns="{NAMESPACE}">\n'


class MarcWriter(Writer):
    def __init__(self, folder: Path, agency: str, *, as_xml: bool) -> None:
        super().__init__(folder)
        self._agency, self._as_xml = agency, as_xml
        self._path = folder / ("records.xml" if as_xml else "records.mrc")
        self._append(_OPENING.encode() if as_xml else b"")

    def add(self, item: Item) -> list[str]:
        holding = Holding(
            number=item.identifier,
            agency=self._agency,
            entered_at=item.created_at,
            changed_at=item.changed_at,
            links=_links(item),
            pages=item.pages,
            is_pdf=any(file.is_main_pdf for file in item.files),
            restriction=item.restriction,
        )
        record = marc_of(item.mods, holding)
        self._append(as_marcxml(record) if self._as_xml else as_iso2709(record))
        remarks = ["It was shortened to fit MARC's limits."] * record.is_shortened
        return remarks + ["It has no address to link to."] * (not holding.links)

    def close(self) -> None:
        self._append(b"</collection>\n" if self._as_xml else b"")

    def _append(self, data: bytes) -> None:
        with self._path.open("ab") as file:
            file.write(data)


def _links(item: Item) -> list[Link]:
    """The library's copy of each file, and then the publisher's."""
    links = []
    if item.address and item.files and item.is_open_on_campus:
        links += [
            Link(
                url=item.address + file.public_name,
                label=file.label,
                media_type=file.media_type,
                note=item.restriction or "",
                is_open=item.is_open,
            )
            for file in item.files
        ]
    elif item.address:
        links.append(Link(url=item.address, note="Description"))
    if item.is_open:
        origins = [(file.url, file.label) for file in item.files]
        links += [
            Link(url=url, label=label, note="Address at the publisher's site")
            for url, label in origins or [(url, "") for url in describe(item.mods).urls]
            if url and url.startswith(("http://", "https://")) and MASK not in url
        ]
    return links
