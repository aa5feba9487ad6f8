"""Files, with the dates and titles that a reader would give them.

This is for lists that no markup divides into items: lines between `<br>`, files under
headings, and tables of meetings that were typed by hand.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import unquote, urlsplit

from accessio.services.harvester.scraping import cues
from accessio.services.harvester.scraping.lines import (
    LONGEST_DATED_LINE,
    NO_HEADING,
    YEAR,
    Line,
    When,
    lines_of,
    when_in,
    without_dates,
)
from accessio.services.harvester.scraping.outline import Element, words

LINES_OF_AN_ITEM = 12  # a block with more is a list, whose one date may be anything's
DATES_OF_A_SCHEDULE = 3  # so many together, with no file among them, head nothing
LOOK_BACK = 400  # lines; it keeps a very long page from taking quadratic time
READS_AS_TITLE = 0.3  # of `wording`: one long word

_DATE_LABEL = re.compile(r"\b(released|posted|published|filed|issued)( on)?:?(?= \S+ ?\d|$)", re.I)
_DATE_IN_NAME = re.compile(
    r"(?<!\d)(?:(?:19|20)\d\d([-_.]?)[01]\d\1[0-3]\d|\d\d?([-_.])\d\d?\2(?:20)?\d\d)(?!\d)"
)


@dataclass
class Publication:
    files: list[Element]  # the main one first
    title: str
    date: str
    dated_by: Line | None
    row: Element | None = field(repr=False)


def publications_of(body: Element, url: str) -> list[Publication]:
    page = _Page(body, url)
    found: list[Publication] = []
    previous: Line | None = None
    for line in page.lines:
        for link in line.files:
            date, dated_by = page.date_of(link, line)
            if not (cues.has_file_address(link) or cues.is_pdf(link) or dated_by or date[4:]):
                continue  # "Agendas and minutes" in a menu
            new = Publication([link], page.title_of(link, line, dated_by), date, dated_by, None)
            new.row = page.row_of(line)
            if found and _belongs_to(found[-1], new, line is previous):
                found[-1].files.append(link)
            else:
                found.append(new)
            previous = line
    for publication in found:
        publication.files.sort(key=lambda link: cues.is_supplement(link.text))
    return found


def _belongs_to(last: Publication, new: Publication, shares_line: bool) -> bool:
    (link,) = new.files
    if any(link.href == other.href for other in last.files):
        return True
    kinds = [cues.paper_of(file) for file in (link, *last.files)]
    has_day = len(cues.date_in(new.date)) > 7
    if kinds[0] and kinds[0] in kinds[1:] and not (shares_line or has_day):
        return False  # a second agenda is another meeting's
    if has_day and all(kinds) and kinds[0] not in kinds[1:] and last.row is new.row:
        return last.date == new.date and new.title in ("", last.title)
    if (last.date, last.dated_by) != (new.date, new.dated_by):
        return cues.is_supplement(link.text) and (shares_line or not (new.date or new.title))
    if cues.is_supplement(link.text) and new.title in ("", last.title):
        return True
    if last.row is not new.row:
        return False
    opens_meeting = words(last.files[0].text) & cues.MEETING_PAPERS
    if opens_meeting and cues.is_label(last.files[0].text) and not cues.is_label(link.text):
        return bool(new.dated_by)  # the papers for the items of an agenda
    is_untitled = cues.is_label(link.text) and new.title in ("", last.title)
    return is_untitled and bool(shares_line or new.date[4:] or new.title)


class _Page:
    def __init__(self, body: Element, url: str) -> None:
        self.url, self.lines = url, lines_of(body)
        self.within: dict[Element, list[Line]] = defaultdict(list)
        for line in self.lines:
            for holder in (line.block, *line.block.ancestors()):
                self.within[holder].append(line)
        self.tabs = _years_of_tabs(body)
        self.dated = cache(lambda e: [line for line in self.within[e] if line.when.has_day])
        self.filed = cache(lambda e: [line for line in self.within[e] if line.files])
        self.years = cache(lambda e: sum(bool(line.when.year) for line in self.within[e]))

    def row_of(self, line: Line) -> Element | None:
        """The table's row, unless that only lays out several dates."""
        row = next((a for a in line.block.ancestors() if a.tag == "tr"), None)
        cells = [len(self.dated(cell)) for cell in row.children] if row else []
        return row if cells and max(cells) < DATES_OF_A_SCHEDULE else None

    def date_of(self, link: Element, line: Line) -> tuple[str, Line | None]:
        own, beside = when_in(link.text), self._dating(line)
        before = self.lines[max(line.number - 1, 0)]
        if not (beside or line.text or own.year) and cues.paper_of(link) and before.when.has_day:
            beside = before  # the minutes, on the line below their agenda
        row = self.row_of(line)
        is_rows = beside and beside is not line and row and row.holds(beside.block)
        # A date in a title is often what it is about. In a label, it is the file's own.
        if own.has_day and (not beside or (cues.is_label(link.text) and not is_rows)):
            beside = None
        when = beside.when if beside else own
        if when.day:
            return when.day, beside
        name = unquote(link.href).rpartition("/")[2]
        year = when.year or self._year_of(line) or _only_year(link.text, name, self._path())
        if when.day_of_year:
            joint = "/" if "/" in when.day_of_year else " "
            return joint.join(filter(None, (when.day_of_year, year))), beside
        if (day := _day_in_name(name)) and cues.date_in(day).startswith(year):
            return day, None
        heading = self._above(line, lambda w: bool(w.month and w.year))
        for near in (own, line.when, *(other.when for other in self.within[row or line.block][:1])):
            if near.month and (near.year or year):
                return near.month if near.year else f"{near.month} {year}", None
        return heading.when.month if heading else year, None

    def title_of(self, link: Element, line: Line, dated_by: Line | None) -> str:
        if not cues.is_label(link.text) and cues.wording(link.text) > READS_AS_TITLE:
            return link.text
        near = [line]
        for holder in (line.block, *line.block.ancestors()):
            if len(self.within[holder]) > LINES_OF_AN_ITEM and holder is not self.row_of(line):
                break
            if len(self.dated(holder)) > 1 and holder.tag != "tr":
                break
            near += sorted(
                self.within[holder], key=lambda other: (other.rank, other.number > line.number)
            )
            if holder.tag == "tr" or any(map(_as_title, near)):
                break
        below = [o for o in self.lines[line.number + 1 :][:1] if not o.when.has_day]
        near += [other for other in below if other.lead and other.rank == NO_HEADING]
        if dated_by:
            between = self.lines[dated_by.number : line.number]
            near += [*(other for other in reversed(between) if other.rank < NO_HEADING), *between]
        return next(filter(None, (_as_title(o) for o in near if o is line or not o.files)), "")

    def _path(self) -> str:
        parts = urlsplit(self.url)
        return f"{parts.path}?{parts.query}"

    def _dating(self, line: Line) -> Line | None:
        """The line whose day is this one's."""
        row = self.row_of(line)
        if line.when.has_day:
            # Notes in a row often mention other days.
            return self.dated(row)[0] if row and len(line.text) > LONGEST_DATED_LINE else line
        for holder in (line.block, *line.block.ancestors()):
            if not (dated := self.dated(holder)):
                continue
            is_small = len(dated) == 1 and len(self.within[holder]) <= LINES_OF_AN_ITEM
            if holder is row or (is_small and not self._is_anothers(dated[0], line)):
                return dated[0]
            filed = [other for other in self.filed(holder) if _has_own_file(other)] or [line]
            dates_follow = filed[0].number < dated[0].number and filed[-1].number < dated[-1].number
            if dates_follow and len(dated) > 1 and not any(map(_has_own_file, dated)):
                below = self.lines[line.number + 1 : line.number + 4]
                return next((other for other in below if other in dated), None)
            break
        return self._above(line, lambda when: when.has_day)

    def _is_anothers(self, dated: Line, line: Line) -> bool:
        branch = _branch(dated, line)
        return any(map(_has_own_file, self.filed(branch) if branch else [dated]))

    def _year_of(self, line: Line) -> str:
        heading = self._above(line, lambda when: bool(when.year) and not when.has_day)
        for holder in (line.block, *line.block.ancestors()):
            if heading and holder.holds(heading.block):
                break
            names = [holder.attributes.get(name, "") for name in ("id", "aria-labelledby")]
            if year := next(filter(None, map(self.tabs.get, names)), ""):
                return year
        return heading.when.year if heading else ""

    def _above(self, line: Line, is_wanted: Callable[[When], bool]) -> Line | None:
        """The nearest line before this one that says what is wanted, and still applies here."""
        rank, closed_at = NO_HEADING + 1, NO_HEADING + 1
        is_day = is_wanted(When(day="day"))
        for other in reversed(self.lines[max(0, line.number - LOOK_BACK) : line.number]):
            if other.files:
                closed_at = rank
            if is_wanted(other.when):
                if other.rank < closed_at and self._heads(other, line, is_day):
                    return other
                if is_day:
                    return None
            elif other.rank < NO_HEADING or (is_day and other.when.year and len(other.text) < 30):
                rank = min(rank, other.rank)
                if not is_day and YEAR.search(other.text):
                    return None  # "2018–19" is neither year
        return None

    def _heads(self, above: Line, line: Line, is_day: bool) -> bool:
        """Not if it is another item's own, or one of a row of tabs or a schedule."""
        if above.block.is_furniture and not line.block.is_furniture:
            return False
        if (branch := _branch(above, line)) is None:
            return is_day or not above.files
        if self.filed(branch):
            # A heading often ends the paragraph before its list.
            return above.number > self.filed(branch)[-1].number and branch.tag == "p"
        return len(self.dated(branch)) < DATES_OF_A_SCHEDULE if is_day else self.years(branch) < 2


def _branch(line: Line, other: Line) -> Element | None:
    """The largest element that holds the one line without the other."""
    holders = (line.block, *line.block.ancestors())
    return next((e for e in reversed(holders) if not e.holds(other.block)), None)


def _has_own_file(line: Line) -> bool:
    return not all(cues.is_supplement(link.text) for link in line.files)


def _as_title(line: Line) -> str:
    if len(line.text) > LONGEST_DATED_LINE and any(map(cues.paper_of, line.files)):
        return line.lead  # a notice in prose
    text = line.lead or without_dates(_DATE_LABEL.sub("", line.text))
    is_title = cues.wording(text) > READS_AS_TITLE and not cues.is_street_address(text)
    return text if is_title else ""


def _only_year(*texts: str) -> str:
    years = (set(YEAR.findall(text)) for text in texts)
    return next((found.pop() for found in years if len(found) == 1), "")


def _day_in_name(name: str) -> str:
    figures = _DATE_IN_NAME.search(name)
    if figures and len(cues.date_in(day := re.sub("[_.]", "-", figures[0]))) > 7:
        return day
    spelt = re.sub(r"[-_+]|\.\w+$", " ", name)
    return when_in(spelt).day if re.search(r"[A-Za-z]{3} \d\d? \d{4}", spelt) else ""


def _years_of_tabs(body: Element) -> dict[str, str]:
    """By the id of a tab or of its panel, the year that the tab is called."""
    years: dict[str, str] = {}
    waiting: Sequence[Element] = [body]
    while waiting:
        for tab in waiting:
            if tab.tag in ("a", "button") and (year := when_in(tab.text).year):
                for name in ("href", "aria-controls", "data-target", "data-bs-target", "id"):
                    if target := tab.attributes.get(name, "").rpartition("#")[2]:
                        years[target] = year
        waiting = [child for element in waiting for child in element.children]
    return years
