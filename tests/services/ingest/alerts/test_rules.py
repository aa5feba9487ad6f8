"""Rhythm and numbering, as pure functions."""

import random
from datetime import date, timedelta
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.services.ingest.alerts.numbering import Issue, Numbering, label_of
from accessio.services.ingest.alerts.rhythm import rhythm_of

DAY = 24 * 3600


def false_alarms(days):
    """Each pause is judged by what was known before it."""
    known = ((rhythm_of(days[max(n - 200, 0) : n]), n) for n in range(5, len(days)))
    return sum(bool(r) and days[n] - days[n - 1] > r.overdue_days for r, n in known)


def calendar(wanted, years=4):
    days = (date(2021, 1, 1) + timedelta(n) for n in range(365 * years))
    return [day.toordinal() for day in days if wanted(day)]


@pytest.mark.parametrize(
    ("days", "noticed_within"),
    [
        (calendar(lambda d: d.weekday() < 5 and (d.month, d.day) not in {(12, 25), (1, 1)}, 1), 9),
        (calendar(lambda d: d.weekday() == 3), 14),
        (calendar(lambda d: d.weekday() == 4 and d.day <= 7), 52),
        (calendar(lambda d: d.day == 15 and d.month % 3 == 0), 141),
    ],
    ids=["working days", "weekly", "first Fridays", "quarterly"],
)
def test_a_regular_source_is_never_overdue_until_it_stops(days, noticed_within):
    assert false_alarms(days) == 0
    assert rhythm_of(days).overdue_days <= noticed_within


def test_a_recess_surprises_only_once():
    assert false_alarms(calendar(lambda d: d.weekday() == 0 and d.month not in (7, 8, 9))) == 1


def test_papers_that_come_at_random_hardly_ever_raise_an_alarm():
    chance = random.Random(1)
    series = [
        [int(day) for day in accumulate(chance.expovariate(1 / 10) for _ in range(60))]
        for _ in range(30)
    ]
    assert sum(map(false_alarms, series)) < 0.01 * 30 * 55


def test_a_young_source_goes_by_its_stated_frequency():
    assert rhythm_of([1, 2]) is None
    assert rhythm_of([1], "q") == rhythm_of([], "Quarterly") == (92, 141)


def gaps(labels, now=0):
    issues = [Issue(label, f"{n:04d}", 0) for n, label in enumerate(labels.split("|"))]
    return [(gap.first, gap.last) for gap in Numbering(issues).fresh_gaps(now)]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("No. 1|No. 2|No. 3|No. 5", [(4, 4)]),
        ("2024-041|2024-042|2024-043|2024-046|2025-001", [(44, 45)]),
        ("7/2024|8/2024|9/2024|11/2024", [(10, 10)]),
        ("Vol. 3, no. 1|Vol. 3, no. 2|Vol. 3, no. 3|Vol. 4, no. 1|Vol. 4, no. 2", []),
        pytest.param("8|9|10|11|12|1|2|3", [], id="a new year's count"),
        pytest.param("1|2|3|4-5|6", [], id="a double issue"),
        pytest.param("1|2|3|4r1|5", [], id="a revised issue"),
        pytest.param("1|2|3|101|102", [], id="a new way of counting"),
        pytest.param("2|4|6|8|10", [], id="even numbers"),
        pytest.param("23-719|23-411|22-451|23-939|23-175|23-726|23-727", [], id="dockets"),
        pytest.param("1|2|3|5|6|7|8|9|10|11|12|13|14|15|16", [], id="long ago"),
        ("||", []),
    ],
)
def test_gaps(labels, expected):
    assert gaps(labels) == expected


def test_a_publisher_that_brings_numbers_out_of_order_is_given_time():
    days = {1: 1, 2: 9, 3: 5, 4: 12, 5: 13, 7: 20}
    numbering = Numbering(Issue(str(n), f"{day:02d}", day * DAY) for n, day in days.items())
    assert not list(numbering.fresh_gaps(30 * DAY))
    assert len(list(numbering.fresh_gaps(51 * DAY))) == 1


@given(st.integers(1, 1800), st.integers(1, 60))
def test_an_unbroken_series_has_no_gap(start, length):
    assert gaps("|".join(f"No. {n}" for n in range(start, start + length))) == []


@given(st.lists(st.text(max_size=30), max_size=20))
def test_no_title_breaks_the_search(titles):
    numbering = Numbering(Issue(label_of(title, title), "", 0) for title in titles)
    assert not any(map(numbering.is_filled, numbering.fresh_gaps(0)))


def test_a_title_gives_its_number_only_where_it_says_so():
    assert label_of("", "Issue 58, winter") == "Issue 58"
    assert label_of("", "Prices rose 3 per cent in 12 regions") == ""
