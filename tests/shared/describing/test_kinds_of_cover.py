"""Each kind of cover that once misled the rules, as lines of (points from the top, text, size)."""

import pytest

from accessio.shared.describing.front_matter import FrontMatter, Line, Page
from accessio.shared.describing.proposal import describe_pdf, propose
from tests.support import pdfs

TITLE = "Flooding in the Lower Sample Valley"
HEAD = (200, TITLE, 24)
PROSE = "The water in the valley rose for a week, and the data on this are in the tables below"


def page(*rows):
    def line(y, text, size=11):
        return Line(text, size, False, 0.1, 0.1 + len(text) * size / 1400, y / 792, size / 792)

    lines = [line(*row) for row in sorted(rows)]
    return Page(lines, "\n".join(each.text for each in lines))


def prose(top=320, lines=26):
    return [(top + 14 * n, f"{PROSE} {'ab'[n % 2]}") for n in range(lines)]


def described(*pages, **properties):
    return propose(FrontMatter([page(*rows) for rows in pages], properties))


@pytest.mark.parametrize(
    ("rows", "title"),
    [
        (
            [(160, "HANDBOOK", 28), (205, "FOR", 20), (250, "LOCK KEEPERS ON DUTY", 28)],
            "HANDBOOK FOR LOCK KEEPERS ON DUTY",
        ),
        ([HEAD, (240, "in cooperation with", 16), (260, "the keepers", 16)], TITLE),
        ([HEAD, (240, "Hereby presented to", 16)], TITLE),
        ([(170, "Technical Note 14-2", 24), HEAD], TITLE),
        ([(170, "Doctoral Thesis", 24), HEAD], TITLE),
        ([(100, "Trabajo Fin de Grado", 28), HEAD], TITLE),
        ([(170, "Annual Report 2020", 24), (300, "Locks and weirs", 12)], "Annual Report 2020"),
        ([(200, "Inspection-Report Weirs 08.2017", 20)], "Inspection-Report Weirs 08.2017"),
        (
            [(200, "Upper Weir", 30), (235, "Safety Assessment", 18)],
            "Upper Weir: Safety Assessment",
        ),
    ],
)
def test_a_title_is_one_whole_phrase(rows, title):
    assert described(rows).title == title


@pytest.mark.parametrize(
    "title",
    [
        "FY 2021 Budget",
        "Report to Congress on Water Quality",
        "Building a Better Government",
        "School to Work Transitions",
        "Forecasting with Time Series",
        "Using the ISBN in Libraries",
    ],
)
def test_a_title_may_look_like_a_date_a_body_or_a_series(title):
    overleaf = [(80, "Why the locks matter to us", 16), *prose()]
    assert described([(200, title, 26)], overleaf).title == title


def test_a_cover_that_says_little_beats_a_heading_overleaf():
    cover = [(620, "2016", 24), (655, "Executive Summary", 24)]
    assert described(cover, [HEAD, *prose()]).title == "2016 Executive Summary"


@pytest.mark.parametrize(
    ("byline", "names"),
    [
        (["Bin Example and Ann Das"], ["Bin Example", "Ann Das"]),
        (["Ann B.Example -Test"], ["Ann B. Example-Test"]),
        (["Ann Kim, Bo d’Exemple and Cy al-Test"], ["Ann Kim", "Bo d’Exemple", "Cy al-Test"]),
        (["von Ann Example"], ["Ann Example"]),
        (["Ann Example <ann@example.org>"], ["Ann Example"]),
        (["Sample Springs, Colorado"], []),
        (["Key Findings"], []),
        (["Sample Springs, NC"], []),
        (["Ann EXAMPLE∗1, Bo SAMPLE†2"], ["Ann EXAMPLE", "Bo SAMPLE"]),
        (
            ["Ann Example, Bo Sample, Cy Test", "Di Probe, Ed Muster"],
            ["Ann Example", "Bo Sample", "Cy Test", "Di Probe", "Ed Muster"],
        ),
        (["Am Montag, dem ersten, wurde in den Schleusen gemessen"], []),
        (["Dr.-Ing. Ann Example"], ["Ann Example"]),
        (["Ann Example, Bo Sample, Cy Week"], ["Ann Example", "Bo Sample", "Cy Week"]),
        (
            ["Ann Example, Bo Sample, Cy Test", "Utopian Hydraulics Centre, Sampletown"],
            ["Ann Example", "Bo Sample", "Cy Test"],
        ),
        (["Ann Example, Governor", "Bo Sample", "Secretary of Waters"], []),
        (["Gravel Dredging & Silt Sampling Program"], []),
        (["Samplelab SAS"], []),
        (["Upper Lock", "Lower Lock", "Sample Lock"], []),
        (["Example, A. B., Sample, B., & Test, C. (1998). Weirs."], []),
    ],
)
def test_authors_are_told_from_what_looks_like_them(byline, names):
    rows = [(250 + 16 * n, text, 13) for n, text in enumerate(byline)]
    assert list(described([HEAD, *rows, *prose(500, 5)]).names) == names


def test_a_name_far_above_the_title_counts_if_it_is_given_twice():
    cover = [(40, "Ann Example", 13), (60, "Second year", 13), HEAD]
    assert described(cover).names == ()
    assert described(cover, Author="Ann Example").names == ("Ann Example",)


@pytest.mark.parametrize(
    ("texts", "date"),
    [
        (["May 2019 | Volume 6, Issue 2"], "2019-05"),
        (["Next release: 12 April 2020"], None),
        (["For release 8:30 a.m. (ET) Friday, March 6, 2020"], "2020-03-06"),
        (["Working Paper No. 12, March 2020"], "2020-03"),
        (["Tag der mündlichen Prüfung: 12.03.2020"], "2020-03-12"),
        (["Approved by the Board on March 12, 2020"], "2020-03-12"),
        (["March/April 2020"], "2020-03"),
        (["© 2018-2020 Samplelab"], "2020"),
        (["Second edition 2020"], "2020"),
        (["arXiv:2003.01234v1 [cs.CL] 12 Mar 2020"], "2020-03-12"),
        (["Version 2.0.1, March 2020"], "2020-03"),
        (["Submitted: 4 May 2020"], "2020-05-04"),
        (["Submitted: 4 May 2020", "Accepted: 6 June 2020"], None),
        (["Suggested citation:", "Example, A., 2017, Flooding in the valley, 40 p."], "2017"),
        ([PROSE, "2001)."], None),
        (["Revision History", "3 May 2018", "9 June 2021", "4 April 2019"], "2021-06-09"),
    ],
)
def test_the_date_is_that_of_this_issue(texts, date):
    assert described([HEAD, *((400 + 14 * n, t) for n, t in enumerate(texts))]).date == date


@pytest.mark.parametrize(
    ("texts", "body"),
    [
        (["Developed by the", "Lock Safety Workgroup"], "Lock Safety Workgroup"),
        (["Bank of Utopia • 1 Sample Street • Sampletown"], "Bank of Utopia"),
        (["Office of Locks (OL)"], "Office of Locks"),
        (["Instituto Nacional de Esclusas"], "Instituto Nacional de Esclusas"),
        (["Technische Universität Musterstadt"], "Technische Universität Musterstadt"),
        (["Provverket"], "Provverket"),
        (["Samplelab", "www.samplelab.example"], "Samplelab"),
        (["Samplelab"], None),
        (["© 2020 Samplelab"], "Samplelab"),
        (["Photograph © Samplelab"], None),
        (["© 2020 The Authors"], None),
        (["From: Ann Example on behalf of the Lock Testing Program"], "Lock Testing Program"),
        (["This report was prepared by the Office of Locks in a wet year."], "Office of Locks"),
        (["University of Utopia."], None),
        (["Issued by", "Comments"], None),
        (["To", "Committee on Locks"], None),
        ([f"{PROSE} at the Utopia", "School of Waters"], None),
        (["It went to the Lock Authority, and so on."] * 3, None),
    ],
)
def test_a_body_is_proposed_only_where_it_stands_as_the_issuer(texts, body):
    assert described([HEAD, *((600 + 14 * n, t) for n, t in enumerate(texts))]).publisher == body


def test_a_body_that_heads_a_section_did_not_issue_the_work():
    rows = [HEAD, *prose(240, 14), (460, "Office of Locks", 13), *prose(490, 14)]
    assert described(rows).publisher is None


def test_the_employers_of_several_authors_did_not_issue_their_paper():
    texts = ["Ann Example", "University of Utopia", "Bo Sample", "Bank of Utopia"]
    rows = [HEAD, *((260 + 20 * n, text) for n, text in enumerate(texts))]
    assert described(rows).publisher is None
    imprint = [(500, "Working Paper 7"), (740, "Sample Research Institute")]
    assert described(rows + imprint).publisher == "Sample Research Institute"


def test_the_author_property_names_a_body_only_if_the_pages_bear_it_out():
    stated = {"Author": "Office of Sample Locks"}
    assert described([HEAD], **stated).publisher is None
    rows = [HEAD, (400, "Write to OSL for more")]
    assert described(rows, **stated).publisher == "Office of Sample Locks"


def test_minutes_have_the_day_in_their_title():
    title = (100, "MINUTES OF THE MEETING OF WEDNESDAY 11TH AUGUST 2010", 16)
    assert described([title, (400, "July 2010")]).date == "2010-08-11"


def test_a_journals_running_head_gives_the_year_in_which_the_file_was_made():
    rows = [(140, "Sample Studies 321 (2004) 5 – 12", 8), HEAD]
    assert described(rows, CreationDate="D:20040501").date == "2004"
    assert described(rows, CreationDate="D:20200501").date is None


def test_accents_that_are_drawn_apart_join_the_letters_beneath_them():
    name = pdfs.line(72, 500, "Jose Gunther") + pdfs.line(90, 500, "´") + pdfs.line(108, 500, "¨")
    cover = pdfs.line(72, 560, pdfs.run(TITLE, "H", 24)) + name
    assert describe_pdf(pdfs.pdf_of(cover)).names == ("José Günther",)
