import json
import shutil
import subprocess
import sys

import pikepdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pikepdf import Dictionary, Name

from accessio.services.linkrobust.documents.block_list import BlockList, parse_entries
from accessio.services.linkrobust.extraction import addresses
from accessio.services.linkrobust.extraction.document import PAGES_AT_A_TIME
from accessio.services.linkrobust.extraction.pages import read_pages
from tests.support.pdfs import BLUE, line, link, paragraph, pdf_of, run, scan_of

FULL = "This line of plain words fills the whole column."


def read(*pages):
    return read_pages(pdf_of(*pages), 1, len(pages))


def urls(*pages):
    return [found.url for found in read(*pages).links]


def filled(end):
    """A line as wide as `FULL` that ends so."""
    return (
        "The data behind this study are open to everyone at"[: len(FULL) - len(end) - 1] + " " + end
    )


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("See https://example.org/a.", ["https://example.org/a"]),
        ("(www.example.org/a), and", ["http://www.example.org/a"]),
        ("[http://example.org/a](accessed May)", ["http://example.org/a"]),
        ("doi:10.1016/S0140-6736(13)61959-5.", ["https://doi.org/10.1016/S0140-6736(13)61959-5"]),
        ("Code: github.com/example/tool", ["http://github.com/example/tool"]),
        (
            "http://example.org/a,https://example.net/b",
            ["http://example.org/a", "https://example.net/b"],
        ),
        (
            "https://web.archive.org/web/2020/http://example.org/",
            ["https://web.archive.org/web/2020/http://example.org/"],
        ),
        ("http://example.org/˜user", ["http://example.org/~user"]),
        ("at https:// example.org/a and", ["https://example.org/a"]),
        ("http://10.0.0.7:8080/private", ["http://10.0.0.7:8080/private"]),
        ("http://domain.tld/a or office@www.example.org, 10.5 mg", []),
    ],
)
def test_an_address_on_one_line(printed, expected):
    assert urls(paragraph(printed)) == expected


@pytest.mark.parametrize(
    ("head", "tail", "expected"),
    [
        (
            "https://doi.org/10.",
            "1016/j.cell.2021.03.042. Next",
            "https://doi.org/10.1016/j.cell.2021.03.042",
        ),
        ("https:", "//example.org/a and so on", "https://example.org/a"),
        ("https://play.exam", "ple.gov/docs and so on", "https://play.example.gov/docs"),
        ("https://example.ac.", "uk/a for details", "https://example.ac.uk/a"),
        ("(https://example.org/", "data) and so on", "https://example.org/data"),
        ("https://example.org/open-", "data for details", "https://example.org/open-data"),
        (
            "https://example.org/publica-",
            "tions/7 for details",
            "https://example.org/publications/7",
        ),
        ("https://example.org/index.", "html for details", "https://example.org/index.html"),
        ("https://doi.org/10.1172/JCI10", "8813", "https://doi.org/10.1172/JCI108813"),
        ("https://example.org/", "and in the library", "https://example.org/"),
        ("https://example.org.", "In the library", "https://example.org"),
        ("https://example.org/gho.", "13. Example A, Office B.", "https://example.org/gho"),
        (
            "https://doi.org/10.1038/261459a0.",
            "Example, A. (1999).",
            "https://doi.org/10.1038/261459a0",
        ),
    ],
)
def test_wording_decides_a_break(head, tail, expected):
    assert urls(paragraph(FULL, filled(head), tail, FULL)) == [expected]


def test_a_line_with_room_left_was_ended_on_purpose():
    rest = ("data.", FULL)
    assert urls(paragraph(FULL, "https://example.org/", *rest)) == ["https://example.org/"]
    assert urls(paragraph(FULL, filled("https://example.org/"), *rest)) == [
        "https://example.org/data"
    ]


@pytest.mark.parametrize(("colour", "path"), [(BLUE, "/Reports"), ("0 0 0", "/")])
def test_a_coloured_address_ends_with_its_colour(colour, path):
    first = ("All of these data are at ", run("https://example.org/", colour=BLUE))
    second = (run("Reports", colour=colour), " give the details")
    assert urls(paragraph(first, second)) == [f"https://example.org{path}"]


def test_a_hyphen_at_the_break_leaves_a_second_reading():
    (found,) = read(paragraph(FULL, filled("https://example.org/hand-"), "book/2", FULL)).links
    assert (found.url, found.alternatives) == (
        "https://example.org/hand-book/2",
        ["https://example.org/handbook/2"],
    )
    assert [round(box.bottom / 12) for box in found.boxes] == [57, 56]


def test_an_address_runs_on_to_the_next_column():
    left = paragraph("The report is online at", "https://example.org/a/", y=100)
    right = paragraph("report_7.pdf and is free", "for all to read.", x=320)
    assert urls(left + right) == ["https://example.org/a/report_7.pdf"]


def test_an_address_stays_in_its_cell():
    first = (
        line(72, 700, "Annual") + line(160, 700, "https://example.org/a/") + line(330, 700, "2019")
    )
    second = line(72, 688, "report") + line(160, 688, "b_7/index") + line(330, 688, "final")
    assert urls(first + second) == ["https://example.org/a/b_7/index"]


def test_numbers_of_lines_and_footnotes_are_not_part_of_it():
    numbered = paragraph(
        f"41 {FULL}", f"42 {filled('https://doi.org/10.1000/')}", "43 xyz123.", f"44 {FULL}"
    )
    noted = line(72, 300, "See https://example.org/a", run("12", size=6, rise=4), " for more.")
    assert urls(numbered + noted) == ["https://doi.org/10.1000/xyz123", "https://example.org/a"]


def test_an_underscore_drawn_as_a_rule():
    words = line(72, 700, "https://example.org/annual") + line(232, 700, "report and more")
    assert urls(words) == ["https://example.org/annual"]
    assert urls(words + "228.6 699.8 3 0.4 re f") == ["https://example.org/annual_report"]


def test_a_line_whose_only_gaps_are_underscores():
    words = line(72, 700, "/C 10 Tf [(https://example.org/a) -500 (b) -500 (c.pdf)] TJ ")
    rules = "199 699.8 3 0.4 re f 210 699.8 3 0.4 re f"
    assert urls(words + rules) == ["https://example.org/a_b_c.pdf"]


def test_line_numbers_in_the_right_margin():
    lines = (FULL, filled("https://example.org/annual_"), "report.html for all the details")
    numbers = (line(372, 700 - 12 * n, run(str(41 + n), size=6)) for n in range(3))
    content = (line(72, 700 - 12 * n, text) + next(numbers) for n, text in enumerate(lines))
    assert urls("".join(content)) == ["https://example.org/annual_report.html"]


def test_the_second_line_of_another_address_is_not_taken():
    last = paragraph(FULL, filled("https://example.org/bill/4174"), y=70)
    other = paragraph((run("Law at ", size=7), "https://example.net/law-"), "104/text.pdf")
    assert urls(last, other) == [
        "https://example.org/bill/4174",
        "https://example.net/law-104/text.pdf",
    ]


def test_a_whole_host_is_not_joined_to_another():
    lines = (FULL, filled("www.example.com"), "intranet.example.gov/a", FULL)
    assert urls(paragraph(*lines)) == ["http://www.example.com", "http://intranet.example.gov/a"]


def test_a_ligature_in_a_font_of_its_own():
    second = (run("fi", font="T"), "eld.2022.7/full")
    assert urls(paragraph(FULL, filled("https://example.org/a/"), second)) == [
        "https://example.org/a/field.2022.7/full"
    ]


def test_stretched_gaps():
    pieces = " -250 ".join(
        f"({piece})" for piece in ["http", "://", "example", ".", "org", "/", "a"]
    )
    assert urls(line(72, 700, f"/C 10 Tf [{pieces}] TJ ", " is the site")) == [
        "http://example.org/a"
    ]


@pytest.mark.parametrize("every", [1, 5])
def test_spaces_without_width(every):
    def spaced(text):
        steps = (text[at : at + every] for at in range(0, len(text), every))
        return f"-6 Tw {run(' '.join(steps))} 0 Tw () Tj "

    first = (FULL[:20] + " at ", spaced("https://doi.org/10.1000/s"))
    second = (spaced("a42-019-7."), " The next words")
    assert urls(paragraph(FULL, first, second)) == ["https://doi.org/10.1000/sa42-019-7"]


def test_turned_text():
    lines = paragraph("Downloaded from https://example.org/a/", "b_7 on 3 May", x=0, y=0)
    assert urls(f"q 0 1 -1 0 40 100 cm {lines} Q") == ["https://example.org/a/b_7"]


def test_ligatures_and_invisible_characters():
    assert addresses.spell("exa\u200bmple.org/\ufb01le\u00ads") == "example.org/files"


@given(
    host=st.from_regex(r"[a-z]{3,9}\.(org|gov|ac\.uk)", fullmatch=True),
    steps=st.lists(
        st.from_regex(r"[a-z]{2,6}[-_.][a-z]{0,3}[0-9]{1,4}", fullmatch=True),
        min_size=1,
        max_size=6,
    ),
    width=st.integers(24, 60),
)
def test_a_coloured_address_survives_wrapping_at_any_letter(host, steps, width):
    url = f"https://{host}/{'/'.join(steps)}"
    text = f"Found at {url}"
    lines = [[run(text[at : at + width], colour=BLUE)] for at in range(0, len(text), width)]
    lines[0] = ["Found at ", run(text[9:width], colour=BLUE)]
    lines[-1].append(" and")
    assert urls(paragraph(*lines)) == [url]


SCRAPS = "http|://|www.|10.|1000/|a.org|/|-|(|)|[|.|,|\n|@|#|%|doi.org/|<|x|7| "


@given(st.lists(st.sampled_from(SCRAPS.split("|")), min_size=5))
def test_whatever_is_printed_gives_only_whole_addresses(words):
    for url in urls(paragraph(*"".join(words).split("\n"))):
        assert addresses.to_url(url) == url


def test_annotations_give_anchor_text_and_merge_with_what_is_printed():
    content = paragraph("the handbook", "https://example.org/a#b", "https://example.org/c")
    found = read(
        (
            content,
            link("https://example.org/handbook", letters=12),
            link("https://example.org/a%23b", y=688, letters=23),
            link("https://example.org/c)", y=676, letters=21),
        )
    )
    assert [(each.url, each.found_by, each.text) for each in found.links] == [
        ("https://example.org/handbook", "annotation", "the handbook"),
        ("https://example.org/a#b", "text+annotation", "https://example.org/a#b"),
        ("https://example.org/c", "text+annotation", "https://example.org/c"),
    ]


def test_a_resolver_written_twice_in_an_annotation():
    doi = "https://doi.org/10.1000/a7"
    assert urls((paragraph(doi), link(f"http://dx.doi.org/{doi}", letters=26))) == [doi]


def test_an_annotation_of_only_the_first_line_is_completed():
    content = paragraph("https://example.org/annual_", "report/7.pdf")
    assert urls((content, link("https://example.org/annual_", letters=27))) == [
        "https://example.org/annual_report/7.pdf"
    ]


@pytest.mark.parametrize(
    "bad",
    [
        link("http://hardware token"),
        link("https://example.org/" + "a" * 9000),
        link("javascript:alert(1)"),
        link(7),
        Dictionary(Subtype=Name.Link, A=Name.Nothing, Rect="nowhere"),
        42,
    ],
    ids=["no host", "too long", "script", "number", "no action", "no annotation"],
)
def test_one_bad_annotation_costs_one_link(bad):
    good = [link(f"https://example.org/{name}", y=y) for name, y in (("a", 500), ("b", 400))]
    assert urls((paragraph("Text"), good[0], bad, good[1])) == [
        "https://example.org/a",
        "https://example.org/b",
    ]


def test_the_block_list_takes_hosts_and_paths():
    blocked = BlockList(
        parse_entries(["# ours", " Example.org  # all", "", "https://example.net/a/"], "list")
    )
    assert "https://www.example.org:8443/x" in blocked
    assert "http://example.net/a?b" in blocked
    assert "http://example.net/ab" not in blocked
    assert "http://notexample.org/" not in blocked


def listed(installation, pdf, *options, status=0):
    path = installation.folder / "paper.pdf"
    path.write_bytes(pdf)
    return installation.json("links", path, *options, status=status)[0]


def test_the_command_joins_across_pages_and_prefers_the_unbroken_form(installation):
    header = line(72, 760, "Bulletin 7")
    pages = [header] * (PAGES_AT_A_TIME - 1) + [
        header
        + paragraph(FULL, filled("https://example.org/articles/"), y=90)
        + line(300, 40, "100"),
        header + paragraph("10.1000/x_1 is the report.", FULL),
        paragraph(FULL, filled("https://example.org/hand-"), "book/2", FULL),
        paragraph("https://example.org/handbook/2", "See https://example.net/blocked"),
    ]
    (installation.folder / "block.txt").write_text("example.net\n")
    found = listed(installation, pdf_of(*pages), "--block-list", "block.txt")
    assert [(each["page"], each["url"]) for each in found["links"]] == [
        (100, "https://example.org/articles/10.1000/x_1"),
        (102, "https://example.org/handbook/2"),
        (103, "https://example.org/handbook/2"),
    ]
    assert found["blocked"] == 1


def test_unreadable_files_get_a_message_and_cost_no_other_file(installation):
    whole = pdf_of(paragraph("https://example.org/a"))
    files = {
        "locked.pdf": (pdf_of("", encryption=pikepdf.Encryption(user="a", owner="b")), "password"),
        "cut.pdf": (whole[:400], "cut off"),
        "page.pdf": (b"<html><body>Not found", "web page"),
        "empty.pdf": (b"", "is empty"),
    }
    for name, (content, _) in {**files, "whole.pdf": (whole, "")}.items():
        (installation.folder / name).write_bytes(content)
    *failed, good = installation.json("links", *files, "whole.pdf", status=1)
    for result, (name, (_, cause)) in zip(failed, files.items(), strict=True):
        assert name in result["error"] and cause in result["error"]
    assert len(good["links"]) == 1
    assert "gone.pdf does not exist" in installation.run("links", "gone.pdf", status=2).stderr


def test_a_scan_is_read_by_ocr_or_reported(installation):
    assert shutil.which("tesseract")
    scan = scan_of(
        pdf_of(line(72, 700, run("The data are at https://example.org/data today.", "T", 14)))
    )
    (found,) = listed(installation, scan)["links"]
    assert (found["url"], found["found_by"]) == ("https://example.org/data", "ocr")
    _, left, bottom, right, top = found["boxes"][0]
    assert 150 < left < 170 < 280 < right and bottom < 704 < top

    installation.settings["tesseract"] = "no-such-program"
    unread = listed(installation, scan, status=1)
    assert not unread["complete"] and "no text layer" in unread["problems"][0]["message"]


@pytest.mark.parametrize(
    ("folder", "options", "least"),
    [("pdfs", [], 0.975), ("annotated", ["--annotated", "--subset"], 0.995)],
)
def test_real_documents(installation, corpora, folder, options, least):
    corpus = corpora / "pdf-links"
    found = installation.json("links", "--ocr-pages", 0, *sorted((corpus / folder).glob("*.pdf")))
    predictions = installation.folder / "predictions.json"
    predictions.write_text(
        json.dumps({r["file"]: [each["url"] for each in r["links"]] for r in found})
    )
    scorer = [sys.executable, "-B", corpus / "score.py", predictions, "--json", *options]
    assert json.loads(subprocess.check_output(scorer))["f1"] >= least
