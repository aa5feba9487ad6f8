"""Where in MODS each field's values are, and how others are put in their place.

Writing refuses nothing but a bad date, since it is done again over every later version.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from accessio.shared.errors import BadInput
from accessio.shared.records.mods.choices import RIGHTS, ROLES
from accessio.shared.records.mods.reading import (
    HREF,
    NS,
    Element,
    describe,
    is_rights,
    main_title,
    name_text,
    subject_text,
    text_of,
    title_text,
    wholes_in,
)
from accessio.shared.records.mods.vocabulary import URI, allows
from accessio.shared.text.dates import parse_date
from accessio.shared.text.names import is_corporate

_TYPED = ("doi", "isbn", "issn", "sudoc", "report")
_WITH_ROLES = re.compile(r"(.+) \[([^\[\]]+)\]")


@dataclass(frozen=True)
class Plain:
    """A field that has one value, however many elements say it."""

    get: Callable[[Element], str]
    put: Callable[[Element, str], None]

    def read(self, root: Element) -> list[str]:
        return list(filter(None, [self.get(root)]))

    def write(self, root: Element, values: Sequence[str]) -> None:
        self.put(root, values[0] if values else "")


@dataclass(frozen=True)
class Listed:
    """A field with an element for each value. One that stays keeps all else that it says."""

    find: Callable[[Element], Iterable[Element]]
    # Takes the record, the value, and the element whose place it takes.
    make: Callable[[Element, str, Element | None], Element]
    text: Callable[[Element], str] = text_of
    home: Callable[[Element], Element] = lambda root: root
    same: Callable[[str], str] = str  # equal for two forms of one value

    def read(self, root: Element) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self.text, self.find(root)))))

    def write(self, root: Element, values: Sequence[str]) -> None:
        old = [element for element in self.find(root) if self.text(element)]
        held = {self.text(element): element for element in reversed(old)}
        spare = {text: held[text] for text in reversed(held) if text not in values}
        alike = {self.same(text): text for text in spare}
        heirs = {v: spare.pop(alike.pop(self.same(v))) for v in values if self.same(v) in alike}
        places = [old_one.makeelement("place") for old_one in old]
        for element, place in zip(old, places, strict=True):
            element.addprevious(place)
        new = []
        for value in dict.fromkeys(values):
            if value not in held and value not in heirs and spare:
                heirs[value] = spare.pop(next(iter(spare)))
            new.append(held[value] if value in held else self.make(root, value, heirs.get(value)))
        for element in old:
            _take_out(element)
        for position, element in enumerate(new):
            if places:
                places[min(position, len(places) - 1)].addprevious(element)
            else:
                self.home(root).append(element)
        for place in places:
            _take_out(place)


def child(parent: Element, name: str, text: str | None = None, **attributes: str) -> Element:
    parent.append(element := _element(parent, name, text, **attributes))
    return element


def remove_children(parent: Element, *names: str) -> None:
    for element in list(parent.iterchildren(*(NS + name for name in names))):
        parent.remove(element)


def _element(root: Element, name: str, text: str | None = None, **attributes: str) -> Element:
    element = root.makeelement(NS + name, attributes)
    element.text = text
    return element


def _take_out(element: Element) -> None:
    """With the wrappers that it leaves empty."""
    if (parent := element.getparent()) is not None:
        parent.remove(element)
        if not len(parent):
            _take_out(parent)


def _all(parent: Element, path: str) -> list[Element]:
    return parent.findall("/".join(NS + step for step in path.split("/")))


def _wrapper(parent: Element, name: str) -> Element:
    return (_all(parent, name) or [child(parent, name)])[0]


def texts(name: str, within: str = "") -> Listed:
    return Listed(
        lambda root: _all(root, f"{within}/{name}".lstrip("/")),
        lambda root, value, _: _element(root, name, value),
        home=lambda root: _wrapper(root, within) if within else root,
    )


def _first(find: Callable[[Element], list[Element]], make: Callable[[Element], Element]) -> Plain:
    def put(root: Element, text: str) -> None:
        if text:
            (find(root) or [make(root)])[0].text = text
        else:
            for element in find(root):
                _take_out(element)

    return Plain(lambda root: next(map(text_of, find(root)), ""), put)


def set_title(parent: Element, text: str) -> None:
    if (info := main_title(parent)) is None:
        parent.insert(0, info := _element(parent, "titleInfo"))
    title, subtitle = text, ""
    # Staff edit the title as it is shown; its parts stay apart while they are still there.
    if info.find(NS + "subTitle") is not None and ": " in text:
        title, _, subtitle = text.rpartition(": ")
    article = info.findtext(NS + "nonSort") or ""
    if article.strip() and title.startswith(article.strip() + " "):
        title = title.removeprefix(article.strip() + " ")
    else:
        article = ""
    remove_children(info, "nonSort", "title", "subTitle")
    for name, part in (("subTitle", subtitle), ("title", title), ("nonSort", article)):
        if part:
            info.insert(0, _element(info, name, part))
    if not len(info):
        parent.remove(info)


def _title_of(parent: Element) -> str:
    return "" if (info := main_title(parent)) is None else title_text(info)


def _title_info(parent: Element) -> Element:
    return child(parent, "titleInfo") if (info := main_title(parent)) is None else info


def _part_numbers(parent: Element) -> list[Element]:
    return [] if (info := main_title(parent)) is None else _all(info, "partNumber")


def _other_title(root: Element, value: str, _: Element | None) -> Element:
    child(info := _element(root, "titleInfo", type="alternative"), "title", value)
    return info


def _date_of(root: Element) -> str:
    return (said := describe(root)).date or said.date_text


def _set_date(root: Element, text: str) -> None:
    date = parse_date(text)
    if text and (date is None or date.doubtful):
        fault = "could be read in two ways" if date else "cannot be read"
        raise BadInput(f"The date '{text[:100]}' {fault}. Write 2025-11-30, 2025-11 or 2025.")
    origins = _all(root, "originInfo")
    for origin in origins:
        remove_children(origin, "dateIssued")
        for element in origin:
            element.attrib.pop("keyDate", "")
    if date:
        origin = _wrapper(root, "originInfo")
        child(origin, "dateIssued", date.display)
        child(origin, "dateIssued", date.iso, encoding="w3cdtf", keyDate="yes")
    for origin in origins:
        if not len(origin):
            root.remove(origin)


def _abstract_of(root: Element) -> str:
    lines = (root.findtext(NS + "abstract") or "").strip(" \t\n").split("\n")
    return "\n".join(line.strip(" \t") for line in lines)


def _set_abstract(root: Element, text: str) -> None:
    if text:
        _wrapper(root, "abstract").text = text
    else:
        remove_children(root, "abstract")


def _rights_of(root: Element) -> str:
    return said.rights_uri if (said := describe(root)).rights_uri in RIGHTS else said.rights


def _set_rights(root: Element, text: str) -> None:
    for element in list(filter(is_rights, root)):
        root.remove(element)
    if text:
        condition = child(root, "accessCondition", text, type="use and reproduction")
        if re.fullmatch(r"https?://\S+", text) and allows(URI, text):
            condition.set(HREF, text)


def with_role(name: str, role: str) -> str:
    """As in `Doe, Jane [editor]`. Several roles have commas between them."""
    return f"{name} [{role}]" if name and role else name


def name_and_role(value: str) -> tuple[str, str]:
    """Roles are in lower case, which tells them from brackets that belong to the name."""
    found = _WITH_ROLES.fullmatch(value)
    return (found[1], found[2]) if found and found[2].islower() else (value, "")


def _role_of(name: Element) -> str:
    terms = [text_of(term).lower().rstrip(".") for term in _all(name, "role/roleTerm")]
    plain = (ROLES.get(term.rpartition("/")[2], term) for term in terms)
    return ", ".join(dict.fromkeys(t for t in plain if t.islower() and not {"[", "]"} & set(t)))


def _name(root: Element, value: str, before: Element | None) -> Element:
    """Without a role it takes that of the name that it replaces, as a corrected spelling should."""
    written, role = name_and_role(value)
    if before is not None and name_text(before) == written:
        name = before
    else:
        child(name := _element(root, "name"), "namePart", written)
        if is_corporate(written) or ", " in written:
            name.set("type", "corporate" if is_corporate(written) else "personal")
        if before is not None:
            name.extend(_all(before, "role"))
    role = role or ("creator" if before is None else _role_of(name))
    if role != _role_of(name):
        remove_children(name, "role")
        for term in role.split(", "):
            known = {"authority": "marcrelator"} if term in ROLES.values() else {}
            child(child(name, "role"), "roleTerm", term, type="text", **known)
    return name


def _subject(root: Element, value: str, _: Element | None) -> Element:
    subject = _element(root, "subject")
    for term in value.split("--"):
        child(subject, "topic", term)
    return subject


def _language(root: Element, value: str, _: Element | None) -> Element:
    language = _element(root, "language")
    child(language, "languageTerm", value, type="code", authority="iso639-2b")
    return language


def _place(root: Element, value: str, _: Element | None) -> Element:
    child(place := _element(root, "place"), "placeTerm", value, type="text")
    return place


def _place_text(place: Element) -> str:
    return next((text_of(term) for term in place if term.get("type") != "code"), "")


def _whole_or(root: Element) -> Element:
    return (wholes_in(root) or [root])[0]


def _series(root: Element, value: str, before: Element | None) -> Element:
    """One that takes another's place keeps its numbering."""
    untitled = [whole for whole in wholes_in(root) if not _title_of(whole)]
    spare = untitled if before is None else [before]
    set_title(whole := (spare or [_element(root, "relatedItem", type="series")])[0], value)
    return whole


def _numbers(parents: Iterable[Element], *kinds: str) -> list[Element]:
    details = (detail for parent in parents for detail in _all(parent, "part/detail"))
    return [n for detail in details if detail.get("type") in kinds for n in _all(detail, "number")]


def _series_numbers(root: Element) -> list[Element]:
    wholes = wholes_in(root)[:1]
    return [n for whole in wholes for n in _part_numbers(whole)] + _numbers(wholes, "number")


def _new_series_number(root: Element) -> Element:
    whole = (wholes_in(root) or [child(root, "relatedItem", type="series")])[0]
    return child(_title_info(whole), "partNumber")


def detail(kind: str) -> Plain:
    return _first(
        lambda root: _numbers([*wholes_in(root), root], kind),
        lambda root: child(child(_wrapper(_whole_or(root), "part"), "detail", type=kind), "number"),
    )


def _kind_of(identifier: Element) -> str:
    kind = identifier.get("type", "").lower()
    return next((known for known in _TYPED if known in kind), "")


def identifiers(kind: str) -> Listed:
    """Of one type, or of all the rest. An ISSN belongs to the series, if the record names one."""
    written = {"type": "report number" if kind == "report" else kind} if kind else {}

    def find(root: Element) -> list[Element]:
        parents = [*wholes_in(root), root] if kind == "issn" else [root]
        found = (each for parent in parents for each in _all(parent, "identifier"))
        return [each for each in found if _kind_of(each) == kind and not each.get("invalid")]

    return Listed(
        find,
        lambda root, value, _: _element(root, "identifier", value, **written),
        home=lambda root: _whole_or(root) if kind == "issn" else root,
    )


TITLE = Plain(_title_of, set_title)
OTHER_TITLES = Listed(
    lambda root: [info for info in _all(root, "titleInfo") if info is not main_title(root)],
    _other_title,
    title_text,
)
PART = _first(_part_numbers, lambda root: child(_title_info(root), "partNumber"))
DATE = Plain(_date_of, _set_date)
ABSTRACT = Plain(_abstract_of, _set_abstract)
RIGHTS_STATEMENT = Plain(_rights_of, _set_rights)
NAMES = Listed(
    lambda root: _all(root, "name"),
    _name,
    lambda name: with_role(name_text(name), _role_of(name)),
    same=lambda value: name_and_role(value)[0],
)
SUBJECTS = Listed(lambda root: _all(root, "subject"), _subject, subject_text)
LANGUAGES = Listed(
    lambda root: _all(root, "language"),
    _language,
    lambda language: next(map(text_of, _all(language, "languageTerm")), ""),
)
PLACES = Listed(
    lambda root: _all(root, "originInfo/place"),
    _place,
    _place_text,
    lambda root: _wrapper(root, "originInfo"),
)
SERIES = Listed(wholes_in, _series, _title_of)
SERIES_NUMBER = _first(_series_numbers, _new_series_number)
EDITION = _first(
    lambda root: _all(root, "originInfo/edition"),
    lambda root: child(_wrapper(root, "originInfo"), "edition"),
)
EXTENT = _first(
    lambda root: _all(root, "physicalDescription/extent"),
    lambda root: child(_wrapper(root, "physicalDescription"), "extent"),
)
