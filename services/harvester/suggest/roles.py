"""How well a column of a list serves as its document, title, date or authors. 0 is not at all."""

import re
from collections.abc import Iterable, Sequence
from statistics import fmean

from accessio.services.harvester.scraping.cues import (
    date_in,
    is_pdf,
    is_street_address,
    is_supplement,
    wording,
)
from accessio.services.harvester.scraping.lines import without_dates
from accessio.services.harvester.scraping.outline import Element, words
from accessio.services.harvester.suggest.paths import Column
from accessio.services.harvester.suggest.shared_cells import has_byline

ONLY_DATES = 0.1  # "May 5, 2025, posted May 1" names nothing
PLACE = 0.05  # where a meeting is held is not what it is called
SUPPLEMENT = 0.4  # an appendix is the document only where the item has no other

_NOT_A_DOCUMENT = re.compile(
    r"\.(mp[34]|wma|zip|xlsx?|csv|jpe?g|png|ics|bib|ris|rss)\b"
    r"|/(tags?|categor(y|ies)|authors?|people|profiles?|topics?|share|sharer|intent)[/?.]",
    re.IGNORECASE,
)
_TITLE_HINTS = words("title headline heading subject caption name titre titel")
_SUMMARY_HINTS = words("summary abstract description teaser excerpt body synopsis")
_AUTHOR_HINTS = words("author authors auth byline creator creators speaker auteur autor")
_ASIDE_HINTS = words("category subcategory tag tags topic topics type label badge")
_DATE_HINTS = words("date time datetime datum fecha")
_ISSUE_HINTS = words("published issued released release posted filed decided")
_OTHER_DATE_HINTS = words("updated modified revised argued deadline due effective")
_NAME = r"[A-ZÀ-Þ][\w.'’-]*(?: (?:[a-z]{2,3} )*[A-ZÀ-Þ][\w.'’-]*){1,3}"
_NAMES = re.compile(rf"(?:[Bb]y:? )?{_NAME}(?:(?:,? (?:and|&) |[,;] ){_NAME})*")


def is_list_of_names(text: str) -> bool:
    return len(text) < 600 and bool(_NAMES.fullmatch(text))


def is_dated_heading(element: Element) -> bool:
    """Whether it says little but a date. A year alone counts only in a real heading."""
    stands_out = element.tag in ("caption", "th") or _opens_in_bold(element)
    longest, least = (90, 4) if _is_heading(element) or stands_out else (45, 7)
    if len(element.text) > longest or element.is_furniture or len(date_in(element.text)) < least:
        return False
    return not (words(element.text) & _OTHER_DATE_HINTS or element.text.lower().startswith("as of"))


def dates_the_page(element: Element) -> bool:
    """Many pages show today's date at the top, and that is no date of issue."""
    return _is_heading(element) or bool((_hints(element) | words(element.text)) & _ISSUE_HINTS)


def as_day(column: Column) -> float:
    """For a month, or a month and a day, whose year stands above it."""
    texts = (cell.text for cell in column.cells if cell and len(cell.text) < 25)
    return sum(
        len(date_in(f"{text} 2000")) - 4
        for text in texts
        if re.match(r"\d*\W*[^\W\d]", text) and not wording(text)
    ) / len(column.cells)


def as_document(column: Column, dates: Sequence[Element | None]) -> float:
    links = {c: date for c, date in zip(column.cells, dates, strict=True) if c and c.href}
    if not links:
        return 0
    if fmean(map(is_pdf, links)) > 0.5:
        # Where an item lacks its file, another small link may stand in that place.
        links = {c: date for c, date in links.items() if is_pdf(c) or wording(c.text) > 0.6}
    merit = fmean(
        (1 + 1.2 * is_pdf(link) + 0.6 * wording(link.text) + 0.4 * _is_heading(link))
        * (0.2 if _NOT_A_DOCUMENT.search(link.href) else 1)
        * (0.4 if _hints(link) & (_AUTHOR_HINTS | _ASIDE_HINTS) else 1)
        * (SUPPLEMENT if is_supplement(link.text) else 1)
        # Of several files in one item, the date describes the one that it stands beside.
        * (1.2 if date and date.holds(link) else 1)
        for link, date in links.items()
    )
    return merit * len({link.href.partition("#")[0] for link in links}) / len(column.cells)


def as_title(
    column: Column, links: Sequence[Element | None], dates: Sequence[Element | None]
) -> float:
    def merit(cell: Element, link: Element | None, date: Element | None) -> float:
        hints = _hints(cell)
        is_link = link is not None and link.text == cell.text
        score = wording(cell.text) * (1 + 0.5 * is_link + 0.7 * _is_heading(cell))
        if any(c.href and c.text != cell.text and wording(c.text) > 0.8 for c in cell.children):
            score *= 0.7
        score *= ONLY_DATES if _says_only_when(cell.text) else 1
        score *= PLACE if is_street_address(cell.text) else 1
        score *= 1.55 if hints & _TITLE_HINTS else 1
        if not is_link and hints & (_SUMMARY_HINTS | _AUTHOR_HINTS | _ASIDE_HINTS):
            score *= 0.5
        for part in (link, date):
            if part and part.text != cell.text and cell.holds(part):
                score *= 0.6
        return score * (0.5 if sum(map(_is_line, cell.children)) > 1 else 1)

    rows = zip(column.cells, links, dates, strict=True)
    total = sum(merit(cell, link, date) for cell, link, date in rows if cell)
    # A block that differs from row to row only by the date inside it is no more varied a title.
    texts = [
        cell.text.replace(date.text, "") if date and date.text != cell.text else cell.text
        for cell, date in zip(column.cells, dates, strict=True)
        if cell
    ]
    return total / len(column.cells) * (0.15 + 0.85 * _variety(texts))


def as_date(column: Column, attribute: str | None = None) -> float:
    def merit(cell: Element) -> float:
        text = cell.attributes.get(attribute, "") if attribute else cell.text
        # A year or a month among other words is often what the publication is about.
        year = 0.5 if re.search(r"\(([^\W\d]+ )?\d{4}\)", text) else 0.3 if len(text) < 8 else 0.1
        month = 0.7 if len(text) < 30 or date_in(text[:20]) else 0.4
        precision = {0: 0, 4: year, 7: month}.get(len(date_in(text)), 1)
        if not precision or (not attribute and date_in(cell.run_on_text.strip()) != date_in(text)):
            return 0
        hints = _hints(cell) | words(text[:40])
        score = precision * (0.45 + 0.55 * min(1, 30 / len(text)))
        score *= 1 + 0.15 * (cell.tag == "time") + 0.15 * bool(hints & _DATE_HINTS)
        return score * (1.2 if hints & _ISSUE_HINTS else 0.7 if hints & _OTHER_DATE_HINTS else 1)

    return sum(merit(cell) for cell in column.cells if cell) / len(column.cells)


def as_authors(column: Column, titles: Sequence[Element | None]) -> float:
    cells = [
        cell
        for cell, title in zip(column.cells, titles, strict=True)
        if cell and 3 < len(cell.text) < 600 and not (title and _overlap(cell, title))
    ]
    if not cells:
        return 0
    said = fmean(
        bool(_hints(cell) & _AUTHOR_HINTS) or cell.text[:3] in ("By ", "by ") for cell in cells
    )
    names = fmean(is_list_of_names(cell.text) for cell in cells)
    several = fmean(bool(re.search(", | and ", cell.text)) for cell in cells)
    if said < 0.6 and (names < 0.7 or several < 0.3 or _variety(cell.text for cell in cells) < 0.6):
        return 0
    if fmean(len(date_in(cell.text)) > 4 for cell in cells) > 0.5:
        return 0
    # Of two columns of names, the longer holds all the authors and the shorter only the first.
    length = fmean(min(len(cell.text), 120) for cell in cells) / 120
    return (0.5 + said + names + 2 * length * names) * len(cells) / len(column.cells)


def as_byline(column: Column) -> float:
    """For names that share their element with a date or the like. The tightest is best."""
    cells = [cell for cell in column.cells if cell and len(cell.text) < 300]
    is_byline = len(cells) > len(column.cells) / 2 and has_byline(cells)
    return 1 / fmean(len(cell.text) for cell in cells) if is_byline else 0


def _says_only_when(text: str) -> bool:
    return len(text) < 60 and bool(date_in(text)) and words(without_dates(text)) <= _ISSUE_HINTS


def _variety(column: Iterable[str]) -> float:
    texts = [text for text in column if text]
    return (len(set(texts)) - 1) / (len(texts) - 1) if len(texts) > 1 else 1


def _overlap(one: Element, other: Element) -> bool:
    return one.holds(other) or other.holds(one)


def _is_line(element: Element) -> bool:
    return element.tag in ("p", "div", "td", "li", "ul", "h2", "h3", "h4") and bool(element.text)


def _wrappers(element: Element) -> list[Element]:
    """The element, and those around it that add little to its text."""
    wrappers = [element]
    for ancestor in element.ancestors():
        if len(wrappers) > 3 or len(ancestor.text) > len(element.text) + 20:
            break
        wrappers.append(ancestor)
    return wrappers


def _is_heading(element: Element) -> bool:
    return any(re.fullmatch(r"h[1-6]", wrapper.tag) for wrapper in _wrappers(element))


def _opens_in_bold(element: Element) -> bool:
    is_bold = element.tag in ("b", "strong") and len(element.text) < 30
    return is_bold and element.parent is not None and element.parent.text.startswith(element.text)


def _hints(element: Element) -> frozenset[str]:
    return frozenset().union(
        *(wrapper.names | words(wrapper.column_heading) for wrapper in _wrappers(element))
    )
