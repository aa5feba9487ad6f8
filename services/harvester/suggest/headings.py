"""Dates that stand above several items, and not in each."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from accessio.services.harvester.scraping import cues
from accessio.services.harvester.scraping.outline import Element
from accessio.services.harvester.suggest import roles
from accessio.services.harvester.suggest.paths import Group, Path, Paths
from accessio.services.harvester.suggest.shared_cells import MOST_CELLS


@dataclass
class Heading:
    date: Path
    dates: Sequence[Element]
    section: Path | None = None  # None where one date stands above the whole list
    items: str = ""  # selector of the items, from the section
    day: Path | None = None  # in each item, where the heading gives only the year
    has_empty_sections: bool = False
    is_sibling: bool = False  # nothing wraps a date with its items: each takes the nearest above

    @property
    def gives_only_years(self) -> bool:
        return all(len(cues.date_in(date.text)) == 4 for date in self.dates) and not self.day

    @property
    def gives_no_days(self) -> bool:
        return all(len(cues.date_in(date.text)) <= len("2025-01") for date in self.dates)


def find_heading(
    paths: Paths, group: Group, sample: Sequence[Element], pointed: Element | None
) -> Heading | None:
    """For items that carry no date themselves."""
    members = group.members
    inside = {n for item in members for n in range(item.number, item.last + 1)}
    dates = [
        element
        for element in paths.elements
        if element.number not in inside
        and element.last - element.number < 8
        and len(element.text) <= cues.LONGEST_TITLE
        and not any(element.holds(item) for item in members[:1])
        and (element.tag == pointed.tag if pointed else roles.is_dated_heading(element))
        and cues.date_in(element.text)
    ]
    above: dict[Element, Element] = {}
    for item in sample:
        if before := [date for date in dates if date.last < item.number]:
            above[item] = before[-1]
    if len(above) < len(sample) * MOST_CELLS:
        return None
    if len(set(above.values())) == 1:
        date = next(iter(above.values()))
        alone = [g.path for g in paths.groups if g.members[0] is date]
        later = any(date.last < other.number < members[-1].number for other in dates)
        is_sure = pointed or roles.dates_the_page(date)
        if later:
            return _siblings(paths, above) if pointed else None
        return Heading(min(alone), [date]) if alone and is_sure else None
    return _sections(paths, group, above) or _siblings(paths, above)


def _siblings(paths: Paths, above: Mapping[Element, Element]) -> Heading | None:
    def gives_each_its_date(group: Group) -> bool:
        numbers = [member.number for member in group.members]
        for item, date in above.items():
            before = bisect_left(numbers, item.number)
            if not before or not _says_the_same(group.members[before - 1], date):
                return False
        return True

    for item, date in above.items():
        top = next(e for e in (date, *date.ancestors()) if e.parent and e.parent.holds(item))
        if any(part.href for part in paths.elements[top.number : top.last + 1]):
            return None  # the date is part of the item before
    fitting = [group.path for group in paths.groups if gives_each_its_date(group)]
    return Heading(min(fitting), list(above.values()), is_sibling=True) if fitting else None


def _says_the_same(heading: Element, date: Element) -> bool:
    return heading.holds(date) and heading.text == date.text


def _sections(paths: Paths, group: Group, above: Mapping[Element, Element]) -> Heading | None:
    """Either a wrapper holds each date with its items, or the items' wrapper follows the date."""
    wrappers = {
        item: next(a for a in item.ancestors() if a.holds(date)) for item, date in above.items()
    }
    # The fullest section shows best what the items have in common.
    sizes = Counter(above.values())
    first = max(above, key=lambda item: sizes[above[item]])
    scope, lead = wrappers[first], ""
    if len(set(wrappers.values())) < len(set(above.values())):
        for item, date in above.items():
            top = next(e for e in (date, *date.ancestors()) if e.parent is wrappers[item])
            body = top.following
            if body is None or body is item or not body.holds(item):
                return None
            if any(part.href for part in paths.elements[top.number : top.last + 1]):
                return None
            wrappers[item] = top
            if item is first:
                scope, lead = body, f"+ {body.tag} "
    items = paths.selector_of(scope, [member for member in group.members if scope.holds(member)])
    if items is None:
        return None
    needed = set(wrappers.values())
    fitting = [
        g for g in paths.groups if len(g.members) >= len(needed) and needed <= set(g.members)
    ]
    if not fitting:
        return None
    section = min(fitting, key=lambda group: (len(group.members), group.path))
    wanted = [date.text for date in above.values()]
    for column in sorted(paths.columns(list(wrappers.values())), key=lambda c: c.path):
        if [cell and cell.text for cell in column.cells] == wanted:
            heading = Heading(column.path, list(above.values()), section.path, lead + items)
            filled = {holder for member in group.members for holder in member.ancestors()}
            heading.has_empty_sections = any(
                (member.following if lead else member) not in filled for member in section.members
            )
            return heading
    return None
