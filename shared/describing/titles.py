"""The title: a memo's subject, or the passage that is most set off as one."""

import math
import re
from itertools import islice
from typing import NamedTuple

from accessio.shared.describing.echoes import cited_title, echoed_around, echoes_of
from accessio.shared.describing.front_matter import (
    FrontMatter,
    Line,
    Page,
    beneath,
    joined,
    line_above,
    line_beneath,
    paragraph,
    same_size,
    step,
    text_size,
)
from accessio.shared.describing.passages import (
    DISPLAY_SPACED,
    GOES_ON,
    MEETING_PAPER,
    SET_OFF,
    contents_of,
    cut,
    is_byline,
    is_contents,
    may_open,
    passages,
    runs_on,
)
from accessio.shared.describing.people import BYLINE, SHORT_BYLINE, Vocabulary, people_in
from accessio.shared.describing.set_forms import title_by_form
from accessio.shared.describing.wording import (
    ANY_HEAD,
    LINKING,
    LONGEST_BODY,
    is_address,
    is_body,
    is_date,
    is_furniture,
    is_kind_of_work,
    is_label,
    is_legible,
    is_local_government,
    is_prose,
    letters_of,
    words_of,
)

WEIGHTS = {
    "twice_the_text": 3.0,  # size is the commonest sign; it counts by ratio, up to LARGEST_RATIO
    "largest": 1.0,  # nothing on its cover is set as large
    "bold": 0.9,
    "centred": 0.4,
    "capitals": 0.5,  # how a typescript sets off a title
    "unmarked": -1.4,  # set just as the running text is
    "small_print": -1.5,
    "opens_the_page": 0.7,
    "after_text": -1.2,  # it heads a section
    "foot_of_page": -3.0,  # times the square of how far down it is
    "later_page": -1.6,  # for each page with text before it
    "in_properties": 2.5,  # the file's own Title says the same
    "stands_again": 1.2,  # on a title page or in a running head
    "before_names": 1.2,
    "before_address": -1.5,  # a letterhead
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
_SUBTITLE_REACH = 2.6  # in heights of the type
_SMALLEST = 9.5  # points, for a subtitle
_SAME_START = 30  # letters
_FULL_LINE = 70  # characters
_LETTERHEAD = 0.2  # of the page's height
_OPENING = 6  # lines
_SMALL_PRINT = 0.75  # times the size of the running text, as is the next
_DISPLAY = 1.5
_FRAGMENT = re.compile(
    r"[a-z]+\b|[A-Z]\) |\([^()]*\)$|[•●▪■–-]|(?:\d\.?){1,3}\.? [A-Z]|[IVX]+\. "
    r"|(?i:section) \d+:|(?i:fig\w*|table)\.? \d"
)
_SECTION = re.compile(r"(?i:part|section|article|chapter|annex|appendix) [\dA-Z]+\b|\w+ \d\. ")
_JOURNAL = re.compile(r"(?i)(?:the )?(?:\w+ ){0,2}(?:journal|revista|revue|zeitschrift)\b")
_CREDIT = re.compile(
    r"(?i)(?:by|a report|a publication of|before the|on behalf of"
    r"|(?:an? (?:\w+ ){1,2})?(?:prepared|produced|published) (?:by|for|with)"
    r"|(?:\w+ed )?in (?:\w+ )?\w+(?:ion|ship) with)(?: |$)"
)
_OCCASION = re.compile(r"(?i)\b(?:meeting|conference|workshop|symposium), .*\b(?:19|20)\d\d$")
_YEAR = r"\b(?:19|20)\d\d\b"
_YEARS = re.compile(rf"{_YEAR}(?: ?[-–/] ?\d{{2,4}})?")
_FILE_NAME = re.compile(r"(?i)\.[a-z]{3,4}$|^microsoft |_|untitled|template|powerpoint|^slide ")


class Title(NamedTuple):
    text: str
    page: int = 0
    lines: tuple[Line, ...] = ()  # none where it comes from the properties


def find_title(front: FrontMatter, vocabulary: Vocabulary) -> Title | None:
    pages = [(at, page) for at, page in enumerate(front.pages) if page.lines]
    if pages and (fixed := title_by_form(pages[0][1])):
        return Title(_tidy(fixed[0]), pages[0][0], tuple(fixed[1]))
    stated, size = front.properties.get("Title", ""), text_size(front.pages)
    at, lines = _most_set_off(pages[:3], size, stated, vocabulary)
    is_doubtful = pages and (not lines or lines[0].size < _SMALLEST or at > pages[0][0])
    if is_doubtful and (cited := cited_title(pages[0][1])):
        return Title(cited)
    if not lines:
        is_sound = len(stated.split()) > 2 and is_legible(stated) and not is_prose(stated)
        return Title(stated) if is_sound and not _FILE_NAME.search(stated) else None
    lines = _whole_phrase(lines, front.pages[at], size)
    text = _tidy(joined(lines))
    if len(text.split()) < 4 and _completes(stated, text, front.pages[at]):
        return Title(stated, at, tuple(lines))
    upper, lower = _repeated_with(lines, front.pages[at], echoes_of(front, at), vocabulary)
    if upper := upper or _heading_above(lines, front.pages[at], size, vocabulary):
        text, lines = _run_together(_tidy(joined(upper)), text), [*upper, *lines]
    if subtitle := lower or _subtitle(lines, front.pages[at], size, vocabulary):
        text = _run_together(text, _tidy(joined(subtitle)))
    elif year := _year_with(lines, front.pages[at]):
        is_first = year.baseline < lines[0].baseline
        text = f"{year.text} {text}" if is_first else f"{text} {year.text}"
    return Title(text, at, (*lines, *subtitle))


def _repeated_with(
    lines: list[Line], page: Page, echoes: set[str], known: Vocabulary
) -> tuple[list[Line], list[Line]]:
    """A running head may repeat an author, a body, a series or a date too, and those stay out."""

    def belongs(part: list[Line]) -> bool:
        text = joined(part)
        is_other = is_label(text) or is_date(text) or any(is_body(o.text, ANY_HEAD) for o in part)
        is_other = is_other or bool(_SECTION.match(text) or is_byline(text))
        is_other = is_other or bool(people_in(text, known))
        return not part or (bool(letters_of(text)) and not is_other)

    found = echoed_around(lines, page, echoes)
    return next((parts for parts in found if all(map(belongs, parts))), ([], []))


def _year_with(lines: list[Line], page: Page) -> Line | None:
    """A year that is set as large as "Annual Report", and beside it, is part of the title."""
    if not page.is_cover or re.search(_YEAR, joined(lines)):
        return None
    for line in page.lines:
        is_near = max(step(line, lines[0]), step(lines[-1], line)) < DISPLAY_SPACED
        if is_near and line.size > lines[-1].size * _SMALL_PRINT and _YEARS.fullmatch(line.text):
            return line
    return None


def _run_together(first: str, second: str) -> str:
    is_one = runs_on(first, second) or first[-1] in "?!.–—-" or " " not in second
    return f"{first} {second}" if is_one else f"{first}: {second}"


def _most_set_off(
    pages: list[tuple[int, Page]], size: float, stated: str, known: Vocabulary
) -> tuple[int, list[Line]]:
    best, enough = (0, list[Line]()), ENOUGH
    on_cover = max((line.size for _, p in pages[:1] if p.is_cover for line in p.lines), default=0)
    heads = [letters_of(joined(page.lines[:_OPENING])) for _, page in pages]
    for before, (at, page) in enumerate(pages):
        for lines in passages(page, size):
            is_stated = _is_stated(joined(lines), stated)
            signs = _signs_of_setting(lines, page, size)
            signs["section"] = not page.is_cover and lines[0].size < on_cover
            is_largest = signs["largest"]
            score = _weighed(signs | {"in_properties": is_stated, "later_page": before})
            # The other signs cost more to judge.
            if score + WEIGHTS["stands_again"] + WEIGHTS["before_names"] <= enough:
                continue
            signs = _signs_of_wording(lines, is_stated, known)
            if signs["label"] or signs["body"] or signs["journal"]:
                score -= _weighed({"in_properties": is_stated, "largest": is_largest})
            else:
                signs |= _signs_around(lines, page, heads[before + 1 :], known)
            score += _weighed(signs)
            if score > enough:
                best, enough = (at, lines), score
        if is_contents(page):
            break  # what follows heads a section
    return best


def _is_largest(lines: list[Line], page: Page) -> bool:
    others = (line for line in page.lines if line not in lines and len(line.text) > 3)
    return all(line.size < lines[0].size and not same_size(line, lines[0]) for line in others)


def _weighed(signs: dict[str, float]) -> float:
    return sum(WEIGHTS[name] * strength for name, strength in signs.items())


def _whole_phrase(lines: list[Line], page: Page, size: float) -> list[Line]:
    """A designer may set one phrase in several sizes: "HANDBOOK", "for", "LOCK KEEPERS"."""

    def is_part(line: Line) -> bool:
        is_large = line.size > max(size * SET_OFF, lines[0].size / 2.5)
        return is_large and not (is_furniture(line.text) or BYLINE.match(line.text))

    while (above := line_above(lines[0], page, _SUBTITLE_REACH)) and is_part(above):
        if not _is_one_phrase(above.text, lines[0].text) or is_label(above.text):
            break
        lines = [above, *lines]
    while (below := line_beneath(lines[-1], page, 2 * _SUBTITLE_REACH)) and is_part(below):
        is_link = below.text.lower() in LINKING or lines[-1].text.lower() in LINKING
        if step(lines[-1], below) > _SUBTITLE_REACH and not (
            is_link and same_size(lines[0], below)
        ):
            break
        if not _is_one_phrase(lines[-1].text, below.text) or below.text.endswith((":", ".")):
            break
        more = cut(paragraph(below, page, DISPLAY_SPACED))
        if _CREDIT.match(below.text) or is_prose(joined(more)):
            break
        lines = [*lines, *more]
    return lines


def _heading_above(lines: list[Line], page: Page, size: float, known: Vocabulary) -> list[Line]:
    """The passage above it, if the two are equals or it says little alone, as "User Guide"."""
    above = line_above(lines[0], page, _SUBTITLE_REACH)
    if not above or above.size < max(min(size * SET_OFF, lines[0].size), lines[0].size / 2.5):
        return []
    upper = next((each for each in passages(page, size) if each[-1] == above), [])
    if not upper:
        return []
    text, words = joined(upper), joined(lines).split()
    if text.endswith(":") and above.size > lines[0].size and not is_label(text):
        return [] if BYLINE.match(text) or is_body(text[:-1]) else upper
    signs = _signs_of_wording(upper, False, known)
    if any(signs[name] for name in ("body", "label", "prose", "journal")):
        return []
    is_equal = text[-1] in ":?" or (same_size(above, lines[0]) and above.size > size * _DISPLAY)
    says_little = len(words) < 3 or (len(words) == 3 and is_kind_of_work(words[-1]))
    is_other = signs["names_a_body"] or (signs["people"] and not text.isupper())
    return upper if says_little or (is_equal and not is_other) else []


def _is_one_phrase(before: str, after: str) -> bool:
    is_open = not LINKING.isdisjoint(words_of(before.split()[-1])[-1:]) and len(before) > 1
    return is_open or bool(GOES_ON.match(after) or re.match(r"(?i)(?:in|on) ", after))


def _completes(stated: str, text: str, page: Page) -> bool:
    """Whether the Title property joins what the cover sets apart, as "Widget" and "User Guide"."""
    own, whole = set(words_of(text)), set(words_of(stated))
    printed = set(words_of(joined(page.lines)))
    return page.is_cover and own < whole <= printed and not _FILE_NAME.search(stated)


def _is_stated(text: str, stated: str) -> bool:
    shorter, longer = sorted((letters_of(text), letters_of(stated)), key=len)
    if len(shorter) > _SAME_START and longer.startswith(shorter[:_SAME_START]):
        return 3 * len(shorter) > len(longer)
    return len(shorter) > 7 and shorter in longer and 3 * len(shorter) > len(longer)


def _signs_of_setting(lines: list[Line], page: Page, size: float) -> dict[str, float]:
    first, text = lines[0], joined(lines)
    words = len(text.split()) if text.isascii() else max(len(text.split()), _ideographs(text) // 2)
    is_centred = all(abs(line.centre - 0.5) < 0.03 for line in lines) and lines[-1].left > 0.14
    is_larger = first.size > size * SET_OFF
    return {
        "twice_the_text": math.log2(min(first.size / size, LARGEST_RATIO)),
        "largest": page.is_cover and words > 1 and _is_largest(lines, page),
        "bold": first.bold,
        "centred": is_centred,
        "capitals": text.isupper() and not is_larger,
        "unmarked": not (is_larger or first.bold or is_centred or text.isupper()),
        "small_print": first.size < size * _SMALL_PRINT,
        "after_text": _lines_of_text_above(first, page, size) > 3,
        "opens_the_page": first == page.lines[0],
        "foot_of_page": first.baseline**2,
        "one_word": words == 1,
        "two_words": words == 2,
        "meeting_paper": bool(MEETING_PAPER.fullmatch(text)),
        "phrase": words > 3,
        "whole_cover": is_larger and lines == page.lines and bool(re.match(r"\d{4} ", text)),
    }


def _lines_of_text_above(first: Line, page: Page, size: float) -> int:
    above = page.lines[: page.lines.index(first)]
    return sum(len(line.text) > _FULL_LINE and line.size > size / SET_OFF for line in above)


def _signs_of_wording(lines: list[Line], is_stated: bool, known: Vocabulary) -> dict[str, float]:
    text = joined(lines)
    # A long title may well end in a body's name.
    heading = lines if len(text.split()) <= LONGEST_BODY else lines[:1]
    names = [name for line in heading for name in (line.text, line.text.partition(", ")[0])]
    fields = (line.text.partition(" : ") for line in lines)
    is_lead_in = bool(BYLINE.match(text)) or (text.endswith(":") and len(text.split()) < 3)
    is_lead_in |= any(len(role.split()) < 4 and people_in(name, known) for role, _, name in fields)
    return {
        "body": is_body(text)
        or (is_local_government(text) and text.lower().startswith(("city ", "town ", "village ")))
        or (len(lines) > 1 and all(is_body(line.text) for line in lines)),
        "names_a_body": not is_stated and any(is_body(name, ANY_HEAD) for name in names),
        "label": is_label(text) or is_lead_in or text.count(" | ") > 1,
        "people": not is_stated and bool(people_in(text, known)),
        "prose": is_prose(text),
        "fragment": bool(_FRAGMENT.match(text)),
        "journal": bool(_JOURNAL.match(text) or _OCCASION.search(text)),
    }


def _signs_around(
    lines: list[Line], page: Page, later_heads: list[str], known: Vocabulary
) -> dict[str, float]:
    text = joined(lines)
    below = list(islice(beneath(lines[-1], page), 2))
    if len(text.split()) < 7 and any(is_address(line.text) for line in below):
        return {"before_address": lines[0].baseline < _LETTERHEAD}
    if len(text.split()) < 4:
        return {}
    above = line_above(lines[0], page, _SUBTITLE_REACH)
    is_subtitle = above and above.size > lines[0].size * SET_OFF and " " in above.text
    if above and is_subtitle and not any(f(above.text) for f in (is_label, is_body, is_furniture)):
        return {}
    return {
        "stands_again": page.is_cover and any(letters_of(text) in head for head in later_heads),
        "before_names": any(is_byline(o.text) or people_in(o.text, known) for o in below[:1]),
    }


def _ideographs(text: str) -> int:
    return len(re.findall("[\u3040-\u9fff]", text))


def _subtitle(title: list[Line], page: Page, size: float, known: Vocabulary) -> list[Line]:
    # A word or two on a cover seldom stand alone, so the rest may be smaller or further off.
    is_bare = page.is_cover and len(joined(title).split()) < 3
    below = line_beneath(title[-1], page, _SUBTITLE_REACH * (1 + is_bare / 2))
    if not below or not may_open(below.text) or below in contents_of(page):
        return []
    if below.size < min(_SMALLEST, title[-1].size * 0.8) and not is_bare:
        return []
    lines = cut(paragraph(below, page, DISPLAY_SPACED))
    text = joined(lines)
    if text.endswith(":") or text.split()[-1] in LINKING or text == joined(title):
        return []
    if is_prose(text) or BYLINE.match(text) or _CREDIT.match(text):
        return []
    if (by := SHORT_BYLINE.match(below.text)) and people_in(below.text[by.end() :], known):
        return []
    is_open = runs_on(title[-1].text, text) or title[-1].text.endswith(("–", "—"))
    if is_open and not text.endswith("."):
        return lines
    is_other = is_label(text) or is_body(lines[0].text) or is_body(text, ANY_HEAD)
    is_other = is_other or bool(people_in(lines[0].text, known) or _SECTION.match(text))
    is_list = sum(bool(people_in(line.text, known)) for line in lines) > 1
    is_no_phrase = re.search(r"[*¹²³⁰-⁹@]|[a-z]\.(?: |$)|\b[A-Z]\. |\b(?:19|20)\d\d\b", text)
    is_set_off = (is_bare or size * SET_OFF < lines[0].size) and lines[0].size <= title[-1].size
    is_set_off &= page.is_cover or lines[0].size < title[-1].size
    is_subtitle = is_set_off and not (is_other or is_list or is_no_phrase)
    after = None if page.is_cover else line_beneath(lines[-1], page, _SUBTITLE_REACH)
    if after and len(after.text) > _FULL_LINE:
        # Nearer to the text than to the title, it heads a section.
        is_subtitle &= after.baseline - lines[-1].baseline > below.baseline - title[-1].baseline
    is_needed = len(joined(title).split()) < 5 and is_kind_of_work(text)
    # The largest words may end a title, and were too few to be taken for one alone.
    is_stressed = len(text.split()) < 4 and lines[0].size > title[-1].size * SET_OFF
    if is_stressed and (is_needed or (page.is_cover and not is_other)):
        return lines
    return lines if is_subtitle and len(text.split()) > (1 if is_needed else 2) else []


def _tidy(text: str) -> str:
    """Less the marks of footnotes, and the specks that a scan puts before it."""
    return (
        re.sub(
            r"^[^\w\s\[(\"“‘'«¿¡#$]\S? |(?:[*∗†‡]|(?<=\w{3})[¹²³])[*∗†‡¹²³,]*$", "", text
        ).strip()
        or text
    )
