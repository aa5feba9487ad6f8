"""A MODS description as the MARC record of an online publication."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec import Struct

from accessio.shared.marc.headings import (
    child_text,
    name_fields,
    stopped,
    subject_fields,
    title_fields,
)
from accessio.shared.marc.languages import marc_language
from accessio.shared.marc.record import Field, Record, field, fitted
from accessio.shared.records.mods.reading import (
    HREF,
    NS,
    Description,
    Element,
    describe,
    is_rights,
    parse_mods,
    text_of,
)
from accessio.shared.text.standard_numbers import is_isbn, is_issn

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
    pages: int | None = None
    is_pdf: bool = False
    restriction: str | None = None


def marc_of(mods: str, holding: Holding) -> Record:
    root = parse_mods(mods)
    said = describe(root)
    languages = list(dict.fromkeys(filter(None, map(marc_language, said.languages))))
    language = languages[0] if languages else "und"
    kind, content, content_code = _KINDS.get(said.resource_type, _TEXT)
    names, wholes = list(name_fields(root)), list(_wholes(root))
    is_article = any(whole.tag == "773" and "g" in dict(whole.subfields) for whole in wholes)
    pages = f" ({holding.pages} page{'s' * (holding.pages != 1)})" if holding.pages else ""
    stop = "." * any(whole.tag == "490" for whole in wholes)
    agency = holding.agency
    fields = [
        *_control_fields(holding, kind, said, language),
        *_identifiers(root),
        field("035", "  ", ("a", f"({agency}){holding.number}")),
        field("040", "  ", ("a", agency), ("b", "eng"), ("e", "rda"), ("c", agency)),
        field("041", "  ", *(("a", code) for code in languages if len(languages) > 1)),
        *names,
        *title_fields(root, language, any(name.tag < "2" for name in names)),
        field("250", "  ", ("a", stopped(child_text(root, "originInfo", "edition")))),
        _imprint(root, said),
        field("300", "  ", ("a", f"1 online resource{pages}{stop}")),
        field("336", "  ", ("a", content), ("b", content_code), ("2", "rdacontent")),
        field("337", "  ", ("a", "computer"), ("b", "c"), ("2", "rdamedia")),
        field("338", "  ", ("a", "online resource"), ("b", "cr"), ("2", "rdacarrier")),
        *([field("347", "  ", ("a", "text file"), ("b", "PDF"))] if holding.is_pdf else []),
        *wholes,
        *_notes(root),
        field("506", "1 ", ("a", stopped(holding.restriction or ""))),
        field("588", "  ", ("a", "Description based on metadata from the resource's source.")),
        *subject_fields(root),
        *map(_link, holding.links),
    ]
    return fitted(kind + ("a" if is_article else "m"), fields)


def _control_fields(holding: Holding, kind: str, said: Description, language: str) -> list[Field]:
    entered, changed = (
        datetime.fromtimestamp(moment, UTC) for moment in (holding.entered_at, holding.changed_at)
    )
    dates = f"s{said.date[:4]}    " if said.date else "nuuuuuuuu"
    # Positions 18 to 34 depend on the kind. Whether a government published it is not known.
    if kind == "a":
        material = "     o    u000 0 "
    else:
        material = "|" * 11 + "o" + "|" * 5 if kind in "egk" else "|" * 5 + "o" + "|" * 11
    data = {
        "001": holding.number,
        "003": holding.agency,
        "005": f"{changed:%Y%m%d%H%M%S}.0",
        "006": f"m     o  {'d' if kind == 'a' else 'u'} u      " if kind != "m" else "",
        "007": "cr " + "|" * 11,
        "008": f"{entered:%y%m%d}{dates}xx {material}{language} d",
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
        elif "report" in kind:
            yield field("088", "  ", ("a" if is_valid else "z", text))
        else:
            yield field("024", "8 ", ("a" if is_valid else "z", text))


def _imprint(mods: Element, said: Description) -> Field:
    terms = mods.iterfind(f"{NS}originInfo/{NS}place/{NS}placeTerm")
    place = next((text_of(term) for term in terms if term.get("type") != "code"), "")
    return field(
        "264",
        " 1",
        ("a", f"{place.rstrip(' :') or '[Place of publication not identified]'} :"),
        ("b", f"{said.publisher.rstrip(' ,') or '[publisher not identified]'},"),
        ("c", f"{said.date[:4]}." if said.date else "[date of publication not identified]"),
    )


def _wholes(mods: Element) -> Iterator[Field]:
    for whole in mods.iterchildren(NS + "relatedItem"):
        if not (title := child_text(whole, "titleInfo", "title")):
            continue
        numbers = map(text_of, whole.iterchildren(NS + "identifier"))
        issn = next(filter(is_issn, numbers), None)
        parts = (text for part in whole.iterchildren(NS + "part") for text in part.itertext())
        part = child_text(whole, "titleInfo", "partNumber") or " ".join(" ".join(parts).split())
        if whole.get("type") == "host":
            yield field("773", "0 ", ("t", title), ("g", part), ("x", issn))
        elif whole.get("type") == "series":
            if not part and ";" in title:  # as DSpace joins them
                title, _, part = (text.strip() for text in title.rpartition(";"))
            before_part = " ;" * bool(part)
            title += "," if issn else before_part
            yield field("490", "0 ", ("a", title), ("x", issn and issn + before_part), ("v", part))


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
        "40" if link.media_type else "4 ",
        ("3", link.label),
        ("u", link.url),
        ("q", link.media_type),
        ("z", link.note),
        ("7", "0" if link.is_open else None),
    )
