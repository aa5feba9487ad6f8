"""What shows which lines are the title. A row is (points from the top, text, size[, left])."""

import pytest

from accessio.shared.describing.proposal import describe_pdf
from tests.support import pdfs

TITLE = "Flooding in the Lower Sample Valley"
HEAD = (200, TITLE, 20)
PROSE = [
    (400 + 13 * n, f"The water in the valley rose for a week, as is shown in table {n} below", 10)
    for n in range(26)
]
SECTIONS = ["Where the Water Went", "What the Keepers Did", "Gates", "Weirs", "Costs", "Thanks"]
CONTENTS = [
    row
    for n, name in enumerate(SECTIONS)
    for row in ((100 + 40 * n, name, 14), (100 + 40 * n, str(n + 2), 14, 520))
]


def described(*pages):
    def line(y, text, size, left=60):
        return pdfs.line(left, 792 - y, pdfs.run(text, "H", size))

    return describe_pdf(pdfs.pdf_of(*("".join(line(*row) for row in rows) for rows in pages)))


@pytest.mark.parametrize("y", [40, 150, 770])
def test_lines_that_are_repeated_as_one_are_one_title(y):
    cover = [HEAD, (300, "Utopia, 2011-2014", 11)]
    whole = f"{TITLE}: Utopia, 2011-2014"
    assert described(cover, PROSE).title == TITLE
    assert described(cover, [(y, whole, 9), *PROSE]).title == whole


def test_a_running_head_brings_in_the_line_above():
    whole = f"Wet feet again: {TITLE}"
    cover = [(100, "Wet feet again", 11), HEAD]
    assert described(cover, [(770, f"2 | {whole}", 9), *PROSE]).title == whole


@pytest.mark.parametrize("other", ["March 2020", "Lock Office", "Working Paper 12", "Bo Test"])
def test_a_running_head_brings_in_no_date_body_series_or_name(other):
    assert described([HEAD, (300, other, 11)], [(40, f"{TITLE} {other}", 9)]).title == TITLE


def test_a_cover_that_cites_itself_beats_a_heading_overleaf():
    cover = [(700, f"Suggested citation: Example, 2020, “{TITLE}.”", 8)]
    assert described(cover, [(100, "What the Keepers Found", 24), *PROSE]).title == TITLE


def test_no_title_is_taken_from_the_contents_or_what_follows_them():
    assert described(CONTENTS, [(100, SECTIONS[0], 24), *PROSE]).title is None
    dotted = [(100 + 40 * n, f"{name} .......... {n + 2}", 14) for n, name in enumerate(SECTIONS)]
    assert described(dotted, [(100, SECTIONS[0], 24), *PROSE]).title is None
    assert described([(50, TITLE, 20), *CONTENTS]).title == TITLE


@pytest.mark.parametrize(
    "rows",
    [
        [HEAD, (223, "National Office of Sample Locks and Weirs (NOSLW)", 20)],
        [HEAD, (238, "Contents", 20)],
        [(120, "Sample proposition", 26), (150, "2019/20:17", 26), HEAD],
        [(140, "CHAPTER 1", 28), HEAD],
        [(140, "JOINT MEDIA RELEASE", 28), HEAD],
        [HEAD, (228, "Executive Summary, December 2019", 16)],
    ],
)
def test_a_body_or_a_label_stays_out_of_the_title(rows):
    assert described(rows).title == TITLE


def test_a_line_that_stands_further_off_than_the_rest_is_a_part_of_its_own():
    rows = [(160, "Wet feet again", 20), (200, "Flooding in the Lower", 20), (222, "Valley", 20)]
    assert described(rows).title == "Wet feet again: Flooding in the Lower Valley"


def test_the_largest_words_of_a_cover_lead_though_they_look_like_a_name():
    rows = [(300, "WESTBY QUAY", 50), (520, "Regional scheme on wet feet", 24)]
    assert described(rows).title == "WESTBY QUAY"


def test_a_single_word_takes_its_subtitle_however_small():
    rows = [(100, "WEIR", 36), (118, "A practical guide", 9), (131, "for narrow boats", 9)]
    assert described(rows).title == "WEIR: A practical guide for narrow boats"


def test_a_title_in_capitals_may_end_in_a_full_stop():
    title = "Using Sonar to Find and Measure Floods in Westby, Utopia."
    assert described([(100, title, 14), (300, "Submitted to the keepers", 12)]).title == title


def test_a_short_word_that_is_not_bold_does_not_end_a_bold_title():
    texts = [("Flooding of fields", 2), ("in", 0), ("Lower Sample Valley", 2)]
    page = "".join(
        f"q {mode} Tr {pdfs.line(60, 600 - 30 * n, pdfs.run(text, 'H', 20))} Q "
        for n, (text, mode) in enumerate(texts)
    )
    assert describe_pdf(pdfs.pdf_of(page)).title == "Flooding of fields in Lower Sample Valley"


def test_names_far_beneath_the_authors_and_a_weekday_are_not_theirs():
    rows = [HEAD, (240, "Ann Example Friday, May 8, 2020", 11), (600, "Bo Sample, Cy Test,", 11)]
    assert described(rows).names == ("Ann Example",)


@pytest.mark.parametrize(
    ("texts", "body"),
    [
        (["Westby Institute Working Paper 12"], "Westby Institute"),
        (["Prepared for", "Westby Institute"], None),
    ],
)
def test_a_body_issues_its_series_but_not_what_is_prepared_for_it(texts, body):
    rows = [(400 + 14 * n, text, 11) for n, text in enumerate(texts)]
    assert described([HEAD, *rows]).publisher == body
