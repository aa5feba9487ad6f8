"""Harvested MODS and Dublin Core as valid MODS. What has no place there is kept as a note."""

import re

from lxml import etree

from accessio.services.harvester.repositories.dublin_core import add_element, from_dublin_core
from accessio.services.harvester.repositories.faulty_xml import Element, local_name
from accessio.services.harvester.repositories.principal_values import (
    put_date_first,
    put_licence_first,
)
from accessio.shared.errors import BadInput
from accessio.shared.records.drafts import Flag
from accessio.shared.records.mods import check_mods
from accessio.shared.records.mods.reading import NS, text_of
from accessio.shared.records.mods.vocabulary import MODS, NAMESPACE, PREFIXES, Kind, allows
from accessio.shared.text.dates import is_w3cdtf

_PREFIX_OF = {uri: prefix for prefix, uri in PREFIXES.items()}


def as_mods(record: Element) -> tuple[str, list[Flag]]:
    """`record` is the description itself, or anything that holds it."""
    mods = next(record.iter(NS + "mods"), None)
    if mods is None:
        mods = from_dublin_core(record)
    for url in mods.iter(NS + "url"):
        url.text = url.text and url.text.strip()
    put_date_first(mods)
    put_licence_first(mods)
    try:
        return check_mods(etree.tostring(mods, with_tail=False)), []
    except BadInput as fault:
        first_fault = re.sub(r"^MODS line \d+: ", "", str(fault))
    _conform(mods, MODS, misfits := list[Element]())
    for key_date in mods.findall(f"{NS}originInfo/*[@keyDate]")[1:]:
        del key_date.attrib["keyDate"]
    for element in list(mods):
        if not _is_valid_alone(element):
            misfits.append(element)
            mods.remove(element)
    for element in misfits:
        if text := " ".join(" ".join(element.itertext()).split()):
            add_element(mods, "note", text, type="harvested", displayLabel=local_name(element))
    message = f"It came as invalid MODS: {first_fault} Text that did not fit is kept in notes."
    return check_mods(etree.tostring(mods, with_tail=False)), [Flag("mended_mods", message)]


def _conform(element: Element, kind: Kind, misfits: list[Element]) -> None:
    """Take out what the schema has no place for, as deep down as that is possible."""
    for key, value in element.items():
        name = re.sub(r"^\{(.*)\}", lambda found: _PREFIX_OF.get(found[1], "") + ":", key)
        allowed = name in kind.attributes and allows(kind.attributes[name], value)
        if not allowed or name in ("ID", "IDREF"):
            del element.attrib[key]
    if element.get("encoding") == "w3cdtf" and not is_w3cdtf(text_of(element)):
        del element.attrib["encoding"]
    if kind.content != "elements":
        if kind.values != "text" and element.text:
            element.text = element.text.strip()
        return
    for child in list(element):
        own = kind.children.get(local_name(child)) if str(child.tag).startswith(NS) else None
        if own:
            _conform(child, own, misfits)
        empty = own and own.content == "elements" and not len(child)
        if not own or empty or not allows(own.values, child.text or ""):
            misfits += [child] if local_name(child) else []
            element.remove(child)
    if kind.ordered:
        element[:] = sorted(element, key=lambda child: list(kind.children).index(local_name(child)))


def _is_valid_alone(element: Element) -> bool:
    alone = etree.tostring(element, encoding="unicode", with_tail=False)
    try:
        check_mods(f'<mods xmlns="{NAMESPACE}">{alone}</mods>')
    except BadInput:
        return False
    return True
