"""Finds what a serial's run lacks: by its numbers or, without any, by its rhythm. It is pure."""

import calendar
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

WIDEST_GAP = 100  # a longer jump is a new way of counting
FEWEST_STEPS = 3  # that show a rhythm
_DAYS_IN_MONTH = 30.44
_VOLUME = re.compile(r"(?i)\b(?:v|vol|volume|jg|jahrgang|t|tome)\b\.? ?(\d{1,4})(?=\D+\d)")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_NUMBERS = re.compile(r"(?<!\d)(\d{1,9})(?: ?[-–/&] ?(\d{1,9}))?(?!\d)")


class Issue(NamedTuple):
    record_id: int
    label: str
    date: str  # W3CDTF, or empty


class Gap(NamedTuple):
    name: str
    before: int  # the record that follows it


class _Place(NamedTuple):
    volume: str  # as it is named in a gap; empty where numbers run on
    first: int
    last: int


def in_order(issues: Sequence[Issue]) -> list[Issue]:
    """By year, and then by number where there is one."""
    places = _places(issues)

    def rank(issue: Issue) -> tuple[object, ...]:
        place = places.get(issue)
        numbers = (_figure(place.volume), place.first) if place else ()
        return issue.date[:4], not place, numbers, issue.date, issue.record_id

    return sorted(issues, key=rank)


def gaps_in(issues: Sequence[Issue]) -> list[Gap]:
    places = _places(issues)
    return list(_by_number(places) if 2 * len(places) > len(issues) else _by_rhythm(issues))


def _places(issues: Sequence[Issue]) -> dict[Issue, _Place]:
    places = {issue: place for issue in issues if (place := _place(issue.label))}
    years = defaultdict(set)
    for issue, place in places.items():
        years[place.volume, place.first].add(issue.date[:4])
    if sum(len(own - {""}) > 1 for own in years.values()) > max(1, len(years) // 4):
        # The count begins again each year, and the labels do not say so.
        return {i: p._replace(volume=p.volume or i.date[:4]) for i, p in places.items()}
    return places


def _place(label: str) -> _Place | None:
    volume, rest = "", label
    if found := _VOLUME.search(label):
        volume, rest = f"vol. {int(found[1])}", _YEAR.sub(" ", label[found.end() :])
    elif (found := _YEAR.search(label)) and re.search(
        r"\d", other := label.replace(found[0], " ", 1)
    ):
        volume, rest = found[0], other
    if not (numbers := _NUMBERS.search(rest)):
        return None
    first, second = int(numbers[1]), int(numbers[2] or numbers[1])
    # "5/6" is a double issue. "24-05" and "24-25" are the year's fifth and twenty-fifth.
    is_dated = not volume and len(numbers[1]) == 2 and re.search(r"\d-\d\d", numbers[0])
    if numbers[2] and (is_dated or not 0 < second - first <= 2):
        return _Place(volume or numbers[1], second, second)
    return _Place(volume, first, second)


def _by_number(places: dict[Issue, _Place]) -> Iterator[Gap]:
    ordered = sorted(places, key=lambda i: (_figure(places[i].volume), places[i][1:], i.date))
    steps = [(places[a], places[b]) for a, b in pairwise(ordered)]
    within = [b.first - a.last for a, b in steps if a.volume == b.volume and b.first > a.last]
    if 3 * within.count(1) < len(within):
        return  # docket or catalogue numbers, of which this serial has only some
    lengths = {place.volume: place.last for place in map(places.__getitem__, ordered)}
    usual, times = Counter(lengths.values()).most_common(1)[0]
    is_regular = times > 1 and 2 * times >= len(lengths) - 1 and usual == max(lengths.values())
    reached = 0
    for (earlier, place), issue in zip(steps, ordered[1:], strict=True):
        reached = max(reached, earlier.last)
        missing = [(place.volume, reached + 1, place.first - 1)]
        if place.volume != earlier.volume:
            if not (place.volume and earlier.volume):
                missing = []
            elif place.first <= reached:  # the count has begun again
                missing = [(earlier.volume, reached + 1, usual)] * is_regular
                missing += [(place.volume, 1, place.first - 1)]
                yield from _whole_volumes(earlier.volume, place.volume, issue)
            reached = 0
        for volume, first, last in missing:
            if 0 <= last - first < WIDEST_GAP:
                numbers = f"no. {first}" if first == last else f"nos. {first}–{last}"
                yield Gap(f"{volume}, {numbers}" if volume else numbers, issue.record_id)


def _whole_volumes(earlier: str, later: str, issue: Issue) -> Iterator[Gap]:
    first, last = _figure(earlier) + 1, _figure(later) - 1
    if 0 <= last - first < WIDEST_GAP:
        word = "vol. " * later.startswith("vol")
        yield Gap(f"all of {word}{first}{f'–{last}' * (last > first)}", issue.record_id)


def _by_rhythm(issues: Sequence[Issue]) -> Iterator[Gap]:
    """Monthly or rarer. A release that slips into the next month leaves no gap."""
    dated = sorted({issue.date: issue for issue in issues if issue.date}.items())
    steps = [(_day(b) - _day(a)).days / _DAYS_IN_MONTH for (a, _), (b, _) in pairwise(dated)]
    rhythm, times = next(iter(Counter(map(round, steps)).most_common(1)), (0, 0))
    if rhythm not in (1, 2, 3, 4, 6, 12) or times < FEWEST_STEPS or 3 * times < 2 * len(steps):
        return
    for ((earlier, _), (_, issue)), step in zip(pairwise(dated), steps, strict=True):
        if (lacking := int(step / rhythm + 0.25) - 1) > 0:
            ends = (_month_after(_day(earlier), n * rhythm, rhythm) for n in (1, lacking))
            yield Gap(" to ".join(dict.fromkeys(ends)), issue.record_id)


def _day(w3c_date: str) -> date:
    return date.fromisoformat((w3c_date + "-01-01")[:10])


def _month_after(day: date, months: int, rhythm: int) -> str:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return str(year) if rhythm == 12 else f"{calendar.month_name[month + 1]} {year}"


def _figure(volume: str) -> int:
    return int(volume.removeprefix("vol. ") or 0)
