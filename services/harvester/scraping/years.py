"""The year of a day that is written without one, as in "March 7: Agenda"."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from accessio.services.harvester.scraping.cues import date_in
from accessio.services.harvester.scraping.lines import LONGEST_HEADING, Line, when_in
from accessio.services.harvester.scraping.outline import Element

USUAL_FIRST_MONTH = 7  # of a school or budget year, where its list does not show another
MONTHS_AHEAD = 2  # papers are uploaded at most so long before their meeting
NEIGHBOURS = 40  # lines above, within which a whole date lends its year
_LEAP_YEAR = 2000  # in which every day exists

_TAB_NAMES = ("href", "aria-controls", "data-target", "data-bs-target", "data-tab", "id")
_PANEL_NAMES = ("id", "aria-labelledby", "data-tab")
_PANEL_OF_YEAR = re.compile(r"(?:year|y|tab|panel|collapse|minutes|meetings)[-_]?(20\d\d)", re.I)
_YEAR = re.compile(r"20\d\d")
_CHOSEN = {"active", "current", "selected"}
_SPAN = re.compile(r"\b(20\d\d) ?[-–/] ?(?:20)?(\d\d)\b|\b(?:FY|Fiscal Year) ?(20\d\d)\b", re.I)
_FOLDER = re.compile(r"/(20\d\d)(?:/([01]\d))?/")


def years_of_panels(body: Element) -> dict[Element, str]:
    """By what a tab opens, the year that the tab is called."""
    elements = list(_all(body))
    named: dict[str, str] = {}
    years: dict[Element, str] = {}
    for element in elements:
        is_tab = element.tag in ("a", "button") or "data-tab" in element.attributes
        if is_tab and len(element.text) <= LONGEST_HEADING and (year := when_in(element.text).year):
            targets = (element.attributes.get(name, "").rpartition("#")[2] for name in _TAB_NAMES)
            named |= dict.fromkeys(filter(None, targets), year)
        years |= _by_place(element)
    for element in elements:
        for name in filter(None, map(element.attributes.get, _PANEL_NAMES)):
            own = _PANEL_OF_YEAR.fullmatch(name)
            if year := named.get(name) or (own[1] if own else ""):
                years[element] = year
    return years


def chosen_year(body: Element) -> str:
    """Where each year has a page, a drop-down list or a row of tabs shows which this is."""
    chosen: set[str] = set()
    for element in _all(body):
        chosen.update(filter(_YEAR.fullmatch, element.choices))
        tabs = [tab for tab in element.children if _YEAR.fullmatch(tab.text)]
        if len(tabs) > 1 and any(part.href for tab in tabs for part in _all(tab)):
            chosen.update(tab.text for tab in tabs if _is_chosen(tab))
    return chosen.pop() if len(chosen) == 1 else ""


def _is_chosen(tab: Element) -> bool:
    parts = list(_all(tab))
    is_marked = any(part.names & _CHOSEN or "aria-current" in part.attributes for part in parts)
    return is_marked or not any(part.href for part in parts)


def _all(element: Element) -> Iterator[Element]:
    waiting = [element]
    while waiting:
        yield from waiting
        waiting = [child for element in waiting for child in element.children]


def _by_place(strip: Element) -> dict[Element, str]:
    """Tabs that only a script ties to their panels: a row of years, and then as many blocks."""
    tabs = strip.children
    if len(tabs) < 2 or not all(_YEAR.fullmatch(tab.text) for tab in tabs):
        return {}
    if any(part.href for part in _all(strip)) or not (after := strip.following):
        return {}  # these lead to other years' pages
    beside = strip.parent.children if strip.parent else []
    for panels in (beside[beside.index(after) :], after.children):
        if len(panels) == len(tabs) and len({panel.tag for panel in panels}) == 1:
            return {panel: tab.text for panel, tab in zip(panels, tabs, strict=True)}
    return {}


def years_within_spans(lines: Sequence[Line]) -> dict[Line, str]:
    """Under "2018–19" or "FY 2019", the autumn is the first year's and the spring the second's."""
    sections: list[tuple[re.Match[str] | None, dict[Line, int]]] = [(None, {})]
    for line in lines:
        days = (when.day_of_year for when in (line.when, *(when_in(f.text) for f in line.files)))
        if month := _month_of(next(filter(None, days), "")):
            sections[-1][1][line] = month
        elif _may_be_heading(line) and ((span := _SPAN.search(line.text)) or line.when.year):
            sections.append((span, {}))
    years: dict[Line, str] = {}
    for span, months in sections:
        if not span or (span[1] and int(span[2]) != (int(span[1]) + 1) % 100):
            continue
        # A budget year may be the calendar's, unless its list runs over New Year.
        if first := _first_month(list(months.values())) or (span[1] and USUAL_FIRST_MONTH):
            start = int(span[1]) if span[1] else int(span[3]) - 1
            years |= {line: str(start + (month < int(first))) for line, month in months.items()}
    return years


def _may_be_heading(line: Line) -> bool:
    return not (line.files or line.links or line.when.day) and len(line.text) <= LONGEST_HEADING


def _first_month(months: list[int]) -> int:
    """Of a list that passes New Year just once, in either direction. Otherwise 0."""
    if sum((after > before) - (after < before) for before, after in pairwise(months)) < 0:
        months = months[::-1]
    turns = sum(after < before for before, after in pairwise(months))
    return months[0] if turns == 1 and months[-1] < months[0] else 0


def year_of_name(name: str, day: str) -> str:
    """Where a file's name repeats the day in figures, as in "minutes_030719.pdf"."""
    if not (iso := date_in(with_year(day, _LEAP_YEAR))[5:]):
        return ""
    month, number = (f"0?{part.lstrip('0')}" for part in iso.split("-"))
    either = rf"{month}[-_. ]?{number}|{number}[-_. ]?{month}"
    found = re.search(rf"(?<!\d)(?:{either})[-_. ]?(?:20)?([0-3]\d)(?!\d)", name)
    return f"20{found[1]}" if found else ""


def year_of_folder(address: str, day: str) -> str:
    """In "/2020/01/", the minutes of December are those of 2019."""
    if not (folder := _FOLDER.search(address)):
        return ""
    return str(int(folder[1]) - (_month_of(day) > int(folder[2] or 12) + MONTHS_AHEAD))


def year_of_neighbour(lines: Sequence[Line], line: Line, day: str) -> str:
    """From a whole date above, in the same list: each day lies nearest to the one before it."""
    month, turns = _month_of(day), 0
    for other in reversed(lines[max(line.number - NEIGHBOURS, 0) : line.number]):
        if other.block.tag != line.block.tag:
            continue
        iso = date_in(other.when.day)
        if earlier := int(iso[5:7] or 0) or _month_of(other.when.day_of_year):
            month, turns = earlier, turns + round((earlier - month) / 12)
        if iso:
            return str(int(iso[:4]) + turns)
    return ""


def with_year(day: str, year: object) -> str:
    return f"{day}{'/' if '/' in day else ' '}{year}" if year else day


def _month_of(day: str) -> int:
    return int(date_in(with_year(day, _LEAP_YEAR))[5:7] or 0) if day else 0
