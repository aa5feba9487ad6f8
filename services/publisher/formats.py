"""One record as MODS and as Dublin Core."""

import re
from collections.abc import Sequence
from xml.sax.saxutils import escape

from msgspec import Struct

from accessio.services.publisher.addresses import Addresses
from accessio.shared.db.database import Row
from accessio.shared.derivatives.drawable import has_thumbnail
from accessio.shared.records.access import notice_in_mods
from accessio.shared.records.files import File
from accessio.shared.records.mods.provenance import end_of, with_provenance
from accessio.shared.records.mods.reading import (
    NS,
    Description,
    Element,
    describe,
    name_text,
    parse_mods,
    text_of,
)

OAI_DC = "http://www.openarchives.org/OAI/2.0/oai_dc/"
OAI_DC_SCHEMA = "http://www.openarchives.org/OAI/2.0/oai_dc.xsd"
MODS_SCHEMA = "http://www.loc.gov/standards/mods/v3/mods-3-8.xsd"
XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
THUMBNAIL = "/thumbnail.jpg"

_DECLARATION = re.compile(r"\s*<\?xml[^>]*>\s*")
_DC_START = (
    f'<oai_dc:dc xmlns:oai_dc="{OAI_DC}" xmlns:dc="http://purl.org/dc/elements/1.1/" {XSI} '
    f'xsi:schemaLocation="{OAI_DC} {OAI_DC_SCHEMA}">'
)
# MODS's types of resource, as DCMI's.
_TYPES = {
    "text": "Text",
    "still image": "StillImage",
    "cartographic": "Image",
    "notated music": "Text",
    "moving image": "MovingImage",
    "sound recording": "Sound",
    "sound recording-musical": "Sound",
    "sound recording-nonmusical": "Sound",
    "three dimensional object": "PhysicalObject",
    "software, multimedia": "Software",
}
# Roles of those who did not make the work, as words and as MARC relator codes.
_CONTRIBUTING = re.compile(
    r"contributor|(thesis )?advisor|donor|former owner|funder|sponsor|repository"
    r"|ctb|ths|dnr|fmo|fnd|spn|rps"
)


class Summary(Struct, kw_only=True):
    """What every format other than MODS is made from."""

    said: Description
    uri: str
    landing_page: str  # ours
    shown_at: str  # the origin's own page, for a record that came with one
    pdf: str | None
    preview: str | None
    provider: str
    creators: list[str]
    contributors: list[str]
    places: list[str]
    dcmi_type: str | None


def imprint(addresses: Addresses) -> str:
    """All that `published_mods` writes of this installation. When it changes, every record does."""
    return " ".join([addresses.base, addresses.name, THUMBNAIL, *addresses.identifiers(1).values()])


def outgoing_mods(
    row: Row, files: Sequence[File], addresses: Addresses | None, version: int | None = None
) -> str:
    """Of a published version. `files` are those that the reader may have."""
    pdf = next((file.sha256 for file in files if file.is_main_pdf), None)
    mods = published_mods(row.mods, row.id, pdf, addresses, files, version)
    return with_provenance(mods, files, notice_in_mods(row), row.pages)


def published_mods(
    mods: str,
    record_id: int,
    pdf_sha256: str | None,
    addresses: Addresses | None,
    files: Sequence[File] = (),
    version: int | None = None,
) -> str:
    """The approved record, with what only the publisher knows. Adding that twice adds nothing."""
    if declared := _DECLARATION.match(mods):
        mods = mods[declared.end() :]
    end, own = end_of(mods)
    added = ""
    if pdf_sha256 and pdf_sha256 not in mods:
        # So that whoever harvests only metadata learns of a revised file.
        added += f'<note{own} type="fixity" displayLabel="PDF">sha-256:{pdf_sha256}</note>'
    page = addresses.record(record_id, version) if addresses else ""
    if addresses and f">{page}.html<" not in mods:
        has_page = has_provider = False
        if "object in context" in mods or "recordContentSource" in mods:
            root = parse_mods(mods)
            has_page, has_provider = bool(_urls(root, "object in context")), bool(_provider(root))
        usage = "" if has_page else ' usage="primary"'
        file = f'<url access="raw object">{page}.pdf</url>' if pdf_sha256 else ""
        for other in (each for each in files if not each.is_main_pdf):
            file += f'<url access="raw object">{page}{other.public_name}</url>'
        if 'access="preview"' not in mods and has_thumbnail(files):
            file += f'<url access="preview">{page}{THUMBNAIL}</url>'
        for kind, value in addresses.identifiers(record_id).items():
            added += f'<identifier{own} type="{kind}">{escape(value)}</identifier>'
        added += f'<location{own}><url access="object in context"{usage}>{page}.html</url>'
        added += f"{file}</location>"
        if not has_provider:
            source = f"<recordContentSource>{escape(addresses.name)}</recordContentSource>"
            added += f"<recordInfo{own}>{source}</recordInfo>"
    return mods[:end] + added + mods[end:]


def summarise(
    mods: str,
    record_id: int,
    pdf_sha256: str | None,
    addresses: Addresses,
    version: int | None = None,
) -> Summary:
    root, uri = parse_mods(mods), addresses.record(record_id, version)
    said, names = describe(root), root.findall(NS + "name")
    return Summary(
        said=said,
        uri=uri,
        landing_page=f"{uri}.html",
        shown_at=next(iter(_urls(root, "object in context")), f"{uri}.html"),
        pdf=f"{uri}.pdf" if pdf_sha256 else None,
        preview=next(iter(_urls(root, "preview")), None),
        provider=_provider(root) or addresses.name,
        creators=[name_text(name) for name in names if not _only_contributed(name)],
        contributors=[name_text(name) for name in names if _only_contributed(name)],
        places=[text_of(place) for place in root.iterfind(f"{NS}subject/{NS}geographic")],
        dcmi_type=_TYPES.get(said.resource_type.lower()) or ("Text" if pdf_sha256 else None),
    )


def dublin_core(summary: Summary) -> str:
    said = summary.said
    fields: dict[str, list[str] | list[str | None]] = {
        "title": [said.title],
        "creator": summary.creators,
        "contributor": summary.contributors,
        "subject": said.subjects,
        "description": [said.abstract, said.contents],
        "publisher": [said.publisher],
        "date": [said.date or said.date_text],
        "type": [summary.dcmi_type, *said.genres],
        "format": [summary.pdf and "application/pdf"],
        "identifier": [summary.shown_at, summary.landing_page, *said.identifiers, summary.pdf],
        "language": said.languages,
        "relation": [said.host],
        "coverage": summary.places,
        "rights": [said.rights, said.rights_uri],
    }
    elements = (
        f"<dc:{name}>{escape(value)}</dc:{name}>"
        for name, values in fields.items()
        for value in dict.fromkeys(values)
        if value
    )
    return f"{_DC_START}{''.join(elements)}</oai_dc:dc>"


def _only_contributed(name: Element) -> bool:
    roles = [text_of(term).lower().rstrip(".") for term in name.iter(NS + "roleTerm")]
    return bool(roles) and all(map(_CONTRIBUTING.fullmatch, roles))


def _urls(root: Element, access: str) -> list[str]:
    """The primary one first."""
    urls = [url for url in root.iterfind(f"{NS}location/{NS}url") if url.get("access") == access]
    urls.sort(key=lambda url: "usage" not in url.attrib)
    return [text for url in urls if (text := text_of(url)).startswith(("http://", "https://"))]


def _provider(root: Element) -> str:
    return (root.findtext(f"{NS}recordInfo/{NS}recordContentSource") or "").strip()
