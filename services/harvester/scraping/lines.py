"""A page as the lines that a reader sees, each with its files and what it says of a date."""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from accessio.services.harvester.scraping.cues import (
    DATE_OF_ISSUE,
    LONGEST_TITLE,
    date_in,
    is_case_name,
    is_file,
    is_label,
    is_number,
    names_a_meeting,
    paper_of,
    wording,
)
from accessio.services.harvester.scraping.outline import INLINE, Element
from accessio.shared.text.dates import parse_date
from accessio.shared.text.js_regex import first_match
from accessio.shared.text.months import MONTHS

LONGEST_DATED_LINE = 80  # in running text, only a date at the very start dates anything
LONGEST_HEADING = 70
LONGEST_LABEL = 30
LONGEST_NOTICE = 400
WORDS_OF_A_HEADING = 7
NO_HEADING = 7  # the rank of plain text, below h6

_STRUCK = ("s", "del", "strike")
_GAP = "\x1f"  # white space that only a style may put there
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_MONTH = rf"(?<![^\W\d])(?:{'|'.join(sorted(map(re.escape, MONTHS), key=len, reverse=True))})\b\.?"
_DAY = r"(?<!\d)(?<!\d:)\d\d?(?:st|nd|rd|th)?(?!:?\d)"
_NUMERIC = r"(?<![\d-])(?:\d\d?([/.-])\d\d?\1(?:\d{4}|\d\d)|\d{4}-\d\d-\d\d)(?!\d)"
# Those that name every month are slow to compile, which `re` does when they are first used.
_MONTH_AND_DAY = rf"(?i:{_MONTH} ?{_DAY}|{_DAY}\.? {_MONTH})"
_ANY_DAY = rf"{_MONTH_AND_DAY},? \d{{4}}|{_NUMERIC}"
_YEAR_OF_MEETINGS = re.compile(
    r"\b(?:meetings?|schedule|dates) (?:[a-z]+ ){0,4}(?:for|in|of) "
    r"(?:the (?:calendar )?year )?(20\d\d)\b"
    r"|(?<![\d/,–-] )(?<![\d/–-])(20\d\d) (?:\w+ ){0,2}(?:meetings|schedule|dates|calendar)\b",
    re.IGNORECASE,
)
_DAY_IN_FIGURES = re.compile(r"(?<![\w/])(?<![Nn]o\. )[0-3]?\d/[0-3]?\d(?![\d/])")
_ANNOUNCED = re.compile(r"\b(?:will (?:meet|hold|convene)|(?:be|was) held|is scheduled|met on)\b")
_LEAF = rf"{_MONTH_AND_DAY}(?:,? \d{{4}})?"
_DATE_OR_TIME = (
    rf"(?i){_NUMERIC}|{_MONTH_AND_DAY}(?:,? ?\d{{4}})?|{_MONTH},? \d{{4}}"
    r"|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b"
    r"|(?:\bat |@ ?)?\b\d\d?(?::\d\d(?: ?[ap]\.?m\b\.?)?| ?[ap]\.?m\b\.?)"
)
_OTHER_DATE = re.compile(
    r"^\D*\b(updated|modified|reviewed|argued|oral argument|deadline|due|effective|as of"
    r"|copyright)\b|©"
    r"|\b(established|founded|since) (in )?\d{4}"
    r"|^\W*\((approved|adopted|posted|uploaded|revised)\b",
    re.IGNORECASE,
)
_OF_ISSUE = re.compile(r"(?i)\b(?:filed|decided|issued|released|(?:opinion|decision) date)\W*$")
_PLACE = re.compile(
    r"\b(?:room|rm|suite|ste|box|ext)\.? ?#?\d{4}|#\d{4}|\d{3}[-. ]\d{4}(?<=\d{3}.\d{3}.\d{4})"
    r"|\b\d{4} (?:[nsew]\.? \w|(?:[\w.]+ ){1,3}(?:street|st|road|rd|ave|avenue|drive|blvd|lane)\b)",
    re.IGNORECASE,
)
_SPAN_OF_YEARS = re.compile(r"\d{4} ?[-–/] ?\d\d|\bFY|\bfiscal\b", re.IGNORECASE)


class When(NamedTuple):
    """As much of a date as some words give."""

    day: str = ""  # a whole date; figures stay as written, for their column to settle the order
    day_of_year: str = ""  # "Jan. 16"
    month: str = ""  # "January 2018", or only "January"
    year: str = ""

    @property
    def has_day(self) -> bool:
        return bool(self.day or self.day_of_year)


@lru_cache(maxsize=20_000)
def when_in(text: str) -> When:
    if len(YEAR.findall(text[:LONGEST_NOTICE])) > 1:
        text = first_match(DATE_OF_ISSUE, text[:LONGEST_NOTICE]) or text
    text = text if len(text) <= LONGEST_DATED_LINE else text[:32]
    if _OTHER_DATE.search(text):
        return When()
    date = parse_date(text) if date_in(text) else None
    # A month's name that differs between languages is left for the source's language to settle.
    shown = "" if date is None else text.strip() if date.doubtful else date.display
    if date and date.day:
        figures = re.search(_NUMERIC, text)
        return When(day=figures[0] if figures and date_in(figures[0]) == date.iso else shown)
    if is_number(text) and re.search(r"\d-[A-Z]+-?\d", text):
        return When()  # a docket's number begins with the year of filing
    years = set(YEAR.findall(_PLACE.sub("", text)))
    year = years.pop() if len(years) == 1 and not _SPAN_OF_YEARS.search(text) else ""
    if day := re.search(_MONTH_AND_DAY, text):
        return When(day_of_year=day[0], year=year)
    if (day := _DAY_IN_FIGURES.search(text)) and is_label(text[: day.start()]):
        return When(day_of_year=day[0])
    if len(text) > LONGEST_HEADING:
        return When()
    if date and date.month:
        return When(month=shown, year=year)
    month = re.match(_MONTH, text, re.IGNORECASE)
    return When(month=month[0] if month and not year else "", year=year)


def days_in(text: str) -> list[str]:
    return [found[0] for found in re.finditer(_ANY_DAY, text[:LONGEST_NOTICE])]


def without_dates(text: str) -> str:
    rest = re.sub(r"(?: ,)+", ",", " ".join(re.sub(_DATE_OR_TIME, " ", text).split())).replace(
        ",,", ","
    )
    return re.sub(r"[(\[][\W_]*[)\]]|^[\s,;:|/·•–—.-]+|[\s,;:|/·•–—(\[-]+$", "", rest).strip()


@dataclass(eq=False)
class Line:
    block: Element  # the innermost that holds all of it
    number: int = 0
    pieces: list[str] = field(default_factory=list)
    files: list[Element] = field(default_factory=list)
    links: list[Element] = field(default_factory=list)  # to anything else

    @cached_property
    def text(self) -> str:
        """Without the words of its files' links."""
        written = "".join(self.pieces)
        spaced, run_on = (" ".join(text.split()) for text in (written, written.replace(_GAP, "")))
        # An editor leaves a date in several spans, cut anywhere.
        is_cut = run_on != spaced and when_in(run_on).day and not when_in(spaced).day
        return run_on if is_cut else spaced

    @cached_property
    def label(self) -> str:
        """What stands before its date: on the line, or in the first of a row's two cells."""
        row = self.block.parent
        if self.block.tag == "td" and row and row.children[1:] == [self.block]:
            key = row.children[0].text
            if len(key) < LONGEST_LABEL and not re.search(r"\d", key):
                return key
        return re.split(rf"(?i)\d|{_MONTH}", self.text[:LONGEST_LABEL])[0]

    @cached_property
    def is_day_of_issue(self) -> bool:
        return bool(self.when.day and _OF_ISSUE.search(self.label))

    @cached_property
    def when(self) -> When:
        if self.block.tag == "td" and not self.files and _OTHER_DATE.search(self.label):
            return When()
        if not self.files and self.text[:1].islower() and wording(without_dates(self.text)) == 1:
            return When()  # the middle of a sentence
        # A citation ends with its date, and then its file.
        ending = self.text[-24:] if self.files and len(self.text) > LONGEST_DATED_LINE else ""
        # A notice or a case's line names its one day anywhere.
        is_notice = ending and (
            any(map(paper_of, self.files)) or is_case_name(self.text) or names_a_meeting(self.text)
        )
        is_searched = len(self.text) < LONGEST_NOTICE and (
            is_notice or _ANNOUNCED.search(self.text)
        )
        day = re.search(_ANY_DAY, self.text) if is_searched else None
        when = max(
            map(when_in, [self.text, ending, day[0] if day else ""]), key=lambda w: w.has_day
        )
        is_prose = self.rank == NO_HEADING and len(self.text.split()) > WORDS_OF_A_HEADING
        if (
            is_prose
            and when == When(year=when.year)
            and not (self.files or names_a_meeting(self.text))
        ):
            when = When()  # it mentions a year, and heads nothing
        if when.day_of_year and self.is_of_abstract and not when.year:
            when = When()  # "1. May a county…"
        if not any(when) and not self.files and (year := _YEAR_OF_MEETINGS.search(self.text)):
            return When(year=year[1] or year[2])
        return when

    @cached_property
    def lead(self) -> str:
        """The words in bold that open a long line, which are its title."""
        first = next(iter(self.block.children), None)
        if first is None or first.tag not in ("b", "strong") or len(self.text) <= LONGEST_HEADING:
            return ""
        return without_dates(first.text) if self.text.startswith(first.text) else ""

    @property
    def is_of_abstract(self) -> bool:
        return self.block.tag == "td" and len(self.block.text) > LONGEST_TITLE and not self.files

    @cached_property
    def rank(self) -> int:
        tag = "h6" if self.block.tag == "summary" else self.block.tag
        return int(tag[1]) if re.fullmatch("h[1-6]", tag) else NO_HEADING


def lines_of(body: Element) -> list[Line]:
    lines = [Line(body)]

    def write(text: str, block: Element) -> None:
        line = lines[-1]
        # "Jan. 5 Agenda | Feb. 2 Agenda" is two lines, set as one.
        if line.files and when_in(text.strip()).has_day and when_in("".join(line.pieces)).has_day:
            lines.append(Line(block))
        lines[-1].pieces.append(text)

    def read(element: Element, block: Element, keeps_breaks: bool) -> None:
        for part in element.content:
            if isinstance(part, str):
                first, *others = part.split("\n") if keeps_breaks else [part]
                write(first, block)
                lines.extend(Line(block, pieces=[other]) for other in others)
            elif is_file(part):
                lines[-1].files.append(part)
                lines[-1].pieces.append(" ")
                if any(child.tag == "br" for child in part.children):
                    lines.append(Line(block))
            elif is_superseded(part):
                continue
            elif day := _day_for_machines(part):
                write(f" {day} ", block)
            elif part.tag in INLINE or part.tag in ("time", "img"):
                # Styles set such elements apart, where the markup runs them together.
                is_apart = len(part.text) > 3 or "class" in part.attributes
                gap = _GAP if part.tag in ("span", "time", "a") and is_apart else ""
                lines[-1].links += [part] if part.href else []
                lines[-1].pieces.append(gap)
                read(part, block, keeps_breaks)
                lines[-1].pieces.append(gap)
            else:
                lines.append(Line(part))
                read(part, part, keeps_breaks or part.tag == "pre")
                lines.append(Line(block))

    read(body, body, False)
    kept = _with_leaves_joined([line for line in lines if line.files or line.text])
    for number, line in enumerate(kept):
        line.number = number
    return kept


def is_superseded(element: Element) -> bool:
    """A day that is struck out, beside the one that took its place."""
    style = element.attributes.get("style", "")
    if not element.parent or not (element.tag in _STRUCK or "line-through" in style):
        return False
    rest = element.parent.text.replace(element.text, "", 1)
    has_files = any(map(is_file, element.children))
    return when_in(element.text).has_day and when_in(rest).has_day and not has_files


def _day_for_machines(element: Element) -> str:
    """Calendars show "Mar 7", and keep the year in an attribute."""
    day = date_in(element.attributes.get("datetime", "")[:10]) if element.tag == "time" else ""
    shown = when_in(element.text).day_of_year if day else ""
    return day if shown and date_in(f"{shown} {day[:4]}") == day else ""


def _with_leaves_joined(lines: list[Line]) -> list[Line]:
    """A date drawn as a calendar's leaf has its month, day and year on lines of their own."""
    joined, at = [], 0
    while at < len(lines):
        line, length = lines[at], 1
        for count in (3, 2) if len(line.text) < 10 and not line.files else ():
            run = lines[at : at + count]
            text = " ".join(part.text for part in run)
            if (
                len(run) == count
                and not any(part.files for part in run)
                and re.fullmatch(_LEAF, text)
                and not _ends_with_a_heading(run)
            ):
                line, length = Line(line.block, pieces=[text]), count
                break
        joined.append(line)
        at += length
    return joined


def _ends_with_a_heading(run: list[Line]) -> bool:
    """One year's last day is often followed by the next year's heading."""
    first, last = run[0], run[-1]
    holder = next(e for e in (first.block, *first.block.ancestors()) if e.holds(last.block))
    is_leaf = holder.tag == "tr" or holder.text.startswith(first.text)
    return len(run) == 2 and bool(YEAR.fullmatch(last.text)) and not is_leaf
