"""A record as flat fields, from which packages and spreadsheets take their columns."""

from accessio.shared.marc.headings import is_body, is_creator, roles_of
from accessio.shared.marc.languages import marc_language
from accessio.shared.marc.record import one_line
from accessio.shared.marc.series import numbering_of, wholes_of
from accessio.shared.records.items import Item
from accessio.shared.records.mods.choices import ROLES
from accessio.shared.records.mods.reading import (
    NS,
    Element,
    describe,
    name_text,
    parse_mods,
    text_of,
)
from accessio.shared.sources.address_secrets import MASK

FIELDS = (
    "id", "title", "date", "creator", "contributor", "linked_agent", "publisher", "series",
    "abstract", "subject", "genre", "language", "identifier", "doi", "isbn", "issn", "sudoc",
    "place", "edition", "rights", "rights_uri", "restriction", "origin", "address",
)  # fmt: skip
_TYPED = ("doi", "isbn", "issn", "sudoc")


def values_of(item: Item) -> dict[str, list[str]]:
    mods = parse_mods(item.mods)
    said, names = describe(mods), [name for name in mods.findall(NS + "name") if name_text(name)]
    valid = (e for e in mods.iterchildren(NS + "identifier") if e.get("invalid") != "yes")
    identifiers = [(e.get("type", "").lower(), text_of(e)) for e in valid]
    wholes, places = wholes_of(mods), mods.iterfind(f"{NS}originInfo/{NS}place/{NS}placeTerm")
    number = said.part_number or ("" if wholes else numbering_of(mods))
    values: dict[str, list[str] | list[str | None]] = {
        "id": [item.identifier],
        "title": [". ".join(filter(None, [said.title or "[Untitled]", number]))],
        "date": [said.date],
        "creator": [name_text(name) for name in names if is_creator(name)],
        "contributor": [name_text(name) for name in names if not is_creator(name)],
        "linked_agent": [
            f"relators:{_relator(name)}:"
            f"{'corporate_body' if is_body(name) else 'person'}:{name_text(name)}"
            for name in names
        ],
        "publisher": [said.publisher],
        "series": [", ".join(filter(None, [w.title, w.numbering])) for w in wholes],
        "place": [text_of(term) for term in places if term.get("type") != "code"],
        "edition": [mods.findtext(f"{NS}originInfo/{NS}edition")],
        "abstract": [said.abstract],
        "subject": said.subjects,
        "genre": said.genres,
        "language": [marc_language(term) for term in said.languages],
        "identifier": [text for kind, text in identifiers if kind not in _TYPED],
        **{own: [text for kind, text in identifiers if kind == own] for own in _TYPED},
        "rights": [said.rights],
        "rights_uri": [said.rights_uri],
        "restriction": [item.restriction],
        "origin": [f.url for f in item.open_files.values() if MASK not in (f.url or "")][:1],
        "address": [item.terms.persistent_address or item.terms.address],
    }
    values["issn"] = [*values["issn"], *(whole.issn for whole in wholes)]
    return {
        name: list(dict.fromkeys(filter(None, (one_line(text or "") for text in values[name]))))
        for name in FIELDS
    }


def _relator(name: Element) -> str:
    codes = (code for code, role in ROLES.items() if role in roles_of(name))
    return "aut" if is_creator(name) else next(codes, "ctb")
