import pytest

from accessio.shared.serials.gaps import Issue, gaps_in
from accessio.shared.serials.membership import issue_of, serial_key
from tests.support.published import mods_of


def volumes(*held):
    return [(f"vol. {v}, no. {n}", f"{2000 + v}") for v, numbers in held for n in numbers]


@pytest.mark.parametrize(
    ("issues", "gaps"),
    [
        (["No. 1", "no 2", "3", "#5", "No. 6", "No. 10"], ["no. 4", "nos. 7–9"]),
        (["No. 4", "No. 5/6", "No. 7", "No. 7 (revised)", "No. 8"], []),
        (["2023-01", "2023-02", "2023-04", "2024-02", "2024-03"], ["2023, no. 3", "2024, no. 1"]),
        (["44/2023", "45/2023", "46/2024", "48/2024"], ["2024, no. 47"]),
        (["WP 24-23", "WP 24-24", "WP 24-25", "WP 24-27"], ["24, no. 26"]),
        (["No. 22-123", "No. 22-170", "No. 22-204", "No. 22-260"], []),
        (["No. 1", "No. 2", "No. 3", "No. 2001"], []),
        (["No. 1998", "No. 1999", "No. 2001"], ["no. 2000"]),
        (
            volumes((1, [1, 2, 3, 4]), (2, [1, 2, 3]), (3, [1, 2, 3, 4]), (4, [1])),
            ["vol. 2, no. 4"],
        ),
        (volumes((1, [1, 2, 3]), (4, [1, 2])), ["all of vol. 2–3"]),
        (
            [
                (f"No. {n}", year)
                for year in ("2021", "2022", "2023")
                for n in (1, 2, 3, 4)
                if (year, n) != ("2023", 2)
            ],
            ["2023, no. 2"],
        ),
        (
            [("", f"2024-{month:02}") for month in (1, 2, 3, 5, 6, 7, 10, 11)],
            ["April 2024", "August 2024 to September 2024"],
        ),
        ([("", f"2024-{day}") for day in ("01-31", "03-01", "03-29", "04-30", "05-31")], []),
        ([("", year) for year in ("2018", "2019", "2020", "2022", "2023")], ["2021"]),
        ([("", f"2024-{day}") for day in ("01-03", "01-20", "06-01", "06-09", "11-30")], []),
        ([("", ""), ("Special", "")], []),
    ],
)
def test_gaps_are_named_and_none_is_invented(issues, gaps):
    pairs = [(one, "") if isinstance(one, str) else one for one in issues]
    found = gaps_in([Issue(number, *pair) for number, pair in enumerate(reversed(pairs))])
    assert [gap.name for gap in found] == gaps


SERIES = '<relatedItem type="series"><titleInfo><title>Papers</title>{}</titleInfo>{}</relatedItem>'
DETAIL = '<detail type="{}"><number>{}</number></detail>'


@pytest.mark.parametrize(
    ("title", "more", "place"),
    [
        ("Tides", SERIES.format("<partNumber>12</partNumber>", ""), ("Papers", "12")),
        (
            "Tides",
            SERIES.format(
                "", f"<part>{DETAIL.format('volume', 3)}{DETAIL.format('issue', 4)}</part>"
            ),
            ("Papers", "vol. 3, no. 4"),
        ),
        ("Bulletin No. 46: Tides", "", ("Bulletin", "No. 46")),
        ("Tides", "", None),
    ],
)
def test_a_description_names_its_serial(title, more, place):
    assert issue_of(mods_of(title, more)) == place


def test_a_serial_is_known_by_its_source_and_its_words():
    assert serial_key("a", "Working Papers.") == serial_key("a", "working  papers")
    assert serial_key("a", "Papers") != serial_key("b", "Papers")
