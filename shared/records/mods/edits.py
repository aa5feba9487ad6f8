"""Staff edits of a record's fields. They can be applied again to each later version."""

from collections.abc import Mapping
from typing import Any

from lxml import etree

from accessio.shared.errors import BadInput
from accessio.shared.records.mods.elements import child, remove_children
from accessio.shared.records.mods.fields import FIELDS
from accessio.shared.records.mods.fields import NOT_IN_XML as NOT_IN_XML
from accessio.shared.records.mods.reading import NS, Element, name_text, parse_mods
from accessio.shared.text.spelling import suggestion


def apply_edits(mods_xml: str, edits: Mapping[str, Any]) -> str:
    """Set any of `FIELDS` to a text or a list of them. `names` has no roles, and one a line."""
    root = parse_mods(mods_xml)
    for name, value in edits.items():
        if name == "names":
            lines = value.split("\n") if isinstance(value, str) else value
            _set_names(root, _as_texts("name", lines))
        elif name in FIELDS:
            FIELDS[name].place.write(root, _as_texts(name, value))
        else:
            raise BadInput(f"'{name}' cannot be edited. {suggestion(name, [*FIELDS, 'names'])}")
    if not len(root):
        raise BadInput("These edits would leave the record empty. Give it a title.")
    return etree.tostring(root, encoding="unicode")


def _as_texts(name: str, value: Any) -> list[str]:
    values = value if isinstance(value, list | tuple) and FIELDS[name].repeats else [value]
    if not all(each is None or isinstance(each, str) for each in values):
        raise BadInput(f"The {name} should be text.")
    return list(dict.fromkeys(filter(None, (FIELDS[name].tidied(each or "") for each in values))))


def _set_names(root: Element, wanted: list[str]) -> None:
    # A name that stays keeps its role, type and authority.
    held = {name_text(name): name for name in root.iterchildren(NS + "name")}
    remove_children(root, "name")
    dropped = [name for written, name in held.items() if written not in wanted]
    for position, written in enumerate(wanted, len(root.findall(NS + "titleInfo"))):
        if (name := held.get(written)) is None:
            name = child(root, "name")
            child(name, "namePart", written)
            # One that takes another's place, as a corrected spelling does, takes its role.
            if dropped:
                name.extend((before := dropped.pop(0)).findall(NS + "role"))
                if kind := before.get("type"):
                    name.set("type", kind)
            else:
                role = child(name, "role")
                child(role, "roleTerm", "creator", type="text", authority="marcrelator")
        root.insert(position, name)
