"""One of the library's records as MARC. Exports and OAI-PMH give the same one."""

import re
from typing import Annotated

from msgspec import Meta

from accessio.shared.errors import BadInput
from accessio.shared.marc.from_mods import Holding, Link, marc_of
from accessio.shared.marc.record import Record
from accessio.shared.records.items import Item
from accessio.shared.records.mods.reading import describe
from accessio.shared.settings import FromEnvironment, Settings
from accessio.shared.sources.address_secrets import MASK

_AGENCY = r"^[A-Za-z0-9:/-]{1,16}\Z"


class MarcSettings(FromEnvironment, frozen=True, kw_only=True):
    marc_agency: Annotated[str, Meta(pattern=_AGENCY)] = "Accessio"


def agency_code(settings: Settings, given: str | None = None) -> str:
    if given is not None and not re.match(_AGENCY, given):
        raise BadInput(f"'{given}' is not a MARC organization code, such as DLC.")
    return given or settings.of(MarcSettings).marc_agency


def marc_of_item(item: Item, agency: str) -> Record:
    origins = _origins(item)
    holding = Holding(
        number=item.identifier,
        agency=agency,
        entered_at=item.created_at,
        changed_at=item.changed_at,
        links=_own_links(item) + (origins if item.terms.is_open else []),
        origin=origins[0].url if origins else "",
        pages=item.pages,
        is_pdf=any(file.is_main_pdf for file in item.files),
        restriction=item.restriction,
    )
    return marc_of(item.mods, holding)


def _own_links(item: Item) -> list[Link]:
    if not (address := item.terms.address):
        return []
    lasting = item.terms.persistent_address
    if not (item.files and item.terms.is_open_on_campus):
        return [Link(url=lasting or address, note="Description")]
    page = (
        [Link(url=lasting, note="Persistent address", is_open=item.terms.is_open)]
        if lasting
        else []
    )
    return page + [
        Link(
            url=address + file.public_name,
            label=file.label,
            media_type=file.media_type,
            note=item.restriction or "",
            is_open=item.terms.is_open,
        )
        for file in item.files
    ]


def _origins(item: Item) -> list[Link]:
    origins = [(file.url, file.label) for file in item.files]
    return [
        Link(url=url, label=label, note="Address at the publisher's site")
        for url, label in origins or [(url, "") for url in describe(item.mods).urls]
        if url and url.startswith(("http://", "https://")) and MASK not in url
    ]
