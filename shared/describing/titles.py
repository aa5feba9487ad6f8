"""The title: a memo's subject, or the passage that is most set off as one."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from accessio.shared.describing.front_matter import (
    FrontMatter,
    Line,
    Page,
    joined,
    labelled,
    line_above,
    line_beneath,
    paragraph,
    same_size,
    step,
    text_size,
)
from accessio.shared.describing.people import BYLINE, SHORT_BYLINE, Vocabulary, people_in
from accessio.shared.describing.wording import (
    ANY_HEAD,
    LINKING,
    LONGEST_BODY,
    is_body,
    is_furniture,
    is_kind_of_work,
    is_label,
    is_legible,
    is_prose,
    is_series,
    letters_of,
    words_of,
)

WEIGHTS = {
    "twice_the_text": 3.0,  # size is the commonest sign; it counts by ratio, up to LARGEST_RATIO
    "bold": 0.9,
    "centred": 0.4,
    "capitals": 0.5,  # how a typescript sets off a title
    "unmarked": -1.4,  # set just as the running text is
    "small_print": -1.5,
    "opens_the_page": 0.7,
    "foot_of_page": -3.0,  # times the square of how far down it is
    "later_page": -1.6,  # for each page with text before it
    "in_properties": 2.5,  # the file's own Title says the same
    "one_word": -2.5,  # a logo or a masthead
    "two_words": -1.3,
    "meeting_paper": 4.0,  # "Agenda" or "Minutes" is a whole title
    "phrase": 0.6,  # four words or more
    "whole_cover": 5.5,  # a year and a label, such as "2020 Summary", and the cover says no more
    "body": -4.0,
    "names_a_body": -1.5,  # one of its lines may be a body's name
    "label": -4.5,
    "section": -1.5,  # heads running text, after a cover with larger type
    "people": -1.5,  # mild, since a short title can look like a name
    "prose": -4.0,
    "fragment": -2.0,  # starts in lower case, or as an item or a numbered section
    "journal": -3.5,
}

ENOUGH = 0.0  # with less, no title is proposed
LARGEST_RATIO = 3.0
_DOUBLE_SPACED = 2.7  # in heights of the type, as are the next two
_DISPLAY_SPACED = 2.1
_SUBTITLE_REACH = 2.6
_SMALLEST = 9.5  # points, for a subtitle
_SPARSE = 10  # lines on a cover that has room to spare
_SET_OFF = 1.12  # times the size of the running text, as is the next
_SMALL_PRINT = 0.75
_SUBJECT = re.compile(r"(?i)(?:subject|subj|re|title|objet|betreff|asunto|oggetto) ?:|SUBJECT$")
_FRAGMENT = re.compile(
    r"[a-z]+\b|[•●▪■–-]|(?:\d\.?){1,3}\.? [A-Z]|[IVX]+\. |(?i:fig\w*|table)\.? \d"
)
_JOURNAL = re.compile(r"(?i)(?:the )?(?:\w+ ){0,2}(?:journal|revista|revue|zeitschrift)\b")
_MEETING_PAPER = re.compile(r"(?i)agenda|minutes|procès-verbal|protokoll|niederschrift")
_PERIODICAL = re.compile(r"(?i)\b(?:budget|newsletter|update|\w+bericht)\b(?!:)")
_GOES_ON = re.compile(
    r"(?i)(?:for|of|and)\b(?! (?:immediate|official|release|public|more|the (?:year|period)))"
)
_CREDIT = re.compile(
    r"(?i)(?:by|a report|before the|on behalf of|in (?:\w+ )?\w+(?:ion|ship) with)(?: |$)"
)
_OCCASION = re.compile(r"(?i)\b(?:meeting|conference|workshop|symposium), .*\b(?:19|20)\d\d$")
_STAMP = re.compile(r"(?i)draft|confidential|embargoed|entwurf|borrador")
_SURELY_A_PERSON = re.compile(
    r", (?:Ph\.? ?D|M\.?D|P\.E|MPH)\b|^(?:Dr|Prof)\. |^\w+ [A-Z]\. \w+(?:,|$)"
)
_FILE_NAME = re.compile(r"(?i)\.[a-z]{3,4}$|^microsoft |_|untitled|template|powerpoint|^slide ")


class Title(NamedTuple):
    text: str
    page: int = 0
    lines: tuple[Line, ...] = ()  # none where it comes from the properties


def find_title(front: FrontMatter, vocabulary: Vocabulary) -> Title | None:
    pages = [(at, page) for at, page in enumerate(front.pages) if page.lines]
    if pages and (subject := _subject(*pages[0]) or _before_agency(*pages[0])):
        return subject
    stated, size = front.properties.get("Title", ""), text_size(front.pages)
    at, lines = _most_set_off(pages[:3], size, stated, vocabulary)
    if not lines:
        is_sound = len(stated.split()) > 2 and is_legible(stated) and not _FILE_NAME.search(stated)
        return Title(stated) if is_sound else None
    lines = _whole_phrase(lines, front.pages[at], size)
    text = _tidy(joined(lines))
    if len(text.split()) < 4 and _completes(stated, text, front.pages[at]):
        return Title(stated, at, tuple(lines))
    if subtitle := _subtitle(lines, front.pages[at], size, vocabulary):
        second = _tidy(joined(subtitle))
        runs_on = _runs_on(text, second) or text[-1] in "?!.–—-"
        text += f" {second}" if runs_on else f": {second}"
    return Title(text, at, (*lines, *subtitle))


def _most_set_off(
    pages: list[tuple[int, Page]], size: float, stated: str, known: Vocabulary
) -> tuple[int, list[Line]]:
    best, enough = (0, list[Line]()), ENOUGH
    on_cover = max((line.size for _, p in pages[:1] if p.is_cover for line in p.lines), default=0)
    for before, (at, page) in enumerate(pages):
        for lines in _passages(page, size):
            is_stated = _is_stated(joined(lines), stated)
            signs = _signs_of_setting(lines, page, size)
            signs["section"] = not page.is_cover and lines[0].size < on_cover
            score = _weighed(signs | {"in_properties": is_stated, "later_page": before})
            # Wording costs more to judge, and only counts against.
            if score > enough:
                score += _weighed(_signs_of_wording(lines, is_stated, known))
            if score > enough:
                best, enough = (at, lines), score
    return best


def _weighed(signs: dict[str, float]) -> float:
    return sum(WEIGHTS[name] * strength for name, strength in signs.items())


def _whole_phrase(lines: list[Line], page: Page, size: float) -> list[Line]:
    """A designer may set one phrase in several sizes: "HANDBOOK", "for", "LOCK KEEPERS"."""

    def is_part(line: Line) -> bool:
        is_large = line.size > max(size * _SET_OFF, lines[0].size / 2.5)
        return is_large and not (is_furniture(line.text) or BYLINE.match(line.text))

    while (above := line_above(lines[0], page, _SUBTITLE_REACH)) and is_part(above):
        if not _is_one_phrase(above.text, lines[0].text) or is_label(above.text):
            break
        lines = [above, *lines]
    while (below := line_beneath(lines[-1], page, _SUBTITLE_REACH)) and is_part(below):
        if not _is_one_phrase(lines[-1].text, below.text) or below.text.endswith((":", ".")):
            break
        more = _cut(paragraph(below, page, _DISPLAY_SPACED))
        if _CREDIT.match(below.text) or is_prose(joined(more)):
            break
        lines = [*lines, *more]
    return lines


def _is_one_phrase(before: str, after: str) -> bool:
    is_open = not LINKING.isdisjoint(words_of(before.split()[-1])[-1:]) and len(before) > 1
    return is_open or bool(_GOES_ON.match(after) or re.match(r"(?i)(?:in|on) ", after))


def _completes(stated: str, text: str, page: Page) -> bool:
    """Whether the Title property joins what the cover sets apart, as "Widget" and "User Guide"."""
    own, whole = set(words_of(text)), set(words_of(stated))
    printed = set(words_of(joined(page.lines)))
    return page.is_cover and own < whole <= printed and not _FILE_NAME.search(stated)


def _subject(at: int, page: Page) -> Title | None:
    for label, lines in labelled(_SUBJECT, page):
        if label.baseline < 0.65 and is_legible(text := joined(lines)) and len(text) < 300:
            return Title(_tidy(text), at, tuple(lines))
    return None


def _before_agency(at: int, page: Page) -> Title | None:
    """A gazette's notice has its title just above "AGENCY:"."""
    agency = next((line for line in page.lines if line.text.startswith("AGENCY:")), None)
    column = [line for line in page.lines if agency and abs(line.left - agency.left) < 0.02]
    lines: list[Line] = []
    for line in reversed(column[: column.index(agency)] if agency else []):
        if lines and (step(line, lines[0]) > 1.4 or not same_size(line, lines[0])):
            break
        lines.insert(0, line)
    is_in_columns = all(line.right - line.left < 0.35 for line in lines)
    return Title(_tidy(joined(lines)), at, tuple(lines)) if lines and is_in_columns else None


def _passages(page: Page, size: float) -> Iterator[list[Line]]:
    """Lines that are set alike and read as one, parted from what stands around a title."""
    taken: set[Line] = set()
    for number, first in enumerate(page.lines):
        is_marked = first.bold or first.size > size * _SET_OFF
        if first in taken or not (is_marked or number < 12) or not _may_open(first.text):
            continue
        is_typescript = first.bold and first.size < size * _SET_OFF
        widest = _DOUBLE_SPACED if is_typescript or len(page.lines) < _SPARSE else _DISPLAY_SPACED
        lines = _cut(paragraph(first, page, widest))
        taken.update(lines)
        if is_legible(joined(lines)):
            yield lines


def _may_open(text: str) -> bool:
    if _STAMP.fullmatch(text):
        return False
    if (_MEETING_PAPER.search(text) or _PERIODICAL.search(text)) and len(
        text
    ) < 60:  # its date is part of it
        return True
    return bool(re.fullmatch(r"\d{4}", text)) or (is_legible(text) and not is_furniture(text))


def _cut(lines: list[Line]) -> list[Line]:
    for at, line in enumerate(lines[1:], 1):
        before = lines[at - 1].text
        if BYLINE.match(line.text) and line.text.split()[0] != "by":
            return lines[:at]
        if _runs_on(before, line.text):
            continue
        if _SURELY_A_PERSON.search(line.text) and people_in(line.text, frozenset()):
            return lines[:at]
        above = joined(lines[:at])
        is_heading = (is_body(above) or is_series(above)) and len(joined(lines[at:]).split()) > 2
        is_tight = step(lines[at - 1], line) < 1.35
        if is_heading or (is_furniture(line.text) and not (is_tight and len(line.text) < 10)):
            return lines[:at]
        if line.text.lower() == "by" or (is_body(line.text) and not is_tight):
            return lines[:at]
    return lines


def _runs_on(before: str, after: str) -> bool:
    ending = words_of(before.split()[-1])
    is_open = (bool(ending) and ending[-1] in LINKING) or before[-1] in ",:&-"
    return is_open or after[0].islower() or bool(_GOES_ON.match(after))


def _is_stated(text: str, stated: str) -> bool:
    shorter, longer = sorted((letters_of(text), letters_of(stated)), key=len)
    return len(shorter) > 7 and shorter in longer and 3 * len(shorter) > len(longer)


def _signs_of_setting(lines: list[Line], page: Page, size: float) -> dict[str, float]:
    first, text = lines[0], joined(lines)
    words = len(text.split()) if text.isascii() else max(len(text.split()), _ideographs(text) // 2)
    is_centred = all(abs(line.centre - 0.5) < 0.03 for line in lines) and lines[-1].left > 0.14
    is_larger = first.size > size * _SET_OFF
    return {
        "twice_the_text": math.log2(min(first.size / size, LARGEST_RATIO)),
        "bold": first.bold,
        "centred": is_centred,
        "capitals": text.isupper() and not is_larger,
        "unmarked": not (is_larger or first.bold or is_centred or text.isupper()),
        "small_print": first.size < size * _SMALL_PRINT,
        "opens_the_page": first == page.lines[0],
        "foot_of_page": first.baseline**2,
        "one_word": words == 1,
        "two_words": words == 2,
        "meeting_paper": bool(_MEETING_PAPER.fullmatch(text)),
        "phrase": words > 3,
        "whole_cover": is_larger and lines == page.lines and bool(re.match(r"\d{4} ", text)),
    }


def _signs_of_wording(lines: list[Line], is_stated: bool, known: Vocabulary) -> dict[str, float]:
    text = joined(lines)
    # A long title may well end in a body's name.
    heading = lines if len(text.split()) <= LONGEST_BODY else lines[:1]
    names = [name for line in heading for name in (line.text, line.text.partition(", ")[0])]
    is_lead_in = bool(BYLINE.match(text)) or (text.endswith(":") and len(text.split()) < 3)
    return {
        "body": is_body(text) or (len(lines) > 1 and all(is_body(line.text) for line in lines)),
        "names_a_body": not is_stated and any(is_body(name, ANY_HEAD) for name in names),
        "label": is_label(text) or is_lead_in,
        "people": not is_stated and bool(people_in(text, known)),
        "prose": is_prose(text),
        "fragment": bool(_FRAGMENT.match(text)),
        "journal": bool(_JOURNAL.match(text) or _OCCASION.search(text)),
    }


def _ideographs(text: str) -> int:
    return len(re.findall("[\u3040-\u9fff]", text))


def _subtitle(title: list[Line], page: Page, size: float, known: Vocabulary) -> list[Line]:
    below = line_beneath(title[-1], page, _SUBTITLE_REACH)
    if not below or not _may_open(below.text) or below.size < min(_SMALLEST, title[-1].size * 0.8):
        return []
    lines = _cut(paragraph(below, page, _DISPLAY_SPACED))
    text = joined(lines)
    if text.endswith(":") or text.split()[-1] in LINKING:
        return []
    if is_prose(text) or BYLINE.match(text) or _CREDIT.match(text):
        return []
    if (by := SHORT_BYLINE.match(below.text)) and people_in(below.text[by.end() :], known):
        return []
    if _runs_on(title[-1].text, text) and not text.endswith("."):
        return lines
    is_other = is_label(text) or is_body(lines[0].text) or people_in(lines[0].text, known)
    is_byline = sum(bool(people_in(line.text, known)) for line in lines) > 1
    is_no_phrase = re.search(r"[*¹²³⁰-⁹@]|[a-z]\.(?: |$)|\b[A-Z]\. |\b(?:19|20)\d\d\b", text)
    is_set_off = size * _SET_OFF < lines[0].size <= title[-1].size
    is_subtitle = is_set_off and not (is_other or is_byline or is_no_phrase)
    is_needed = len(joined(title).split()) < 5 and is_kind_of_work(text)
    return lines if is_subtitle and len(text.split()) > (1 if is_needed else 2) else []


def _tidy(text: str) -> str:
    """Less the marks of footnotes, and the specks that a scan puts before it."""
    return (
        re.sub(r"^[^\w\s\[(\"“‘'«¿¡#$]\S? |(?:[*∗†‡]|(?<=\w{3})[¹²³])+$", "", text).strip() or text
    )
