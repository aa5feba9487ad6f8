"""The fields of the source form, and where each lives in a source.

A source can say more than the form shows. Whatever the form does not show is left as it is.
"""

import re
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from accessio.shared.fetching.urls import resolve
from accessio.shared.sources.placeholders import names_column
from accessio.shared.sources.source import parse_source
from accessio.shared.sources.web_scraper import expand_range

Definition = dict[str, Any]

# Where the text of an element that is written as bare text belongs.
_MAIN_CHILD = {
    "filenames": "pdf",
    "titleInfo": "title",
    "name": "namePart",
    "relatedItem": "titleInfo",
    "language": "languageTerm",
}
_TEXT_KEYS = ("#text", "value")
_LISTING = ("sitemap", "feed", "api", "browser")
_WHOLES = ("host", "itemParent", "series")


@dataclass(frozen=True)
class Slot:
    name: str
    label: str
    path: tuple[str, ...]
    hint: str = ""
    filters: str = ""  # for a column that is chosen for it
    companions: Mapping[str, str] = field(default_factory=dict)  # of a newly made element

    def placeholder(self, column: str) -> str:
        return f"{{{column}{self.filters}}}"


FROM_THE_PAGE = (
    Slot("title", "Title", ("metadata", "titleInfo", "title")),
    Slot("date", "Date", ("date",)),
    Slot(
        "authors", "Authors", ("metadata", "name", "namePart"), "", " | names", {"role": "author"}
    ),
    Slot("document", "Document", ("document",)),
    Slot("number", "Number", ("metadata", "titleInfo", "partNumber")),
    Slot("summary", "Abstract", ("metadata", "abstract")),
)
FOR_EVERY_RECORD = (
    Slot(
        "series",
        "Series or journal",
        ("metadata", "relatedItem", "titleInfo", "title"),
        companions={"@type": "host"},
    ),
    Slot("publisher", "Publisher", ("metadata", "originInfo", "publisher")),
    Slot("genre", "Genre", ("metadata", "genre"), "Such as “press releases”."),
    Slot("language", "Language", ("metadata", "language", "languageTerm"), "Such as “eng”."),
    Slot(
        "rights",
        "Rights",
        ("metadata", "accessCondition", "value"),
        companions={"@type": "use and reproduction"},
    ),
)
FILES = (
    Slot(
        "filename",
        "File name",
        ("filenames", "pdf"),
        "Such as report_{yyyy}{mm}{dd}.pdf. Empty keeps the publisher’s name.",
    ),
    Slot("folder", "Folder", ("s3_path",), "Such as /docs/reports/. Empty uses the short name."),
)
SLOTS = (*FROM_THE_PAGE, *FOR_EVERY_RECORD, *FILES)


def read_slot(definition: Definition, slot: Slot) -> str:
    node: Any = definition
    for before, step in zip(("", *slot.path), slot.path, strict=False):
        node = _entry(step, _expanded(before, node, step).get(step))
    if isinstance(node, dict):
        node = next((node[key] for key in _TEXT_KEYS if key in node), None)
    # A field of one line would drop the line breaks, and join the words around them.
    return "" if node is None else re.sub(r"[\r\n]+", " ", str(node)).strip()


def with_slots(definition: Definition, texts: Mapping[str, str]) -> Definition:
    """A copy, with those of the named slots that differ written anew."""
    changed = deepcopy(definition)
    for slot in SLOTS:
        if slot.name in texts and texts[slot.name] != read_slot(changed, slot):
            changed = _written("", changed, slot.path, texts[slot.name], slot) or {}
    return changed


def repointed(saved: Definition, proposed: Definition) -> Definition:
    """The saved source with the proposal's listing, and its mapping where the old cannot stay."""
    old, new = parse_source(saved), parse_source(proposed)
    kept = {key: value for key, value in saved.items() if key not in _LISTING}
    listing = {key: value for key, value in proposed.items() if key in _LISTING}
    if old.sitemap and new.sitemap:
        # Web Scraper Cloud's jobs find their source by this name.
        same = {"_id": old.sitemap.get("_id", "")}
        if old.start_urls and resolve(expand_range(old.start_urls[0])[0]) == new.start_urls[0]:
            same["startUrl"] = old.start_urls
        listing["sitemap"] = listing["sitemap"] | same
    columns, remaining = old.columns(), {*(new.columns() or ()), *old.fields}
    texts = {}
    for slot in FROM_THE_PAGE:
        text = read_slot(saved, slot)
        # An API's columns are not known, so there any other placeholder may be one.
        used = re.findall(r"\{([^{}|]+)", text) if columns is None else columns
        if not text or any(names_column(text, c) for c in {c.strip() for c in used} - remaining):
            texts[slot.name] = read_slot(proposed, slot)
    return with_slots(kept | listing, texts)


def _written(name: str, node: Any, path: tuple[str, ...], text: str, slot: Slot) -> Any:
    """The node with the text at the path below it, or None when nothing is left of it."""
    if not path:
        key = next((k for k in _TEXT_KEYS if isinstance(node, dict) and k in node), None)
        return (node | {key: text} if key else text) if text else None
    step, keys = path[0], _expanded(name, node, path[0])
    is_element = slot.path[:2] == ("metadata", name)
    entries = _entries(keys.get(step))
    old = _entry(step, keys.get(step))
    new = _written(step, old, path[1:], text, slot)
    entries = (
        [new if entry is old else entry for entry in entries]
        if old is not None
        else [*entries, new]
    )
    if remaining := [entry for entry in entries if entry is not None]:
        keys[step] = (
            remaining if len(remaining) > 1 or isinstance(keys.get(step), list) else remaining[0]
        )
    else:
        keys.pop(step, None)
        if is_element and slot.companions:
            return None
    return (keys | dict(slot.companions) if is_element and node is None else keys) or None


def _expanded(name: str, node: Any, step: str) -> dict[str, Any]:
    if isinstance(node, dict):
        # Other spellings of the same keys.
        spelt = {"titlePartNumber": "partNumber", "#text": "value"}
        return {step if spelt.get(key) == step else key: value for key, value in node.items()}
    return {} if node is None else {_MAIN_CHILD.get(name, "value"): node}


def _entries(value: Any) -> list[Any]:
    if isinstance(value, dict) and value and all(str(key).isdigit() for key in value):
        return list(value.values())
    return value if isinstance(value, list) else [] if value is None else [value]


def _entry(name: str, value: Any) -> Any:
    """Of a repeated element, the one that the form shows."""
    entries = _entries(value)
    if name == "relatedItem":
        entries = [
            e for e in entries if isinstance(e, dict) and e.get("@type", e.get("type")) in _WHOLES
        ]
    if name == "titleInfo":
        entries = [e for e in entries if not (isinstance(e, dict) and {"@type", "type"} & e.keys())]
    return entries[0] if entries else None
