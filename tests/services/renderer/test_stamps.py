import io
import itertools
import time
from calendar import timegm

import pikepdf
import pytest

from accessio.services.renderer.stamps import without_stamps
from tests.support.documents import make_pdf, page, saved
from tests.support.pdfs import link, paragraph, pdf_of

pytestmark = pytest.mark.anyio

FETCHED = timegm((2027, 1, 4, 13, 40, 7))
EARLIER = "Downloaded from journal.example by 198.51.100.7 on 9 May 2025"


def today():
    day = time.strftime("%d %B %Y", time.gmtime())
    return f"Downloaded from journal.example by 203.0.113.20 on {day}"


def stamped(words, link="", turn="1 0 0 1", **content):
    with pikepdf.open(io.BytesIO(make_pdf(pages=2, **content))) as pdf:
        for sheet in pdf.pages:
            sheet.contents_add(f" BT /F 8 Tf {turn} 30 30 Tm ({words}) Tj ET".encode())
            action = {"/S": pikepdf.Name.URI, "/URI": f"https://journal.example/?{link}"}
            note = pikepdf.Dictionary(Subtype=pikepdf.Name.Link, Rect=[0, 0, 9, 9], A=action)
            sheet.Annots = [pdf.make_indirect(note)]
        return saved(pdf)


@pytest.mark.parametrize(
    "text",
    [
        "Downloaded from https://journal.example/a/1 by guest on 04 January 2027",
        "This content downloaded from 203.0.113.9 on Mon, 04 Jan 2027 13:40:07 UTC",
        "DATE DOWNLOADED: Mon Jan 4 08:40:07 2027",
        "Downloaded on January 4,2027 at 13:40:07 UTC",
        "Accessed 1/4/2027, 7:10 PM",
        "Library on [04/01/2027]. Downloaded 04/01/27",
        "Heruntergeladen am 4. Januar 2027",
        "Kopio 2027-01-04T13:40:07Z",
    ],
)
def test_the_moment_of_the_fetch_is_a_stamp(text):
    rest = without_stamps(text, FETCHED)
    assert rest.endswith("\0") and "203.0" not in rest


@pytest.mark.parametrize(
    "text",
    [
        "The hearing is on January 4, 2027 at 13:40",
        "Downloaded 1,204 times",
        "Data retrieved on 4 December 2026",
        "Printed notice: we meet on 4 January 2027 at 10:00",
        "The malware was downloaded from 203.0.113.9",
    ],
)
def test_other_figures_are_content(text):
    assert without_stamps(text, FETCHED) == text


@pytest.mark.parametrize("turn", ["1 0 0 1", "0 1 -1 0"], ids=["footer", "margin"])
async def test_a_download_stamp_is_no_revision_and_hides_none(renderer, site, turn):
    site["/a.pdf"], url = stamped(EARLIER, turn=turn), site.url("/a.pdf")
    held = await renderer.capture(url)
    held.document.captured_at = None  # as in format 1
    site["/a.pdf"] = stamped(today(), turn=turn)
    same = await renderer.capture(url, known=[held])
    assert (same.result, same.document.sha256) == ("same", held.document.sha256)
    for change in ({"figure": "4.3"}, {"bar": 41}, {"pixel": 200}):
        site["/a.pdf"] = stamped(today(), turn=turn, **change)
        assert (await renderer.capture(url, known=[same])).result == "stored", change


async def test_what_differs_between_two_fetches_is_a_stamp(renderer, site):
    numbers, figures, url = itertools.count(98), itertools.repeat("4.2"), site.url("/a.pdf")
    site["/a.pdf"] = lambda _: stamped(
        f"Copy {next(numbers)}", link=f"t={next(numbers)}", figure=next(figures)
    )
    held = await renderer.capture(url)
    assert (await renderer.capture(url, known=[held])).result == "same"
    # A correction, also while one of the publisher's servers lacks it.
    for values in (["4.3"], ["4.3", "4.2"]):
        figures = itertools.cycle(values)
        assert (await renderer.capture(url, known=[held])).result == "stored"


async def test_stamped_parts_do_not_revise_their_issue(renderer, site):
    site["/a.pdf"], site["/b.pdf"] = stamped(EARLIER), make_pdf("1")
    urls = [site.url("/a.pdf"), site.url("/b.pdf")]
    held = await renderer.capture(*urls)
    site["/a.pdf"] = stamped(today())
    assert (await renderer.capture(*urls, known=[held])).result == "same"


async def test_a_stamp_on_a_page_is_no_revision(renderer, site):
    site["/news"], url = page(f"<p>{EARLIER}"), site.url("/news")
    held = await renderer.capture(url)
    for body, before, result in [
        (today(), "", "same"),
        (today().replace("113.20", "113.21"), "<header>Closed today</header>", "same"),
        (f"{today()}<p>Corrected", "", "stored"),
    ]:
        site["/news"] = page(f"<p>{body}", before=before)
        held = await renderer.capture(url, known=[held])
        assert held.result == result


async def test_stamps_on_a_cover_sheet_in_links_and_in_notes(renderer, site):
    def article(stamp, views, visit, figure="4.2", target="1"):
        note = pikepdf.Dictionary(
            Subtype=pikepdf.Name.FreeText, Rect=[20, 20, 500, 40], Contents=stamp, DA="/Helv 8 Tf"
        )
        cover = paragraph(
            f"Growth of {figure} percent", stamp, f"Article views: {views}", leading=30
        )
        onward = link(f"https://journal.example/{target};jsessionid={views}?t={visit}")
        return pdf_of((cover, onward), (paragraph("The article"), note))

    site["/a.pdf"], url = article(EARLIER, 98, 1746748800), site.url("/a.pdf")
    held = await renderer.capture(url)
    now = today().replace(" by ", " by the College Library at "), "1,204", int(time.time())
    for change, result in (
        ({}, "same"),
        ({"figure": "4.3"}, "stored"),
        ({"target": "2"}, "stored"),
    ):
        site["/a.pdf"] = article(*now, **change)
        assert (await renderer.capture(url, known=[held])).result == result, change
