import io
import json
import subprocess
import sys
from dataclasses import asdict

import pikepdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from accessio.shared.describing.front_matter import FrontMatter, Line, Page
from accessio.shared.describing.languages import find_language
from accessio.shared.describing.proposal import describe_pdf, propose
from tests.support.pdfs import line, paragraph, pdf_of, run, scan_of

TITLE = "Flooding in the Lower Sample Valley"
PROSE = "The water in the valley rose for a week, and the data on this are in the tables."


def at(y, text, size=11, x=72):
    return line(x, y, run(text, "H", size))


def body(y=400):
    return paragraph(*[(run(PROSE, "H", 11),)] * 8, y=y, leading=14)


def with_properties(data, **properties):
    with pikepdf.open(io.BytesIO(data)) as pdf:
        for name, value in properties.items():
            pdf.docinfo[f"/{name}"] = value
        pdf.save(saved := io.BytesIO())
    return saved.getvalue()


COVER = (
    at(720, "Department of Sample Waters", 24)
    + at(660, "Working Paper Series", 24)
    + at(560, "Flooding in the Lower", 24)
    + at(530, "Sample Valley", 24)
    + at(495, "Lessons from three wet winters", 16)
    + at(420, "Ann B. Example and Bo van Sample", 13)
    + at(340, "Edited by", 13)
    + at(324, "Cy Test", 13)
    + at(200, "Report No. DSW-24-07")
    + at(170, "March 2024")
)
IMPRINT = body(700) + at(300, "Published: 5 March 2024") + at(280, "ISBN 978-0-306-40615-7")


def test_a_report_is_described_from_its_cover_and_imprint():
    assert asdict(describe_pdf(pdf_of(COVER, IMPRINT + at(260, "ISSN 1234-5678")))) == {
        "title": f"{TITLE}: Lessons from three wet winters",
        "date": "2024-03-05",
        "names": ("Ann B. Example", "Bo van Sample"),
        "publisher": "Department of Sample Waters",
        "language": "eng",
        # The ISSN's check digit is wrong.
        "identifiers": (
            {"type": "isbn", "value": "9780306406157"},
            {"type": "report", "value": "DSW-24-07"},
        ),
        "has_text": True,
    }


def test_a_page_that_is_stored_sideways_reads_the_same():
    with pikepdf.open(io.BytesIO(pdf_of(f"0 1 -1 0 792 0 cm {COVER}", IMPRINT))) as pdf:
        pdf.pages[0].MediaBox, pdf.pages[0].Rotate = [0, 0, 792, 612], 90
        pdf.save(saved := io.BytesIO())
    assert describe_pdf(saved.getvalue()) == describe_pdf(pdf_of(COVER, IMPRINT))


def test_a_memo_has_its_subject_and_its_sender():
    fields = {"TO:": "Bo Sample", "FROM:": "Ann Example, Director", "DATE:": "June 3, 2021"}
    rows = [*fields.items(), ("SUBJECT:", "Closing the lower locks")]
    head = "".join(
        at(660 - 24 * n, a) + at(660 - 24 * n, b, x=180) for n, (a, b) in enumerate(rows)
    )
    page = at(720, "MEMORANDUM", 28) + head + at(575, "for the winter", x=180) + body()
    found = describe_pdf(pdf_of(page))
    assert (found.title, found.names) == (
        "Closing the lower locks for the winter",
        ("Ann Example",),
    )
    assert found.date == "2021-06-03"


def test_an_article_is_not_issued_by_its_authors_employer():
    names = [run(name, "H", 12) + run(mark, "H", 7, rise=5) for name, mark in BYLINE]
    page = (
        at(750, "Journal of Sample Studies", 22)
        + at(725, "https://doi.org/10.5555/jss.2020.14", 8)
        + at(680, TITLE, 18)
        + line(72, 650, *names)
        + at(630, "University of Utopia", 9)
        + at(600, "Received: 2 May 2019 / Accepted: 7 June 2019 / Published: 9 January 2020", 8)
        + at(570, "Abstract")
        + body(550)
        + at(300, "References")
        + at(280, "doi:10.5555/other.1")
    )
    found = describe_pdf(pdf_of(page))
    assert (found.title, found.date, found.publisher) == (TITLE, "2020-01-09", None)
    assert found.names == ("Ann Example", "Bo Sample", "Cy Test")
    assert [each.value for each in found.identifiers] == ["10.5555/jss.2020.14"]


BYLINE = [("Ann Example", "a,b"), (", Bo Sample", "2"), (" Cy Test", "*")]


def test_a_notice_before_the_cover_and_a_templates_title_are_passed_over():
    notice = at(720, "NOTICE", 14) + body(690) + at(500, "Downloaded on 4 May 2026")
    pdf = pdf_of(notice, at(560, TITLE, 24) + at(300, "July 2010"))
    found = describe_pdf(with_properties(pdf, Title="Agency report template", Author="Bo Sample"))
    assert (found.title, found.date, found.names) == (TITLE, "2010-07", ())


def test_running_text_at_the_foot_of_a_page_gives_no_date_and_no_body():
    cited = at(58, "Example (1994) shows more") + at(184, "Office of Locks")
    found = describe_pdf(pdf_of(at(700, TITLE, 18) + body(170) + cited))
    assert (found.date, found.publisher) == (None, None)


def test_a_titles_words_give_nobody_a_role():
    page = at(700, "Dredging under Close Supervision", 18) + at(675, "Ann Example")
    assert describe_pdf(pdf_of(page)).names == ("Ann Example",)


def test_the_parties_to_a_case_are_not_its_authors():
    page = at(700, "Opinion of the Court", 18) + at(650, "Ann Example") + at(630, "v.")
    assert describe_pdf(pdf_of(page + at(610, "Bo Sample"))).names == ()


def test_authors_may_stand_on_the_title_page_overleaf():
    title_page = at(600, TITLE, 16) + at(540, "Ann Example") + at(520, "Bo Sample")
    found = describe_pdf(pdf_of(at(560, TITLE, 30), title_page))
    assert found.names == ("Ann Example", "Bo Sample")


@pytest.mark.parametrize(
    ("printed", "date"),
    [
        ("April 1, 2013, through September 30, 2013", None),
        ("Effective July 1, 2025", None),
        ("Utopia, 2019", "2019"),
        ("© 2018 Sample Society", "2018"),
        ("Date: 03.04.2020", "2020-04-03"),
        ("Date: 03/04/2020", "2020"),
        ("12 février 2022", "2022-02-12"),
    ],
)
def test_only_a_date_of_issue_is_proposed(printed, date):
    assert describe_pdf(pdf_of(at(560, TITLE, 24) + at(300, printed))).date == date


def test_nothing_is_invented_for_plain_text_or_a_scan():
    for pdf in (pdf_of(body(700)), scan_of(pdf_of(COVER))):
        properties = {"Title": "scan_0412.tif", "Author": "Bo Sample", "CreationDate": "D:20200102"}
        found = describe_pdf(with_properties(pdf, **properties))
        assert (found.title, found.date, found.names, found.publisher) == (None, None, (), None)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Le niveau de la rivière est mesuré dans les écluses et sur le pont", "fre"),
        ("Der Pegel wird an der Schleuse und auf der Brücke mit dem Stab gemessen", "ger"),
        ("El nivel del río se mide en las esclusas y en el puente", "spa"),
        ("川の水位は橋で測ります", "jpn"),
        ("Table 12 345", None),
    ],
)
def test_the_language_is_told_by_common_words(text, code):
    assert find_language(text) == code


TOKENS = [
    *"-:,*¹©&(",
    "by",
    "By",
    "Ann",
    "Example",
    "Office",
    "of",
    "2024",
    "May",
    "Subject:",
    "and",
]
LINES = st.builds(
    Line,
    st.lists(st.sampled_from(TOKENS), min_size=1, max_size=5).map(" ".join),
    st.sampled_from([11, 24]),
    st.booleans(),
    st.just(0.1),
    st.just(0.9),
    st.sampled_from([0.1, 0.12, 0.14, 0.16, 0.95]),
    st.just(0.015),
)


@settings(max_examples=200, deadline=None)
@given(st.lists(st.lists(LINES, max_size=6), max_size=2))
def test_any_lines_give_a_proposal_whose_names_are_printed(pages):
    front = FrontMatter([Page(lines, "\n".join(x.text for x in lines)) for lines in pages], {})
    printed = " ".join(page.text for page in front.pages)
    assert all(word in printed for name in propose(front).names for word in name.split())


def test_the_command_goes_on_after_a_bad_file_and_stores_nothing(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf_of(COVER))
    (tmp_path / "b.pdf").write_text("<html>Log in</html>")

    def describe(*words):
        command = [sys.executable, "-m", "accessio", "describe", *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    done = describe("b.pdf", "a.pdf", "--json")
    bad, good = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, bad["error"]) == (1, "b.pdf is a web page, not a PDF")
    assert (good["file"], good["date"]) == ("a.pdf", "2024-03")
    assert good["identifiers"] == [{"type": "report", "value": "DSW-24-07"}]
    assert "  Issued by  Department of Sample Waters\n" in describe("a.pdf").stdout
    assert describe("none.pdf").returncode == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.pdf", "b.pdf"]


def test_real_covers(corpora, tmp_path):
    covers = corpora / "covers"
    found = ({"file": p.name, **asdict(describe_pdf(p))} for p in (covers / "pdfs").iterdir())
    (tmp_path / "found").write_text("\n".join(map(json.dumps, found)))
    scorer = [sys.executable, covers / "score.py", tmp_path / "found", "--json"]
    printed = subprocess.check_output([*scorer, "--gold", covers / "gold.json"])
    fields = json.loads(printed)["fields"]
    for name, least in {"title": 0.9, "date": 0.8, "authors": 0.7, "publisher": 0.5}.items():
        assert fields[name]["right"] >= least * fields[name]["gold"], name
