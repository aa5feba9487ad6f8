"""The selector that takes one part from its elements, without the words that stand beside it."""

import re
from collections.abc import Sequence
from typing import Any

from accessio.services.harvester.scraping.outline import Element
from accessio.services.harvester.suggest.paths import ITSELF
from accessio.services.harvester.suggest.shared_cells import (
    BYLINE,
    SHAPES,
    date_regex,
    has_byline,
    labelled_regex,
    title_regex,
)
from accessio.shared.sources.slots import PARTS

Rule = dict[str, Any]

LINES = {"multipleType": "singleColumnWithSeparator"}


def rule(name: str, kind: str, selector: str, parents: Sequence[str], **more: Any) -> Rule:
    placed = {"parentSelectors": list(parents), "multiple": False}
    return {"id": name, "type": f"Selector{kind}", "selector": selector, **placed, **more}


def part_rule(part: str, selector: str, cells: Sequence[Element], parents: Sequence[str]) -> Rule:
    """`cells` are what the selector finds first in some items."""

    def text(css: str = selector, **more: Any) -> Rule:
        return rule(part, "Text", css, parents, **more)

    if repeats(part) and selector != ITSELF:
        if all(map(_is_list, cells)):
            return text(f"{selector} li", **LINES)
        if all(map(_is_row_of_links, cells)) and part == "subject":
            return text(f"{selector} a", **LINES)
    shapes = SHAPES.get(part, [])
    if shape := next((s for s in shapes if any(re.search(s[0], c.text) for c in cells)), None):
        return text(regex=shape[1])
    if part == "doi" and any("/10." in cell.href for cell in cells):
        reading = {"extractAttribute": "href", "regex": shapes[0][1]}
        return rule(part, "ElementAttribute", selector, parents, **reading)
    if regex := labelled_regex(part, cells):
        return text(regex=regex)
    if part == "date" and (regex := date_regex(cell.text for cell in cells)):
        return text(regex=regex)
    if part == "title" and (regex := title_regex(cells)):
        return text(regex=regex)
    if part == "authors" and has_byline(cells):
        return text(regex=BYLINE)
    if part == "summary" and all(cell.tag == "p" for cell in cells):
        return text(_paragraphs(selector), **LINES)
    return text()


def repeats(part: str) -> bool:
    return part == "subject" or PARTS[part].holds_names


def holder_of_all(part: str, clicked: Element) -> Element:
    """A click on one of several subjects or names means them all."""
    if not repeats(part):
        return clicked
    for holder in (clicked, *clicked.ancestors()):
        if holder.tag in ("ul", "ol") and all(len(li.text) < 80 for li in holder.children):
            return holder
        if holder.text != clicked.text:
            return holder if part == "subject" and _is_row_of_links(holder) else clicked
    return clicked


def _paragraphs(selector: str) -> str:
    """The selector of a whole abstract, where the one given finds its first paragraph."""
    if not re.search(r":nth-of-type\(\d+\)$", selector):
        return selector
    return f"{selector}, {selector} ~ p:not([class]):not(:has(a))"


def _is_list(element: Element) -> bool:
    return any(
        e.tag in ("ul", "ol") and e.text == element.text for e in (element, *element.children)
    )


def _is_row_of_links(element: Element) -> bool:
    """With nothing else in it but a label and punctuation."""
    links = [child for child in element.children if child.tag == "a"]
    rest = "".join(p if isinstance(p, str) else p.text for p in element.content if p not in links)
    return bool(links) and bool(re.fullmatch(r"(\s*[\w ]{1,20}:)?\W*", rest))
