"""A MODS description as the MARC record of an online publication."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace

from accessio.shared.marc.headings import (
    child_text,
    is_body,
    is_creator,
    name_fields,
    roles_of,
    stopped,
    subject_fields,
    title_fields,
)
from accessio.shared.marc.languages import LISTED, marc_language
from accessio.shared.marc.places import country_code, government_level
from accessio.shared.marc.record import Field, Record, Status, field, fitted
from accessio.shared.marc.series import numbering_of, whole_fields, wholes_of
from accessio.shared.records.mods.reading import (
    HREF,
    NS,
    Description,
    Element,
    describe,
    is_rights,
    name_text,
    parse_mods,
    text_of,
)
from accessio.shared.text.standard_numbers import is_isbn

# By type of resource: the leader's code, and RDA's content type with its code.
_TEXT = ("a", "text", "txt")
_KINDS = {
    "cartographic": ("e", "cartographic image", "cri"),
    "moving image": ("g", "two-dimensional moving image", "tdi"),
    "notated music": ("c", "notated music", "ntm"),
    "software, multimedia": ("m", "computer dataset", "cod"),
    "sound recording": ("i", "sounds", "snd"),
    "sound recording-musical": ("j", "performed music", "prm"),
    "sound recording-nonmusical": ("i", "spoken word", "spw"),
    "still image": ("k", "still image", "sti"),
}
_CODED_IDENTIFIERS = ("doi", "hdl", "uri", "ark", "urn")
_CLASSIFICATIONS = {"sudocs": ("086", "0 "), "lcc": ("050", " 4"), "ddc": ("082", "04")}
_CC_LICENCE = re.compile(r"creativecommons\.org/licenses/(by[a-z-]*)/(\d\.\d)/?$")


class Link(Struct, frozen=True, kw_only=True):
    url: str
    label: str = ""
    media_type: str = ""
    note: str = ""
    is_open: bool = False  # anyone can have the whole file there


class Holding(Struct, kw_only=True):
    """What the library knows of a publication, beside its description."""

    number: str  # it never changes, so that a reload overlays
    agency: str  # who gave that number
    entered_at: float
    changed_at: float
    links: list[Link] = []
    origin: str = ""  # its address at the publisher's
    pages: int | None = None
    is_pdf: bool = False
    restriction: str | None = None


def marc_of(mods: str, holding: Holding) -> Record:
    root = parse_mods(mods)
    said = describe(root)
    codes = dict.fromkeys(map(marc_language, said.languages))
    languages = [code for code in codes if code and code in LISTED]
    language = languages[0] if languages else "und"
    kind, content, content_code = _KINDS.get(said.resource_type, _TEXT)
    names, wholes = list(name_fields(root, kind == "a")), wholes_of(root)
    numbers = [*_identifiers(root), *_class_numbers(root)]
    codes_of_origin = _provenance(root, said, holding.origin, any(n.tag == "086" for n in numbers))
    is_article = any(whole.numbering and not whole.is_series for whole in wholes)
    has_main_entry = any(name.tag < "2" for name in names)
    stop = "." * any(whole.is_series for whole in wholes)
    agency = holding.agency
    fields = [
        *_control_fields(holding, kind, said, language, *codes_of_origin),
        _match_number(holding),
        *numbers,
        field("040", "  ", ("a", agency), ("b", "eng"), ("e", "rda"), ("c", agency)),
        field("041", "  ", *(("a", code) for code in languages if len(languages) > 1)),
        *names,
        *title_fields(root, language, has_main_entry, "" if wholes else numbering_of(root)),
        field("250", "  ", ("a", stopped(child_text(root, "originInfo", "edition")))),
        _imprint(root, said),
        field("300", "  ", ("a", _extent(root, holding.pages) + stop)),
        field("336", "  ", ("a", content), ("b", content_code), ("2", "rdacontent")),
        field("337", "  ", ("a", "computer"), ("b", "c"), ("2", "rdamedia")),
        field("338", "  ", ("a", "online resource"), ("b", "cr"), ("2", "rdacarrier")),
        *([field("347", "  ", ("a", "text file"), ("b", "PDF"))] if holding.is_pdf else []),
        *(each for whole in wholes for each in whole_fields(whole, language)),
        *_notes(root),
        field("506", "1 ", ("a", stopped(holding.restriction or ""))),
        field("588", "  ", ("a", "Description based on metadata from the resource's source.")),
        *subject_fields(root),
        *map(_link, holding.links),
    ]
    return fitted(kind + ("a" if is_article else "m"), fields)


def deletion(holding: Holding) -> Record:
    """It has the numbers that a catalogue matches on, and says nothing of the work."""
    fields = [
        *_control_fields(holding, "a", Description(), "und", "xx", "u"),
        _match_number(holding),
        field("245", "00", ("a", "[Withdrawn].")),
    ]
    return replace(fitted("am", fields), status=Status.DELETED)


def _match_number(holding: Holding) -> Field:
    return field("035", "  ", ("a", f"({holding.agency}){holding.number}"))


def _extent(mods: Element, pages: int | None) -> str:
    stated = child_text(mods, "physicalDescription", "extent")
    if stated.startswith("1 online resource"):
        return stated.rstrip(".")
    extent = stated or (f"{pages} page{'s' * (pages != 1)}" if pages else "")
    return f"1 online resource ({extent})" if extent else "1 online resource"


def _control_fields(
    holding: Holding, kind: str, said: Description, language: str, country: str, level: str
) -> list[Field]:
    entered, changed = (
        datetime.fromtimestamp(moment, UTC) for moment in (holding.entered_at, holding.changed_at)
    )
    dates = f"s{said.date[:4]}    " if said.date else "nuuuuuuuu"
    # Positions 18 to 34 depend on the kind.
    if kind == "a":
        material = f"     o    {level}000 0 "
    else:
        material = "|" * 11 + "o" + "|" * 5 if kind in "egk" else "|" * 5 + "o" + "|" * 11
    data = {
        "001": holding.number,
        "003": holding.agency,
        "005": f"{changed:%Y%m%d%H%M%S}.0",
        "006": f"m     o  {'d' if kind == 'a' else 'u'} {level}      " if kind != "m" else "",
        "007": "cr " + "|" * 11,
        "008": f"{entered:%y%m%d}{dates}{country:3}{material}{language} d",
    }
    return [Field(tag, data=text) for tag, text in data.items()]


def _identifiers(mods: Element) -> Iterator[Field]:
    for identifier in mods.iterchildren(NS + "identifier"):
        kind, text = identifier.get("type", "").lower(), text_of(identifier)
        is_valid = identifier.get("invalid") != "yes"
        if not text:
            continue
        if kind == "isbn":
            bare = re.sub("[ -]", "", text).upper()
            yield field("020", "  ", ("a" if is_valid and is_isbn(bare) else "z", bare))
        elif kind == "issn":
            # In 022 it would make a catalogue take every issue for the serial itself.
            yield field("500", "  ", ("a", f"ISSN {text}."))
        elif kind in _CODED_IDENTIFIERS:
            number = re.sub(r"(?i)^(doi: ?|https?://(dx\.)?doi\.org/)", "", text)
            code = "a" if is_valid else "z"
            yield field("024", "7 ", (code, number if kind == "doi" else text), ("2", kind))
        elif "sudoc" in kind:
            yield field("086", "0 ", ("a" if is_valid else "z", text))
        elif kind == "oclc" and text.isdecimal():
            yield field("035", "  ", ("a" if is_valid else "z", f"(OCoLC){text}"))
        elif "report" in kind:
            yield field("088", "  ", ("a" if is_valid else "z", text))
        else:
            yield field("024", "8 ", ("a" if is_valid else "z", text))


def _class_numbers(mods: Element) -> Iterator[Field]:
    for number in mods.iterchildren(NS + "classification"):
        scheme, text = number.get("authority", ""), text_of(number)
        if text and scheme in _CLASSIFICATIONS:
            yield field(*_CLASSIFICATIONS[scheme], ("a", text))
        elif text and scheme:
            yield field("084", "  ", ("a", text), ("2", scheme))


def _place(mods: Element, *, coded: bool = False) -> str:
    terms = mods.iterfind(f"{NS}originInfo/{NS}place/{NS}placeTerm")
    if coded:
        codes = (text_of(term) for term in terms if term.get("authority") == "marccountry")
        return next((code for code in codes if re.fullmatch("[a-z]{2,3}", code)), "")
    return next((text_of(term) for term in terms if term.get("type") != "code"), "")


def _provenance(mods: Element, said: Description, origin: str, has_sudoc: bool) -> tuple[str, str]:
    """The codes of the country and of the level of government."""
    makers = (
        name_text(name)
        for name in mods.iterchildren(NS + "name")
        if is_body(name) and (is_creator(name) or "issuing body" in roles_of(name))
    )
    host = found[1] if (found := re.match(r"https?://([\w.-]+)(?:[:/]|$)", origin)) else ""
    level = "f" if has_sudoc else government_level([*makers, said.publisher], host)
    place = _place(mods)
    country = _place(mods, coded=True) or country_code(place)
    return country or ("xxu" if level in "fs" and not place else "xx"), level


def _imprint(mods: Element, said: Description) -> Field:
    place = _place(mods)
    return field(
        "264",
        " 1",
        ("a", f"{place.rstrip(' :') or '[Place of publication not identified]'} :"),
        ("b", f"{said.publisher.rstrip(' ,') or '[publisher not identified]'},"),
        ("c", f"{said.date[:4]}." if said.date else "[date of publication not identified]"),
    )


def _notes(mods: Element) -> Iterator[Field]:
    for element in mods:
        name = str(element.tag).removeprefix(NS)
        if name == "accessCondition" and is_rights(element):
            yield _terms_of_use(element)
        elif name == "abstract":
            yield field("520", "  ", ("a", stopped(text_of(element))))
        elif name == "tableOfContents":
            yield field("505", "0 ", ("a", stopped(text_of(element))))
        elif name == "note" and not element.get("type"):
            yield field("500", "  ", ("a", stopped(text_of(element))))


def _terms_of_use(rights: Element) -> Field:
    text, uri = text_of(rights), rights.get(HREF) or rights.get("valueURI") or ""
    if re.fullmatch(r"https?://\S+", text):
        text, uri = "", uri or text
    licence = _CC_LICENCE.search(uri)
    term = licence and f"CC {licence[1].upper()} {licence[2]}"
    words = stopped(text or term or ("Terms of use are stated online" if uri else ""))
    return field("540", "  ", ("a", words), ("f", term), ("2", term and "cc"), ("u", uri))


def _link(link: Link) -> Field:
    return field(
        "856",
        "40" if link.media_type or link.is_open else "4 ",
        ("3", link.label),
        ("u", link.url),
        ("q", link.media_type),
        ("z", link.note),
        ("7", "0" if link.is_open else None),
    )
