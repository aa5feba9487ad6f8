"""The date of issue, from among the dates that the first pages print."""

import re
from collections.abc import Iterator

from accessio.shared.describing.front_matter import (
    NEXT_ROW,
    FrontMatter,
    Line,
    Page,
    is_within_text,
    step,
)
from accessio.shared.describing.titles import Title
from accessio.shared.text.dates import Date, parse_date
from accessio.shared.text.months import MONTHS, SEASONS, fold

WEIGHTS = {
    "published": 5.0,  # after "Published", "Issued" or "Date:"
    "revised": 4.5,  # the file in hand is the revised one
    "alone": 3.0,  # a line that is little but the date
    "copyright": 2.0,
    "margin": 1.4,  # in a running head or foot, as a journal cites itself
    "own_citation": 1.9,  # after a volume and pages, in about the year that the file was made
    "old_number": -1.0,  # four digits alone, long before the file was made
    "month": 1.0,  # finer than a year
    "year_of_file": 0.6,  # the file was made in that year
    "later_page": -0.9,  # for each page after the title's
    "in_a_table": -6.0,  # one of many, as in a history of revisions
    "in_title": -2.0,  # more often what the work is about
    "after_the_file": -1.5,  # a deadline or a target
    "other_event": -6.0,  # received, effective, downloaded, or a period covered
}

ENOUGH = 1.2
_MARGIN = 0.1  # of the page's height
_MOST_ALONE = 3  # dates on a page that is no table
_LIFETIME = 70  # years
_HEAD = 0.3  # of the page's height
_SHORT_LINE = 3  # words beside the date
_NAME = r"[^\W\d_]{3,12}\.?"
_YEAR = r"(?:1[89]|20)\d\d"
_DATE = re.compile(
    rf"(?<![\w/.-])(?:{_YEAR}[./-]\d\d[./-]\d\d|\d\d?[./-]\d\d?[./-]{_YEAR}|\d\d?/\d\d?/\d\d"
    rf"|{_YEAR} ?年 ?\d\d? ?月(?: ?\d\d? ?日)?"
    rf"|(?:\d\d?(?:[-–]\d\d?)?(?:st|nd|rd|th|er|\.)?[ -](?:de |of )?)?(?P<name>{_NAME})"
    rf"(?: \d\d?(?:st|nd|rd|th)?(?:[-–]\d\d?)?)?(?: de)?(?:, ?|[ -]| [–-] | del ){_YEAR}|{_YEAR})"
    r"(?![\w/]|[.–-]\d)"
)
_PUBLISHED = re.compile(
    r"(?i)\b(?:published(?: online)?|publication|issued?|released?|dated?|datum|fecha|online"
    r"|publié|publicado|veröffentlicht|adopted|stand|abgabe\w*|eingereicht|soutenue?)"
    r"(?: on| le| am| in)?\W{0,3}$"
)
_REVISED = re.compile(r"(?i)\b(?:revised|updated|this (?:version|draft)|current as of)\W{0,3}$")
_OTHER_EVENT = re.compile(
    r"(?i)\b(?:received|accepted|submitted|effective|expir\w+|archived?|accessed|retrieved|due"
    r"|downloaded|approved for release|end(?:ed|ing)|through|until|since|born|act of|fiscal year|fy"
    r"|deadline|first (?:version|draft)|supersedes|next review)\b[^\d]{0,12}$|\d,? ?(?:[–—-]|to) $"
)
_OPENS_PERIOD = re.compile(r"(?i),? ?(?:[–—-]|to|through) (?:\d\d? )?(\w+)\.? \d")
_HELD = re.compile(
    r"(?i)\b(?:meeting|held|séance|sitzung)\b.{0,60}\b(?:on|of|held|le|du|vom|am|\w+day),? $"
)
_VOLUME_AND_PAGES = re.compile(r"\d ?(?:\(\d+\))?[:,] ?\d+[–-]\d+[,.]? \(?$")
_COPYRIGHT = re.compile(r"(?i)(?:©|copyright|\(c\))[^\d]{0,40}$")


def find_date(front: FrontMatter, title: Title | None, language: str | None) -> str | None:
    made = parse_date(front.properties.get("CreationDate", "").removeprefix("D:")[:8])
    scored: list[tuple[float, Date]] = []
    for at, page in enumerate(front.pages):
        is_table = sum(bool(_DATE.fullmatch(line.text)) for line in page.lines) > _MOST_ALONE
        for line in page.lines:
            for date, signs in _dates_in(line, page, _order(line, made, language)):
                age = made.year - date.year if made else 0
                signs |= {
                    "month": bool(date.month),
                    "own_citation": signs["own_citation"] and abs(age) <= 1 and bool(made),
                    "old_number": signs["margin"] and not date.month and age > _LIFETIME,
                    "year_of_file": bool(made and made.year == date.year),
                    "after_the_file": bool(made and date.year > made.year + 1),
                    "later_page": abs(at - (title.page if title else 0)),
                    "in_a_table": is_table and bool(_DATE.fullmatch(line.text)),
                    "in_title": bool(title and line in title.lines),
                }
                scored.append((sum(WEIGHTS[name] * n for name, n in signs.items()), date))
    score, best = max(scored, key=lambda entry: entry[0], default=(0, None))
    if best is None or score < ENOUGH:
        return None
    # The cover may give the year or the month, and the imprint the day.
    finer = (d for s, d in scored if s >= WEIGHTS["alone"] and d.iso.startswith(f"{best.iso}-"))
    best = next(finer, best)
    return str(best.year) if best.doubtful else best.iso


def _order(line: Line, made: Date | None, language: str | None) -> str | None:
    """Of day and month: only English puts the month first, and not with dots."""
    if not (found := re.search(r"\b(\d\d?)([./-])(\d\d?)\2\d\d", line.text)):
        return None
    if found[2] == "." or language not in ("eng", None):
        return "dmy"
    orders = {int(found[1]): "mdy", int(found[3]): "dmy"}
    return orders.get(made.month or 0) if made else None


def _dates_in(line: Line, page: Page, order: str | None) -> Iterator[tuple[Date, dict[str, int]]]:
    if not re.search(r"(?:1[89]|20|/)\d\d", line.text):
        return
    text = " ".join(line.text.split())
    for found in _DATE.finditer(text):
        name = fold(found["name"] or "").rstrip(".")
        is_named = not name or name in MONTHS or name in SEASONS
        start = found.start() if is_named else found.end() - 4
        before, after = text[:start], text[found.end() :]
        if not (date := parse_date(text[start : found.end()], order)):
            continue
        others = len(re.findall(r"\w+", before + after))
        label = before or ("" if after else _label_of(line, page))
        until = _OPENS_PERIOD.match(after)
        since = re.search(r"(\w+) ?(?:[–—-]|to) ?$", before)
        is_period = any(end and fold(end[1]) in MONTHS for end in (until, since))
        is_period = is_period or bool(re.match(r" ?(?:[–—-]|to) ?\d\d?[./]", after))
        is_sentence = bool(re.search(r"\b[a-z]+ [a-z]+ [a-z]+\W*$|^[a-z]{1,4} ", before))
        is_revised = bool(_REVISED.search(label)) and not re.search("(?i)received|page", label)
        is_published = bool(_PUBLISHED.search(label)) and not is_sentence
        is_published |= bool(date.day and line.baseline < _HEAD and _HELD.search(before))
        is_alone = (
            others <= _SHORT_LINE if date.month or date.period else _is_imprint(before, after)
        )
        yield (
            date,
            {
                "published": is_published,
                "revised": is_revised and not is_sentence,
                "alone": is_alone and not (is_published or is_revised) and not is_sentence,
                "own_citation": bool(_VOLUME_AND_PAGES.search(before)),
                "copyright": bool(_COPYRIGHT.search(before)),
                "margin": abs(line.baseline - 0.5) > 0.5 - _MARGIN
                and not (is_alone or is_sentence or text.endswith(".") or text[0].islower())
                and not is_within_text(line, page),
                "other_event": is_period or bool(_OTHER_EVENT.search(label)),
            },
        )


def _is_imprint(before: str, after: str) -> bool:
    """A year alone, or after a place."""
    return not after.strip(" .)") and bool(
        re.fullmatch(r"\(?|(?:[A-Z][\w.]+,? ){0,2}\w+, ", before)
    )


def _label_of(line: Line, page: Page) -> str:
    """What stands to its left, or else just above it."""
    left = [o for o in page.lines if abs(step(o, line)) < NEXT_ROW and o.right < line.left]
    above = [
        other
        for other in page.lines
        if NEXT_ROW < step(other, line) < 2 and other.left < line.right and line.left < other.right
    ]
    labels = [other.text for other in left[-1:] + above[-1:] if len(other.text) < 30]
    return next((label for label in labels if not re.search(r"\d", label)), "")
