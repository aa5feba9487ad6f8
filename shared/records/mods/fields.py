"""Sets, adds and removes the values of fields, by the names that staff type."""

from collections.abc import Callable
from typing import Literal, NamedTuple
from xml.sax.saxutils import escape

from lxml import etree

from accessio.shared.errors import BadInput
from accessio.shared.records.mods.edits import NOT_IN_XML
from accessio.shared.records.mods.reading import NS, Element, describe, parse_mods
from accessio.shared.records.mods.vocabulary import NAMESPACE

Verb = Literal["set", "add", "remove"]


class Operation(NamedTuple):
    verb: Verb
    field: str
    value: str


_CREATOR = '<role><roleTerm type="text" authority="marcrelator">creator</roleTerm></role>'
# For each field that repeats: its element, and the values that a record of one such element has.
REPEATING: dict[str, tuple[str, Callable[[Element], list[str]]]] = {
    "name": (f"<name><namePart>{{}}</namePart>{_CREATOR}</name>", lambda e: describe(e).names),
    "subject": ("<subject><topic>{}</topic></subject>", lambda e: describe(e).subjects),
    "identifier": ("<identifier>{}</identifier>", lambda e: describe(e).identifiers),
    "genre": ("<genre>{}</genre>", lambda e: describe(e).genres),
    "language": (
        '<language><languageTerm type="code" authority="iso639-2b">{}</languageTerm></language>',
        lambda e: describe(e).languages,
    ),
    "series": (
        '<relatedItem type="series"><titleInfo><title>{}</title></titleInfo></relatedItem>',
        lambda e: [describe(e).host] if e[0].get("type") == "series" else [],
    ),
}


def operated_on(mods: str, verb: Verb, field: str, value: str) -> str:
    value = " ".join(NOT_IN_XML.sub(" ", value).split())
    if field == "language" and verb != "remove" and value and not _is_code(value):
        raise BadInput(f"Give the language as a code of three letters, such as eng, not {value!r}.")
    root, (pattern, values_of) = parse_mods(mods), REPEATING[field]
    new, is_held = _record(pattern.format(escape(value)))[0], False
    for element in root.findall(str(new.tag)):
        (alone := etree.Element(NS + "mods")).append(etree.fromstring(etree.tostring(element)))
        values = values_of(alone)
        is_held |= value in values
        if values and (
            value in values if verb == "remove" else verb == "set" and value not in values
        ):
            root.remove(element)
    if verb != "remove" and value and not is_held:
        root.append(new)
    return etree.tostring(root, encoding="unicode")


def _is_code(value: str) -> bool:
    return len(value) == 3 and value.isascii() and value.isalpha() and value.islower()


def _record(content: str) -> Element:
    return parse_mods(f'<mods xmlns="{NAMESPACE}">{content}</mods>')
