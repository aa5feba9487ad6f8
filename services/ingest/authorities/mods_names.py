"""A record's own names in its MODS: writes a match in, and takes it out again."""

import re
from collections.abc import Iterator
from copy import deepcopy

from lxml import etree

from accessio.shared.records.mods.reading import NS, Element, name_text, parse_mods

# MODS's codes for the authorities, by their addresses.
_AUTHORITIES = {
    "naf": r"id\.loc\.gov/authorities/names/",
    "viaf": r"viaf\.org/",
    "orcid": r"orcid\.org/",
    "isni": r"isni\.org/",
    "gnd": r"d-nb\.info/gnd/",
    "wikidata": r"wikidata\.org/",
}


def named_elements(root: Element) -> Iterator[tuple[Element, str]]:
    return ((e, name) for e in root.iterchildren(NS + "name") if (name := name_text(e)))


def has_authority(name: Element) -> bool:
    return bool(name.get("valueURI") or name.get("authority"))


def write_match(name: Element, written: str, heading: str, uri: str | None) -> None:
    """The heading becomes the name, and the publisher's form is kept for display."""
    site = re.sub(r"^https?://(www\.)?", "", uri or "")
    known = (code for code, start in _AUTHORITIES.items() if re.match(start, site))
    if authority := next(known, None if uri else "local"):
        name.set("authority", authority)
    if uri:
        name.set("valueURI", uri)
    if heading != written:
        _set_parts(name, namePart=heading, displayForm=written)


def without_matches(mods: str, given: str) -> str:
    """`mods` without the matches that were written into it since it was `given`."""
    root = parse_mods(mods)
    matched = [(element, name) for element, name in named_elements(root) if has_authority(element)]
    if not matched:
        return mods
    known = {name: has_authority(element) for element, name in named_elements(parse_mods(given))}
    for element, name in matched:
        if not known.get(name):
            for attribute in ("authority", "valueURI"):
                element.attrib.pop(attribute, "")
            if name not in known and (written := element.findtext(NS + "displayForm")):
                _set_parts(element, namePart=written)
    return etree.tostring(root, encoding="unicode")


def _set_parts(name: Element, **parts: str) -> None:
    for old in list(name.iterchildren(NS + "namePart", NS + "displayForm")):
        name.remove(old)
    for position, (tag, text) in enumerate(parts.items()):
        name.insert(position, part := etree.SubElement(name, NS + tag))
        part.text = text


def as_given(edited: str, shown: str, unmatched: str) -> str:
    """An edit of `shown`, with the matches that it left alone put back as `unmatched` has them."""
    pairs = zip(*(named_elements(parse_mods(mods)) for mods in (shown, unmatched)), strict=False)
    before = {
        (heading, matched.get("valueURI")): plain
        for (matched, heading), (plain, _) in pairs
        if has_authority(matched) and not has_authority(plain)
    }
    root, parts = parse_mods(edited), (NS + "namePart", NS + "displayForm")
    for element, name in list(named_elements(root)):
        if (plain := before.get((name, element.get("valueURI")))) is not None:
            for attribute in ("authority", "valueURI"):
                element.attrib.pop(attribute, "")
            _set_parts(element)
            for part in plain.iterchildren(*parts):
                element.insert(plain.index(part), deepcopy(part))
    return etree.tostring(root, encoding="unicode")
