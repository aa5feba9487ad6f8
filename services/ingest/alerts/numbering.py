"""Finds the numbers that a numbered series has skipped."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from accessio.shared.serials.membership import NUMBER_IN_TITLE

IN_A_ROW = 3  # numbers before a gap, to show that the series counts one by one
WIDEST_GAP = 10  # a longer jump is a new way of counting
NEWEST = 10  # an older gap is history, and no news
MOST_GAPS = 2  # with more, the publisher skips numbers by habit
LATE_SECONDS = 3600
PATIENCE_SECONDS = 30 * 24 * 3600  # with a publisher that brings its numbers out of order

_DIGITS = re.compile(r"(?<![0-9])[0-9]{1,9}(?![0-9])")
_YEAR = re.compile(r"(19|20)\d\d")


class Issue(NamedTuple):
    label: str  # such as "No. 46" or "2024-045"
    date: str
    arrived_at: float


class Gap(NamedTuple):
    pattern: str  # the series' labels, with {} for the number
    first: int
    last: int

    @property
    def numbers(self) -> range:
        return range(self.first, self.last + 1)


def label_of(part_number: str, title: str) -> str:
    found = None if part_number else NUMBER_IN_TITLE.search(title)
    return (found[0] if found else part_number)[:100]


def numbers_in(text: str) -> set[int]:
    return set(map(int, _DIGITS.findall(text)))


class Numbering:
    def __init__(self, issues: Iterable[Issue]) -> None:
        self._series: dict[str, dict[int, Issue]] = defaultdict(dict)
        for issue in sorted(issues, key=lambda issue: issue.date):
            if counted := _counter(issue.label):
                before, after = issue.label[: counted.start()], issue.label[counted.end() :]
                self._series[f"{before}{{}}{after}".casefold()][int(counted[0])] = issue
        # A double issue or a "12 (revised)" stands outside its series, and still fills a gap.
        few = (series for series in self._series.values() if len(series) < IN_A_ROW)
        self._odd = {n for series in few for i in series.values() for n in numbers_in(i.label)}

    def is_filled(self, gap: Gap) -> bool:
        return set(gap.numbers) <= self._series.get(gap.pattern, {}).keys() | self._odd

    def neighbours(self, gap: Gap) -> tuple[str, str]:
        series = self._series[gap.pattern]
        return series[gap.first - 1].label, series[gap.last + 1].label

    def fresh_gaps(self, now: float) -> Iterator[Gap]:
        for pattern, series in self._series.items():
            numbers = sorted(series)
            skips = (Gap(pattern, a + 1, b - 1) for a, b in pairwise(numbers) if b - a > 1)
            gaps = [g for g in skips if len(g.numbers) > WIDEST_GAP or not self.is_filled(g)]
            late = sum(
                series[a].arrived_at > series[b].arrived_at + LATE_SECONDS
                and series[a].date > series[b].date
                for a, b in pairwise(numbers)
            )
            for gap in gaps if len(gaps) <= MOST_GAPS else ():
                before, after = series[gap.first - 1], series[gap.last + 1]
                if (
                    len(gap.numbers) <= WIDEST_GAP
                    and gap.last + 1 in numbers[-NEWEST:]
                    and all(gap.first - back in series for back in range(1, IN_A_ROW + 1))
                    and after.date >= before.date  # or else the count has begun again
                    and (not late or now > after.arrived_at + PATIENCE_SECONDS)
                ):
                    yield gap


def _counter(label: str) -> re.Match[str] | None:
    """The last number that is not a year, as in "2024-45" and "45/2024"."""
    found = list(_DIGITS.finditer(label))
    counters = [number for number in found if not _YEAR.fullmatch(number[0])]
    return next(reversed(counters or found), None)
