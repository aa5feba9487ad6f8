"""Checks a whole record that a person has edited."""

import re
from functools import cache

from lxml import etree

from accessio.shared.errors import BadInput
from accessio.shared.records.mods.reading import NS, Element, parse_mods, text_of
from accessio.shared.records.mods.vocabulary import (
    AFTER_ETAL,
    MODS,
    PREFIXES,
    Kind,
    allows,
    expected,
)
from accessio.shared.text.dates import is_w3cdtf
from accessio.shared.text.spelling import suggestion

_SCHEMA_LOCATION = "{http://www.w3.org/2001/XMLSchema-instance}schemaLocation"
_PREFIX_OF = {uri: prefix for prefix, uri in PREFIXES.items()}


def check_mods(xml: str | bytes) -> str:
    """The record as it should be stored. BadInput names the line of the first fault."""
    root = parse_mods(xml)
    _check(root, MODS)
    identifiers = [value for element in root.iter(NS + "*") if (value := element.get("ID"))]
    if len(identifiers) != len(set(identifiers)):
        raise BadInput("Two elements of the MODS record have the same ID.")
    for element in root.iter(NS + "*"):
        if element.get("IDREF") not in (None, *identifiers):
            raise _fault(element, "has an IDREF that names no element's ID.")
    key_dates = root.findall(f"{NS}originInfo/*[@keyDate]")
    if len(key_dates) > 1:
        raise _fault(key_dates[1], "is a second key date. A record has one.")
    return etree.tostring(root, encoding="unicode")


def _check(element: Element, kind: Kind) -> None:
    for key, value in element.items():
        if key == _SCHEMA_LOCATION:
            continue
        name = re.sub(r"^\{(.*)\}", lambda m: _PREFIX_OF.get(m[1], m[1]) + ":", key)
        if name not in kind.attributes:
            raise _fault(element, f"has no attribute '{name}'. {suggestion(name, kind.attributes)}")
        if not allows(kind.attributes[name], value):
            raise _fault(element, f"has {name}='{value}'; use {expected(kind.attributes[name])}.")
    if kind.content == "elements":
        _check_children(element, kind)
    elif kind.content == "anything":
        for nested in element.iterdescendants(NS + "*"):
            # The schema checks only the names that it declares, and DSpace uses others here.
            if str(nested.tag).removeprefix(NS) in _declared_names():
                raise _fault(nested, "cannot stand there: use elements of another namespace.")
    elif len(element):
        raise _fault(element, "holds only text.")
    elif not allows(kind.values, text := element.text or ""):
        raise _fault(element, f"holds '{text[:100]}'; use {expected(kind.values)}.")
    elif element.get("encoding") == "w3cdtf" and not is_w3cdtf(text_of(element)):
        raise _fault(element, f"holds '{text[:100]}'; write 2025, 2025-11 or 2025-11-30.")


def _check_children(element: Element, kind: Kind) -> None:
    if any((text or "").strip(" \t\r\n") for text in (element.text, *(c.tail for c in element))):
        raise _fault(element, f"holds text, which belongs in <{next(iter(kind.children))}>.")
    names = []
    for child in element:
        name = str(child.tag).removeprefix(NS)
        if not str(child.tag).startswith(NS):
            raise _fault(child, "is not in the MODS namespace.")
        if name not in kind.children:
            raise _fault(child, f"cannot stand there. {suggestion(name, kind.children)}")
        _check(child, kind.children[name])
        names.append(name)
    if not names and not kind.may_be_empty:
        raise _fault(element, "is empty. Remove it, or fill it.")
    if kind.needs and kind.needs not in names:
        raise _fault(element, f"needs a <{kind.needs}>.")
    if kind.ordered and names != sorted(names, key=list(kind.children).index):
        raise _fault(element, f"takes its elements in this order: {', '.join(kind.children)}.")
    for name in kind.once:
        if names.count(name) > 1:
            raise _fault(element, f"takes one <{name}>.")
    if "etal" in names and any(
        name not in AFTER_ETAL for name in names[names[0] == "etal" :] or ()
    ):
        raise _fault(element, f"takes <etal> first, then only {', '.join(AFTER_ETAL)}.")


@cache
def _declared_names() -> set[str]:
    names, kinds = {"mods", "modsCollection"}, [MODS]
    for kind in kinds:
        names.update(kind.children)
        kinds += [child for child in kind.children.values() if child not in kinds]
    return names


def _fault(element: Element, message: str) -> BadInput:
    return BadInput(f"MODS line {element.sourceline}: <{etree.QName(element).localname}> {message}")
