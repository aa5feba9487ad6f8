import pytest
from msgspec.structs import replace

from accessio.services.renderer.handlers import answer
from accessio.services.renderer.pieces import PieceMaker
from accessio.shared.records.captures import Outcome
from accessio.shared.records.drafts import Capture
from tests.support.documents import PROSE, make_pdf, page, png
from tests.support.office_files import make_docx, make_xlsx, packed
from tests.support.site import Reply

pytestmark = pytest.mark.anyio

PDF, MINUTES = make_pdf(), make_docx("Carried 5 to 2")


def labelled(body, kind):
    return Reply(body, headers={"Content-Type": kind})


@pytest.mark.parametrize(
    ("path", "body", "extension", "puid"),
    [
        ("/get", MINUTES, "docx", "fmt/412"),  # labelled as HTML
        ("/all.zip", packed({"a.pdf": PDF}), "zip", "x-fmt/263"),
        ("/t.csv", b"note,value\n<p>Not found</p>,404\n", "csv", "x-fmt/18"),
        ("/chart.png", png("red"), "png", "fmt/11"),
        ("/a.pdf", PDF, "pdf", "fmt/17"),
    ],
    ids=range(5),
)
async def test_any_format_is_kept_as_served(renderer, site, path, body, extension, puid):
    site[path] = body
    outcome = await renderer.capture(site.url(path), refill={})
    document = outcome.document
    assert await renderer.pdf(outcome) == body
    assert (document.extension, document.puid) == (extension, puid)
    assert abs(document.captured_at - site.requests[0].at) < 5


@pytest.mark.parametrize(
    ("path", "reply", "cause"),
    [
        ("/t.xlsx", labelled(page(), "text/html"), "a web page instead of the file"),
        ("/t.csv", page(), "a web page instead of the file"),
        ("/t.csv", "File missing", "“File missing”"),
        ("/m.docx", "File missing", "is not a .docx file"),
        ("/m.docx", MINUTES[:-40], "cut off"),
        ("/a.pdf", png("grey"), "is not a PDF"),
        ("/get", labelled("No such id", "text/plain"), "“No such id”"),
        ("/t.json", '{"error": "No such table"}', "message instead of a file"),
        ("/t.xml", "<Error><Code>NoSuchKey</Code></Error>", "message instead of a file"),
    ],
    ids=range(9),
)
async def test_an_error_in_place_of_a_file_is_a_failure(renderer, site, path, reply, cause):
    site[path] = reply
    assert cause in (await renderer.capture(site.url(path))).problem


async def test_each_file_is_watched_and_fails_alone(renderer, site):
    site["/paper"] = page('<a href="/a.pdf">Paper</a>')
    site["/a.pdf"], site["/m"], site["/t.xlsx"] = PDF, MINUTES, make_xlsx([[4.2]])
    files = [site.url(path) for path in ("/m", "/late.pdf", "/t.xlsx")]

    paper = [site.url("/paper")]

    async def again(*known, main=paper):
        outcome = await renderer.capture(*main, files=files, known=known, follow="a")
        return outcome, [one.result for one in (outcome, *outcome.files)]

    first, results = await again()
    assert results == ["stored", "stored", "failed", "stored"]
    held = [first, first.files[0], first.files[2]]

    site["/m"] = make_docx("Carried| 5 to 2", saved="2027")
    site["/late.pdf"], site["/t.xlsx"] = make_pdf("1"), make_xlsx([[4.3]])
    second, results = await again(*held)
    assert results == ["same", "same", "stored", "stored"]
    kept, was = second.files[0].document, first.files[0].document
    assert (kept.sha256, kept.captured_at) == (was.sha256, was.captured_at)

    del site.pages["/paper"]
    site["/m"] = page()
    for main in ([], paper):
        third, results = await again(second, *second.files, main=main)
        assert results == ["failed", "failed", "same", "same"]
        assert "web page instead of the file" in third.files[0].problem


async def test_text_that_is_held_as_a_print_stays_one(renderer, site, tmp_path):
    site["/notice.txt"], url = PROSE, site.url("/notice.txt")
    maker = PieceMaker(renderer.context, Capture(), "earlier", pdf_only=True)
    held = Outcome(result="stored", document=(await maker.make(url, tmp_path / "a")).document)
    held.document.seen_sha256 = None
    assert held.document.printed
    assert (await renderer.capture(url, known=[held])).result == "same"


async def test_a_word_file_cannot_be_merged(renderer, site):
    site["/a.pdf"], site["/m.docx"] = PDF, MINUTES
    outcome = await renderer.capture(site.url("/a.pdf"), site.url("/m.docx"))
    assert "m.docx is neither a PDF nor a web page" in outcome.problem


@pytest.mark.parametrize(
    ("disposition", "filename"),
    [
        ('attachment; filename="Annual report.PDF"', "Annual_report.pdf"),
        ("inline; filename*=UTF-8''%E5%B9%B4%E6%8A%A5.pdf; filename=a.pdf", "年报.pdf"),
        ("attachment; filename=../../etc/passwd", "passwd.pdf"),
        ("inline", "View.pdf"),
    ],
)
async def test_the_server_names_a_file_that_its_address_does_not(
    renderer, site, disposition, filename
):
    site["/View.ashx"] = Reply(PDF, headers={"Content-Disposition": disposition})
    order = renderer.order(site.url("/View.ashx?ID=1"))
    assert (await answer(renderer.context, order, None)).draft.filename == "a.pdf"
    order.draft = replace(order.draft, filename="View.pdf", has_stand_in_name=True)
    assert (await answer(renderer.context, order, None)).draft.filename == filename
