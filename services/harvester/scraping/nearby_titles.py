"""Titles that stand some lines from their files, which are called only "No. 17/458" or "PDF"."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from statistics import fmean

from accessio.services.harvester.scraping import cues
from accessio.services.harvester.scraping.lines import NO_HEADING, Line, without_dates
from accessio.services.harvester.scraping.outline import words

FEWEST_ITEMS = 3  # fewer show no pattern
REACH = 8  # lines
KINDS_OF_A_SERIES = 0.25  # names that differ in words, for each item: "Question", "Answer"
MOST_ITEMS = 0.8  # the share that must have a title of its own in the same place
WORDED = 0.8  # of `wording`: some three words
STANDS_OUT = 1.5  # in bold, as a heading, or after "Subject:"
FULL = 60  # characters; up to here, a longer line is likelier the title than a name or a kind

_LABEL = re.compile(r"([^\W\d_][\w ]{0,20}): ")
_TITLE_LABELS = words("re subject title topic question betreff titel objet")


def are_serial(titles: Collection[str]) -> bool:
    """Whether only their numbers tell them apart. A meeting is rightly known by its day alone."""
    if len(titles) < FEWEST_ITEMS or sum(map(cues.names_a_meeting, titles)) > len(titles) / 2:
        return False
    rests = [without_dates(title) for title in titles]
    numbered = sum(
        not title or bool(re.search(r"\d", rest)) for title, rest in zip(titles, rests, strict=True)
    )
    kinds = {words(rest) for rest in rests}
    return numbered > len(titles) * MOST_ITEMS and len(kinds) <= max(
        1, len(titles) * KINDS_OF_A_SERIES
    )


def nearby_titles(lines: Sequence[Line], filed: Sequence[Line]) -> dict[Line, str]:
    """By a file's line. All items have theirs on the same side, and set in the same way."""
    places: dict[tuple[int, bool, object], dict[Line, str]] = defaultdict(dict)
    for line in filed:
        for step in (-1, 1):
            for other in _beside(lines, line, step):
                label = _LABEL.match(other.text)
                is_called_so = bool(label and words(label[1]) & _TITLE_LABELS)
                title = other.text[label.end() :] if label and is_called_so else other.text
                block = other.block
                if cues.wording(without_dates(title)) and not other.is_of_abstract:
                    look = (
                        block.tag,
                        block.attributes.get("class"),
                        block.tag == "td" and block.position,
                    )
                    places[step, is_called_so or _stands_out(other), look].setdefault(line, title)

    def merit(place: tuple[int, bool, object]) -> tuple[float, int, int]:
        (step, stands_out, _), titles = place, set(places[place].values())
        length = sum(min(len(title), FULL) for title in titles) / len(titles)
        # Read the wrong way round, the list has no title for the file at one of its ends.
        # Where it has, a heading stands before its file, and a description after.
        return (
            round(length * STANDS_OUT**stands_out / FULL * 4),
            len(titles),
            -step if stands_out else step,
        )

    usual = [p for p, found in places.items() if _is_usual(found.values(), len(filed))]
    return places[max(usual, key=merit)] if usual else {}


def _is_usual(titles: Collection[str], items: int) -> bool:
    labelled = sum(bool(_LABEL.match(title)) for title in titles)  # "Requested by: …"
    is_worded = fmean(cues.wording(without_dates(title)) for title in titles) >= WORDED
    is_varied = len(set(map(words, titles))) > items * MOST_ITEMS
    return is_worded and is_varied and labelled < len(titles) * MOST_ITEMS


def _beside(lines: Sequence[Line], line: Line, step: int) -> Iterator[Line]:
    for number in range(line.number + step, line.number + step * (REACH + 1), step):
        if not 0 <= number < len(lines) or lines[number].files:
            return
        if not lines[number].block.is_furniture:
            yield lines[number]


def _stands_out(line: Line) -> bool:
    bold = (child.text for child in line.block.children if child.tag in ("b", "strong"))
    return line.rank < NO_HEADING or line.text in bold
