"""Proposals as the lowest layer of a description: they show only where the listing is blank."""

from collections.abc import Iterable

from lxml import etree

from accessio.shared.describing.stand_ins import is_stand_in
from accessio.shared.records.files import MAIN, File
from accessio.shared.records.mods.edits import NOT_IN_XML, apply_edits
from accessio.shared.records.mods.layers import Edits, laid_over
from accessio.shared.records.mods.reading import NS, Description, Element, describe, parse_mods
from accessio.shared.records.proposals import Proposed
from accessio.shared.text.names import invert_name

_IDENTIFIER_TYPES = {"report": "report number"}


def proposed_in(files: Iterable[File]) -> Proposed | None:
    return next((file.proposed for file in files if file.number == MAIN), None)


def with_proposals(given: str, proposed: Proposed | None) -> str:
    if proposed is None or not (fields := _blanks_filled(describe(given), proposed)):
        return given
    plain: dict[str, str] = {
        name: getattr(proposed, name) for name in ("title", "date") if name in fields
    }
    root = parse_mods(apply_edits(given, plain) if plain else given)
    for name in proposed.names if "names" in fields else ():
        _add(person := _add(root, "name", type="personal"), "namePart", invert_name(name))
        _add(_add(person, "role"), "roleTerm", "author", type="text", authority="marcrelator")
    if "publisher" in fields:
        origin = root.find(NS + "originInfo")
        _add(
            _add(root, "originInfo") if origin is None else origin, "publisher", proposed.publisher
        )
    if "language" in fields:
        code = {"type": "code", "authority": "iso639-2b"}
        _add(_add(root, "language"), "languageTerm", proposed.language, **code)
    for kind, value in proposed.identifiers if "identifiers" in fields else ():
        _add(root, "identifier", value, type=_IDENTIFIER_TYPES.get(kind, kind))
    return etree.tostring(root, encoding="unicode")


def proposed_fields(given: str, proposed: Proposed | None, edits: Edits) -> list[str]:
    """Those that are shown as they were proposed, and that neither listing nor staff gave."""
    if proposed is None:
        return []
    beneath = with_proposals(given, proposed)
    filled, now = _values(describe(beneath)), _values(describe(laid_over(beneath, edits)))
    kept = (name for name in _blanks_filled(describe(given), proposed) if filled[name] == now[name])
    kinds = dict.fromkeys(
        kind.replace("report", "report_number") for kind, _ in proposed.identifiers
    )
    in_the_form = {"names": ["name"], "identifiers": list(kinds)}
    return [field for name in kept for field in in_the_form.get(name, [name])]


def _blanks_filled(said: Description, proposed: Proposed) -> list[str]:
    has_title = said.title != proposed.instead_of and not is_stand_in(said.title)
    stated = _values(said) | {"title": has_title}
    return [name for name, value in stated.items() if not value and getattr(proposed, name)]


def _values(said: Description) -> dict[str, object]:
    return {
        "title": said.title,
        "date": said.date_text,
        "names": said.names,
        "publisher": said.publisher,
        "language": said.languages,
        "identifiers": said.identifiers,
    }


def _add(parent: Element, tag: str, text: str | None = None, **attributes: str) -> Element:
    element = etree.SubElement(parent, NS + tag, attributes)
    element.text = text and NOT_IN_XML.sub(" ", text)
    return element
