"""How well a column of a list serves as its document, title, date or authors. 0 is not at all."""

import re
from collections.abc import Iterable, Sequence
from itertools import starmap
from statistics import fmean

from accessio.services.harvester.scraping.cues import (
    LONGEST_TITLE,
    MEETING_PAPERS,
    POSTING,
    RULINGS,
    date_in,
    is_case_name,
    is_label,
    is_number,
    is_pdf,
    is_ruling,
    is_street_address,
    is_supplement,
    names_a_meeting,
    paper_of,
    standing_of_date,
    wording,
)
from accessio.services.harvester.scraping.lines import without_dates
from accessio.services.harvester.scraping.outline import Element, words
from accessio.services.harvester.suggest.paths import Column
from accessio.services.harvester.suggest.shared_cells import has_byline, has_other_label
from accessio.services.harvester.suggest.weights import Authors, Date, Link, Title

_NOT_A_DOCUMENT = re.compile(
    r"\.(mp[34]|wma|zip|xlsx?|csv|jpe?g|png|ics|bib|ris|rss)\b"
    r"|/(tags?|categor(y|ies)|authors?|people|profiles?|topics?|share|sharer|intent)[/?.]",
    re.IGNORECASE,
)
_TITLE_HINTS = words("title headline heading subject caption name titre titel")
_SUMMARY_HINTS = words("summary abstract description teaser excerpt body synopsis")
_AUTHOR_HINTS = words("author authors auth byline creator creators speaker auteur autor")
_ASIDE_HINTS = words("category subcategory tag tags topic topics type label badge")
_PLACE_HINTS = words("location venue address")
_DATE_HINTS = words("date time datetime datum fecha")
_ISSUE_HINTS = words("published issued released release posted filed decided pronounced announced")
_LISTED_HINTS = {f"{kind}s" for kind in RULINGS} | {"heading"}
_PARTY_HEADINGS = words("style parties appellant petitioner plaintiff applicant claimant")
_OTHER_PARTY_HEADINGS = words("appellee respondent defendant")
_LAWYER_HEADINGS = words("attorney attorneys counsel for")
_OTHER_DATE_HINTS = words(
    "updated modified revised argued argument submitted heard deadline due effective"
)
_NAME = r"[A-ZÀ-Þ][\w.'’-]*(?: (?:[a-z]{2,3} )*[A-ZÀ-Þ][\w.'’-]*){1,3}"
_NAMES = re.compile(rf"(?:[Bb]y:? )?{_NAME}(?:(?:,? (?:and|&) |[,;] ){_NAME})*")


def is_list_of_names(text: str) -> bool:
    return len(text) < 600 and bool(_NAMES.fullmatch(text))


def is_dated_heading(element: Element) -> bool:
    """Whether it says little but a date. A year alone counts only in a real heading."""
    stands_out = element.tag in ("caption", "th") or _opens_in_bold(element)
    longest, least = (90, 4) if _is_heading(element) or stands_out else (45, 7)
    if element.tag == "p" and words(element.text[:LONGEST_TITLE]) & _ISSUE_HINTS:
        longest, least = LONGEST_TITLE, 10  # "These opinions were released on …"
    if len(element.text) > longest or element.is_furniture or len(date_in(element.text)) < least:
        return False
    return not (words(element.text) & _OTHER_DATE_HINTS or element.text.lower().startswith("as of"))


def dates_the_page(element: Element) -> bool:
    """Many pages show today's date at the top, and that is no date of issue."""
    said = _hints(element) | words(element.text)
    return _is_heading(element) or bool(said & (_ISSUE_HINTS | _LISTED_HINTS))


def as_day(column: Column) -> float:
    """For a month, or a month and a day, whose year stands above it."""
    texts = (cell.text for cell in column.cells if cell and len(cell.text) < 25)
    return sum(
        len(date_in(f"{text} 2000")) - 4
        for text in texts
        if re.match(r"\d*\W*[^\W\d]", text) and not wording(text)
    ) / len(column.cells)


def as_document(column: Column, dates: Sequence[Element | None]) -> float:
    def merit(link: Element, date: Element | None) -> float:
        is_named = is_ruling(link) or paper_of(link)
        kind = Link.PDF if is_pdf(link) else Link.NAMED_FILE if is_named else 0
        return (
            (1 + kind + Link.WORDED * wording(link.text) + Link.IN_HEADING * _is_heading(link))
            * (Link.NO_DOCUMENT if _NOT_A_DOCUMENT.search(link.href) else 1)
            * (Link.ASIDE if _hints(link) & (_AUTHOR_HINTS | _ASIDE_HINTS) else 1)
            * (Link.SUPPLEMENT if is_supplement(link.text) else Link.RULING ** is_ruling(link))
            * (Link.BESIDE_DATE if date and date.holds(link) else 1)
        )

    links = {c: date for c, date in zip(column.cells, dates, strict=True) if c and c.href}
    if not links:
        return 0
    if fmean(map(is_pdf, links)) > 1 / 2:
        links = {c: d for c, d in links.items() if is_pdf(c) or wording(c.text) > Link.STANDS_IN}
    distinct = len({link.href.partition("#")[0] for link in links})
    return fmean(starmap(merit, links.items())) * distinct / len(column.cells)


def as_title(
    column: Column, links: Sequence[Element | None], dates: Sequence[Element | None]
) -> float:
    def merit(cell: Element, link: Element | None, date: Element | None) -> float:
        hints, text = _hints(cell), cell.text
        is_link = link is not None and link.text == text
        score = max(wording(text), min(1, LONGEST_TITLE / max(len(text), 1)) * is_case_name(text))
        score *= 1 + Title.LINKED * is_link + Title.IN_HEADING * _is_heading(cell)
        if any(c.href and c.text != text and wording(c.text) > Title.WHOLE for c in cell.children):
            score *= Title.WRAPS_A_TITLE
        score *= Title.CASE_NAME if are_cases and is_case_name(text) else 1
        score *= Title.PARTY if _is_party(cell, _PARTY_HEADINGS) and not are_cases else 1
        score *= Title.LABELLED if are_labelled else 1
        score *= Title.ONLY_DATES if _says_only_when(text) else 1
        score *= Title.PROSE if not is_link and _is_prose(text) else 1
        score *= Title.NUMBER if is_number(text) else 1
        score *= Title.ONLY_LABELS if _says_only_which_file(cell) else 1
        score *= Title.PLACE if is_street_address(text) or hints & _PLACE_HINTS else 1
        score *= Title.CALLED_SO if hints & _TITLE_HINTS else 1
        if not is_link and hints & (_SUMMARY_HINTS | _AUTHOR_HINTS | _ASIDE_HINTS):
            score *= Title.CALLED_OTHERWISE
        for part in (link, date):
            if part and part.text != text and cell.holds(part):
                score *= Title.WRAPS_A_PART
        return score * (Title.SEVERAL_LINES if sum(map(_is_line, cell.children)) > 1 else 1)

    said = [cell.text for cell in column.cells if cell]
    are_cases = sum(map(is_case_name, said)) > len(said) / 3
    labels = {text.partition(":")[0] if has_other_label(text) else "" for text in said}
    are_labelled = len(said) > 1 and len(labels) == 1 and all(labels) and not are_cases
    are_labelled &= not any(cell in links or _is_heading(cell) for cell in column.cells if cell)
    rows = zip(column.cells, links, dates, strict=True)
    total = sum(merit(cell, link, date) for cell, link, date in rows if cell)
    # A block that differs from row to row only by the date inside it is no more varied a title.
    texts = [
        cell.text.replace(date.text, "") if date and date.text != cell.text else cell.text
        for cell, date in zip(column.cells, dates, strict=True)
        if cell
    ]
    return total / len(column.cells) * _between(Title.SAME_IN_ALL, _variety(texts))


def as_date(column: Column, attribute: str | None = None) -> float:
    def merit(cell: Element) -> float:
        text = cell.attributes.get(attribute, "") if attribute else cell.text
        precision = _precision(text)
        if not precision or (not attribute and date_in(_as_selected(cell)) != date_in(text)):
            return 0
        hints = _hints(cell) | words(text[:40])
        score = precision * _between(Date.AMONG_WORDS, min(1, Date.SHORT / len(text)))
        score *= 1 + Date.MARKED * ((cell.tag == "time") + bool(hints & _DATE_HINTS))
        score *= Date.SORT_KEY if text.isdecimal() and len(text) > len("20250131") else 1
        label = _label(cell)
        if (standing := standing_of_date(label)) < 0:
            return score * Date.OF_SOMETHING_ELSE
        if standing or (hints & {"decided", "decision"} and "lower" not in hints):
            return score * Date.OF_DECISION
        if "hearing" in words(label):
            return score * Date.OF_HEARING
        if hints & _ISSUE_HINTS:
            return score * Date.OF_ISSUE
        return score * (Date.OF_SOMETHING_ELSE if hints & _OTHER_DATE_HINTS else 1)

    return sum(merit(cell) for cell in column.cells if cell) / len(column.cells)


def other_party(title: Element) -> Element | None:
    """The next cell, where a table gives each side of a case a column."""
    after = title.following
    is_pair = (
        after and _is_party(title, _PARTY_HEADINGS) and _is_party(after, _OTHER_PARTY_HEADINGS)
    )
    return after if is_pair and not is_case_name(title.text) else None


def _is_party(cell: Element, headings: frozenset[str]) -> bool:
    said = words(_column_heading(cell))
    return bool(said & headings) and not said & _LAWYER_HEADINGS


def _column_heading(cell: Element) -> str:
    return next(filter(None, (wrapper.column_heading for wrapper in _wrappers(cell))), "")


def _label(cell: Element) -> str:
    """The words before its colon, or else at the top of its column."""
    own = re.match(r"([^\d:]{3,30}):", _wrappers(cell)[-1].text)
    return own[1] if own else _column_heading(cell)


def are_records(titles: Sequence[Element | None], links: Sequence[Element | None]) -> bool:
    """Whether most are decisions, or a meeting's papers."""
    marks = [
        bool(paper_of(link) or is_ruling(link))
        or bool(title and (is_case_name(title.text) or other_party(title)))
        for title, link in zip(titles, links, strict=True)
        if link
    ]
    return sum(marks) > len(marks) / 2


def are_categories(cells: Sequence[Element | None]) -> bool:
    """A few words that come again and again name no single item."""
    texts = [cell.text for cell in cells if cell]
    return len(set(texts)) <= len(texts) / 2 and not any(map(is_case_name, texts))


def are_abstracts(cells: Sequence[Element | None]) -> bool:
    texts = [cell.text for cell in cells if cell]
    long = [text for text in texts if len(text) > LONGEST_TITLE and not is_case_name(text)]
    return len(long) > len(texts) / 2


def is_day_of_posting(dates: Sequence[Element | None], links: Sequence[Element | None]) -> bool:
    """Beside links that name their meeting's own day, which is the one that their readers seek."""
    return all(
        link
        and date
        and not date.holds(link)
        and (names_a_meeting(link.text) or words(link.text) & MEETING_PAPERS)
        and len(date_in(link.text)) > len("2025-01")
        and (_is_heading(link) or (_hints(date) | words(_wrappers(date)[-1].text)) & POSTING)
        and standing_of_date(_label(date)) <= 0
        for date, link in zip(dates, links, strict=True)
        if link
    )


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
    look_so = (
        names >= Authors.LIKE_NAMES
        and fmean(bool(re.search(", | and ", cell.text)) for cell in cells) >= Authors.SEVERAL
        and _variety(cell.text for cell in cells) >= Authors.VARIED
    )
    are_dates = fmean(len(date_in(cell.text)) > 4 for cell in cells) > 1 / 2
    if are_dates or not (said >= Authors.CALLED_SO or look_so):
        return 0
    length = fmean(min(len(cell.text) / Authors.FULL, 1) for cell in cells)
    merit = Authors.BASE + said + names + Authors.FULLER * length * names
    return merit * len(cells) / len(column.cells)


def as_byline(column: Column) -> float:
    """For names that share their element with a date or the like. The tightest is best."""
    cells = [cell for cell in column.cells if cell and len(cell.text) < 300]
    is_byline = len(cells) > len(column.cells) / 2 and has_byline(cells)
    return 1 / fmean(len(cell.text) for cell in cells) if is_byline else 0


def _as_selected(cell: Element) -> str:
    return " ".join(cell.run_on_text.split())


def _precision(text: str) -> float:
    match len(date_in(text)):
        case 0:
            return 0
        case 4 if re.search(r"\(([^\W\d]+ )?\d{4}\)", text):
            return Date.YEAR_IN_BRACKETS
        case 4:
            return Date.YEAR_ALONE if len(text) < 8 else Date.YEAR_AMONG_WORDS
        case 7:
            is_plain = len(text) < Date.SHORT or date_in(text[:20])
            return Date.MONTH if is_plain else Date.MONTH_AMONG_WORDS
    return 1


def _between(least: float, share: float) -> float:
    return least + (1 - least) * share


def _says_only_which_file(cell: Element) -> bool:
    links = [e for e in (cell, *cell.children) if e.href]
    is_all_links = "".join(link.text for link in links).replace(" ", "") == cell.text.replace(
        " ", ""
    )
    return is_all_links and is_label(cell.text) and not date_in(cell.text)


def _is_prose(text: str) -> bool:
    is_in_sentences = text.endswith(".") and re.search(r"\b[a-z]{4,}\. [A-Z]", text)
    return bool(is_in_sentences) and not is_case_name(text)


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
