"""Parts that were pointed at outside the items: a series' name, or a volume's heading."""

from collections.abc import Mapping, Sequence

from accessio.services.harvester.scraping.outline import Element
from accessio.services.harvester.suggest.part_rules import Rule, part_rule
from accessio.services.harvester.suggest.paths import Group, Paths
from accessio.shared.sources.web_scraper import ROOT

# By part, its selector and the elements that it reads.
Outer = dict[str, tuple[Rule, Sequence[Element]]]


def outer_rules(
    paths: Paths, pointed: Mapping[str, Element], items: Sequence[Element], parent: str | None
) -> Outer:
    """`parent` is the id of the items' selector, if they have one."""
    found: Outer = {}
    for part, element in pointed.items():
        groups = [group for group in paths.groups if element in group.members]
        headings = [g for g in groups if _head_the_items(g, items)]
        if headings and parent:
            path, members = min(headings, key=lambda group: group.path)
            found[part] = (
                part_rule(part, path.selector, members, [parent]) | {"above": True},
                members,
            )
        elif not headings and not items[0].number < element.number <= items[-1].last:
            selector = paths.exact_selector(element)
            found[part] = part_rule(part, selector, [element], [ROOT]), [element]
    return found


def _head_the_items(group: Group, items: Sequence[Element]) -> bool:
    """Like elements outside the items, one above the list and others along it."""
    first, *others = group.members
    return (
        first.last < items[0].number
        and any(items[0].number < other.number < items[-1].number for other in others)
        and all(_look(other) == _look(first) for other in others)
        and not any(item.holds(other) for item in items for other in others[:20])
    )


def _look(element: Element) -> tuple[str, str | None, int]:
    return element.tag, element.attributes.get("class"), len(list(element.ancestors()))
