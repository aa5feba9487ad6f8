import pytest

from accessio.services.crawler.documents.rules import USUAL_RULES, Rules, checked_rules
from accessio.shared.describing.pages import read_links
from accessio.shared.describing.proposal import describe_file, describe_pdf
from accessio.shared.describing.stand_ins import is_stand_in, title_in
from accessio.shared.errors import BadInput
from accessio.shared.records.comparing import address_variants
from tests.support.office_files import make_docx, make_xlsx, packed
from tests.support.pdfs import line, pdf_of, run

PROPERTIES = "<title>Weir budget</title><creator>Ann Example</creator>"


@pytest.mark.parametrize(
    ("title", "name", "expected"),
    [
        ("vr", "vr.pdf", True),
        ("Download", "a.pdf", True),
        ("doc 0412", "a.pdf", True),
        ("[Untitled]", "a.pdf", True),
        ("Budget 2020.pdf", "a.pdf", True),
        ("rpt_final_v2", "a.pdf", True),
        ("Annual Report", "Annual_Report.pdf", False),
        ("19-1234", "19-1234.pdf", False),
        ("Новости", "a.pdf", False),
        ("Index", "a.pdf", False),
    ],
)
def test_a_stand_in_is_told_from_a_title(title, name, expected):
    assert is_stand_in(title, f"https://a.example/{name}") is expected


def test_a_link_loses_what_it_says_of_the_file():
    assert title_in("Download the Water Plan 2020 (PDF, 1.2 MB)") == "Water Plan 2020"
    assert title_in("Open Government Plan [PDF]") == "Open Government Plan"
    assert title_in("Click here (PDF)") is None


def test_a_bare_link_takes_the_words_of_its_row():
    page = b"<table><tr><td>2020<td>Survey of the northern weirs<td><a href=a.pdf>PDF</a></table>"
    found = read_links(page, "text/html", "https://a.example/")
    assert found.texts == {"https://a.example/a.pdf": "Survey of the northern weirs"}


@pytest.mark.parametrize(
    ("beside", "expected"),
    [
        ("<a href=permit.pdf>Permit application form</a>", "click here"),
        ("<a href=http://[/permit.pdf>Permit application form</a>", "Permit application form"),
        ("<a href=a.docx>Survey of weirs</a>", "Survey of weirs"),
        ("<a href=survey.html>Survey of weirs</a>", "Survey of weirs"),
    ],
)
def test_a_bare_link_does_not_take_another_documents_name(beside, expected):
    page = f"<p><a href=a.pdf>click here</a> {beside}".encode()
    found = read_links(page, "text/html", "https://a.example/")
    assert found.texts["https://a.example/a.pdf"] == expected


@pytest.mark.parametrize(
    ("path", "link", "is_passed"),
    [
        ("forms/a.pdf", "", True),
        ("w-9.pdf", "", True),
        ("a.pdf", "Dog licence application form (PDF)", True),
        ("Form1040.pdf", "", True),
        ("reform.pdf", "Forms of local government", False),
        ("platform/a.pdf", "Application of nitrogen to pasture", False),
    ],
)
def test_the_usual_rules_pass_over_forms_alone(path, link, is_passed):
    url, name = f"https://a.example/{path}", path.rpartition("/")[2]
    assert bool(Rules(USUAL_RULES).passing_over(url, name, link, None)) is is_passed


def test_a_rule_without_a_word_is_refused():
    with pytest.raises(BadInput, match="has no word"):
        checked_rules(["* *"])


def test_an_address_is_sought_in_its_usual_variants():
    variants = address_variants("https://www.a.example/My%20Report.pdf?utm_source=x&id=3")
    assert "http://a.example/My%20Report.pdf?id=3" in variants
    assert not any("id=3" not in variant for variant in variants)
    assert "https://a.example/a.pdf" in address_variants("https://a.example/a.pdf?download=1&ver=2")
    # Here the parameter is all that tells the file from the page that lists it.
    assert "https://a.example/list" not in address_variants("https://a.example/list?download=12")


def test_a_word_file_is_read_by_its_styles(tmp_path):
    def paragraph(text, style=""):
        return f'<p><pPr><pStyle w:val="{style}"/></pPr><r><t>{text}</t></r></p>'

    body = paragraph("Office of Sample Roads") + paragraph("Bridges at risk", "Titel")
    body += paragraph("By Ann B. Example") + paragraph("4 July 2023")
    uri = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    names = f'xmlns="{uri}" xmlns:w="{uri}"'
    style = '<style w:styleId="Titel"><name w:val="Title"/></style>'
    members = {
        "word/document.xml": f"<document {names}>{body}</document>",
        "word/styles.xml": f"<styles {names}>{style}</styles>",
    }
    (path := tmp_path / "a").write_bytes(packed(members))
    found = describe_file(path, "a.docx")
    assert (found.title, found.date) == ("Bridges at risk", "2023-07-04")
    assert (found.names, found.publisher) == (("Ann B. Example",), "Office of Sample Roads")


def test_properties_give_what_the_first_lines_do_not(tmp_path):
    (path := tmp_path / "a").write_bytes(make_docx("Dear colleagues,", saved=PROPERTIES))
    found = describe_file(path, "a.docx")
    assert (found.title, found.names) == ("Weir budget", ("Ann Example",))


def test_a_gazette_notice_has_its_title_above_its_agency():
    above = [(740, "Proposed Rules", 24), (660, "Weirs; Sample", 9), (650, "Valley", 9)]
    notice = (line(72, y, run(t, "H", s)) for y, t, s in [*above, (632, "AGENCY: Weirs Board", 9)])
    assert describe_pdf(pdf_of("".join(notice))).title == "Weirs; Sample Valley"


def test_a_bare_table_has_no_title(tmp_path):
    (path := tmp_path / "a").write_bytes(make_xlsx([["County name", "Rain"], ["North", 7]]))
    assert describe_file(path, "a.xlsx").title is None


@pytest.mark.parametrize(
    ("text", "field", "expected"),
    [
        ("Atlanta CBSA", "names", ()),
        (
            "Ann B. Example,1 Bo Sample,2 and Cy Test1",
            "names",
            ("Ann B. Example", "Bo Sample", "Cy Test"),
        ),
        ("November - 2015", "date", "2015-11"),
        ("Minutes of the meeting held on Tuesday 5 May 2015 in the hall", "date", "2015-05-05"),
        ("City of Sampleton", "publisher", "City of Sampleton"),
        ("Sample Rice Association (SRA)²", "publisher", "Sample Rice Association"),
    ],
)
def test_a_line_beneath_the_title(text, field, expected):
    cover = line(72, 700, run("Weirs of the north", "H", 24)) + line(72, 600, run(text, "H", 11))
    assert getattr(describe_pdf(pdf_of(cover)), field) == expected
