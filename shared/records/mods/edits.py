"""Staff edits of a record's plain fields. They can be applied again to each later version."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from lxml import etree

from accessio.shared.errors import BadInput
from accessio.shared.records.mods.reading import (
    HREF,
    NS,
    Element,
    is_rights,
    main_title,
    name_text,
    parse_mods,
)
from accessio.shared.records.mods.vocabulary import URI, allows
from accessio.shared.text.dates import parse_date
from accessio.shared.text.spelling import suggestion

MAX_CHARACTERS = 100_000
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def apply_edits(mods_xml: str, edits: Mapping[str, Any]) -> str:
    """Set title, date, names (a list, or one a line), abstract or rights. Empty removes one."""
    root = parse_mods(mods_xml)
    for field, value in edits.items():
        if field not in _SETTERS:
            raise BadInput(f"'{field}' cannot be edited. {suggestion(field, _SETTERS)}")
        _SETTERS[field](root, _as_text(field, value))
    if not len(root):
        raise BadInput("These edits would leave the record empty. Give it a title.")
    return etree.tostring(root, encoding="unicode")


def _as_text(field: str, value: Any) -> str:
    if field == "names" and isinstance(value, list | tuple):
        value = "\n".join(_as_text("name", name) for name in value)
    if value is not None and not isinstance(value, str):
        raise BadInput(f"The {field} should be text.")
    if len(value or "") > MAX_CHARACTERS:
        raise BadInput(f"The {field} is longer than {MAX_CHARACTERS:,} characters.")
    text = NOT_IN_XML.sub(" ", value or "").replace("\r", "").strip(" \t\n")
    return text if field in ("names", "abstract") else re.sub(r"[ \t\n]+", " ", text)


def _set_title(root: Element, text: str) -> None:
    if (info := main_title(root)) is None:
        root.insert(0, info := root.makeelement(NS + "titleInfo"))
    title, subtitle = text, ""
    # Staff edit the title as it is shown; its parts stay apart while they are still there.
    if info.find(NS + "subTitle") is not None and ": " in text:
        title, _, subtitle = text.rpartition(": ")
    article = info.findtext(NS + "nonSort") or ""
    if article.strip() and title.startswith(article.strip() + " "):
        title = title.removeprefix(article.strip() + " ")
    else:
        article = ""
    _remove(info, "nonSort", "title", "subTitle")
    for name, part in (("subTitle", subtitle), ("title", title), ("nonSort", article)):
        if part:
            info.insert(0, _add(info, name, part))
    if not len(info):
        root.remove(info)


def _set_date(root: Element, text: str) -> None:
    date = parse_date(text)
    if text and (date is None or date.doubtful):
        fault = "could be read in two ways" if date else "cannot be read"
        raise BadInput(f"The date '{text[:100]}' {fault}. Write 2025-11-30, 2025-11 or 2025.")
    origins = root.findall(NS + "originInfo")
    for origin in origins:
        _remove(origin, "dateIssued")
        for element in origin:
            element.attrib.pop("keyDate", "")
    if date:
        origin = origins[0] if origins else _add(root, "originInfo")
        _add(origin, "dateIssued", date.display)
        _add(origin, "dateIssued", date.iso, encoding="w3cdtf", keyDate="yes")
    for origin in origins:
        if not len(origin):
            root.remove(origin)


def _set_names(root: Element, text: str) -> None:
    # A name that stays keeps its role, type and authority.
    held = {name_text(name): name for name in root.iterchildren(NS + "name")}
    _remove(root, "name")
    wanted = dict.fromkeys(filter(None, (name.strip(" \t") for name in text.split("\n"))))
    dropped = [name for written, name in held.items() if written not in wanted]
    for position, written in enumerate(wanted, len(root.findall(NS + "titleInfo"))):
        if (name := held.get(written)) is None:
            name = _add(root, "name")
            _add(name, "namePart", written)
            # One that takes another's place, as a corrected spelling does, takes its role.
            if dropped:
                name.extend((before := dropped.pop(0)).findall(NS + "role"))
                if kind := before.get("type"):
                    name.set("type", kind)
            else:
                role = _add(name, "role")
                _add(role, "roleTerm", "creator", type="text", authority="marcrelator")
        root.insert(position, name)


def _set_abstract(root: Element, text: str) -> None:
    if (first := root.find(NS + "abstract")) is not None and text:
        first.text = text
    elif text:
        _add(root, "abstract", text)
    else:
        _remove(root, "abstract")


def _set_rights(root: Element, text: str) -> None:
    for element in list(filter(is_rights, root)):
        root.remove(element)
    if text:
        condition = _add(root, "accessCondition", text, type="use and reproduction")
        if re.fullmatch(r"https?://\S+", text) and allows(URI, text):
            condition.set(HREF, text)


def _add(parent: Element, name: str, text: str | None = None, **attributes: str) -> Element:
    element = etree.SubElement(parent, NS + name, attributes)
    element.text = text
    return element


def _remove(parent: Element, *names: str) -> None:
    for child in list(parent.iterchildren(*(NS + name for name in names))):
        parent.remove(child)


_SETTERS: dict[str, Callable[[Element, str], None]] = {
    "title": _set_title,
    "date": _set_date,
    "names": _set_names,
    "abstract": _set_abstract,
    "rights": _set_rights,
}
