"""Which elements of a browser's snapshot a selector matches, and how to know them again."""

from collections import Counter
from hashlib import blake2b

from msgspec import Struct

from accessio.services.harvester.scraping.extraction import number_of
from accessio.services.harvester.scraping.link_addresses import is_disabled
from accessio.shared.html.parsing import Node, parse_html
from accessio.shared.html.selector_syntax import NUMBER_MARK, without_marks
from accessio.shared.html.selectors import compile_selector, is_hidden


class Sighting(Struct, array_like=True):
    number: int
    identity: bytes  # the same in every snapshot
    clickable: bool = False


def sight(
    html: str, scope: int, items: str, buttons: str, uniqueness: str
) -> tuple[list[Sighting], list[Sighting]] | None:
    """The items and buttons inside the element numbered `scope`; None if that is gone."""
    parent = parse_html(html).css_first(f'[{NUMBER_MARK}="{scope}"]')
    if parent is None:
        return None
    twins: Counter[str] = Counter()
    found = []
    for node in compile_selector(items).select(parent) if items else ():
        # Text alone would fold every "Minutes (PDF)" into one.
        links = [link.attrs.sget("href") for link in node.css("[href]")]
        content = " ".join([*node.text().split(), *links]) or without_marks(node.html or "")
        twins[content] += 1
        found.append(Sighting(number_of(node), _digest(f"{twins[content]} {content}")))
    return found, [
        Sighting(
            number_of(node),
            _digest(_likeness(node, uniqueness)),
            not (is_hidden(node) or is_disabled(node)),
        )
        for node in (compile_selector(buttons).select(parent) if buttons else ())
    ]


def _likeness(node: Node, uniqueness: str) -> str:
    match uniqueness:
        case "uniqueText":
            return node.text().strip()
        case "uniqueHTMLText":
            return without_marks(node.html or "")
        case "uniqueHTML":
            return repr([(n.tag, _own_attributes(n)) for n in node.traverse()])
    places = []
    while (parent := node.parent) is not None:
        siblings = [sibling.mem_id for sibling in parent.iter() if sibling.tag == node.tag]
        places.append((node.tag, siblings.index(node.mem_id)))
        node = parent
    return repr(places)


def _own_attributes(node: Node) -> list[tuple[str, str | None]]:
    return [pair for pair in node.attributes.items() if not pair[0].startswith("data-accessio-")]


def _digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=12).digest()
