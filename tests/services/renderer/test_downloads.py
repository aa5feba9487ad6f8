import io

import pikepdf
import pytest
from msgspec import msgpack
from msgspec.structs import replace

from accessio.services.renderer.handlers import capture_documents
from accessio.shared.queue.messages.pipeline import DocumentCaptured
from accessio.shared.queue.table import messages
from accessio.shared.records.drafts import Part
from accessio.shared.sources.credentials import Credentials
from tests.support.documents import Renderer, make_pdf, page, saved_again
from tests.support.site import Reply, Site

pytestmark = pytest.mark.anyio

PDF = make_pdf()
HTML = {"Content-Type": "text/html"}


async def test_the_cheapest_sign_of_sameness_is_enough(renderer, site):
    site.etags, site["/a.pdf"] = True, PDF
    url = site.url("/a.pdf")
    first = await renderer.capture(url)
    assert (first.result, first.document.fingerprint) == ("stored", None)
    assert await renderer.pdf(first) == PDF

    assert await renderer.capture(url, known=[first]) == replace(first, result="same")
    assert site.requests[-1].headers["If-None-Match"] == first.document.etag

    site.etags = False
    by_hash = await renderer.capture(url, known=[first])
    assert (by_hash.result, by_hash.document.fingerprint) == ("same", None)

    site["/a.pdf"] = saved_again(PDF)
    restamped = await renderer.capture(url, known=[by_hash])
    assert (restamped.result, restamped.document.sha256) == ("same", first.document.sha256)
    assert restamped.document.seen_sha256 != first.document.sha256

    site["/a.pdf"] = make_pdf("4.3")
    revised = await renderer.capture(url, known=[restamped])
    assert revised.result == "stored" and "4.3" in await renderer.text(revised)


async def test_a_fingerprint_from_another_version_is_no_revision(renderer, site):
    site["/a.pdf"] = PDF
    held = await renderer.capture(site.url("/a.pdf"))
    held.document.fingerprint = "made by an older PDFium"
    site["/a.pdf"] = saved_again(PDF)
    assert (await renderer.capture(site.url("/a.pdf"), known=[held])).result == "same"


async def test_a_moved_document_is_recognised_without_its_validators(renderer, site):
    site.etags, site["/a.pdf"], site["/b.pdf"] = True, PDF, saved_again(PDF)
    held = await renderer.capture(site.url("/a.pdf"))
    moved = await renderer.capture(site.url("/b.pdf"), known=[held], refill={})
    assert (moved.result, moved.document.origin) == ("same", site.url("/b.pdf"))
    assert moved.document.first_page_text == "Growth was 4.2 percent"
    assert "If-None-Match" not in site.requests[-1].headers


@pytest.mark.parametrize(
    ("path", "reply", "cause"),
    [
        ("/a.pdf", Reply(page(), 404), "HTTP 404"),
        ("/a.pdf", Reply(page(), 200, HTML), "a web page instead of the PDF"),
        ("/get?file=a.pdf&v=2", Reply(page()), "a web page instead of the PDF"),
        ("/get", Reply(page(), 200, {"Content-Type": "application/pdf"}), "instead of the PDF"),
        ("/a.pdf", Reply(PDF[:-200]), "cut off"),
        ("/a.pdf", Reply(b""), "empty"),
        ("/a.pdf", Reply(b"", 304), "empty"),
        ("/a.pdf", Reply(b"File missing"), "is not a PDF"),
        ("/a.zip", Reply(b"PK\x03\x04"), "cut off"),
        ("/gone", Reply(b"", 302, {"Location": "/"}), "home page"),
    ],
)
async def test_failures_name_the_address_and_the_cause(renderer, site, path, reply, cause):
    site[path], site["/"] = reply, page()
    outcome = await renderer.capture(site.url(path))
    assert (outcome.result, outcome.document) == ("failed", None)
    assert cause in outcome.problem and site.url(path) in outcome.problem


async def test_a_held_pdf_that_turns_into_a_page_is_a_failure(renderer, site):
    site["/media/12"] = PDF  # labelled as HTML, too
    held = await renderer.capture(site.url("/media/12"))
    assert not held.document.printed
    site["/media/12"] = page()
    assert "instead of" in (await renderer.capture(site.url("/media/12"), known=[held])).problem


@pytest.mark.parametrize(
    ("markup", "follow"),
    [
        ('<meta name="citation_pdf_url" content="files/a.pdf">', None),
        ('<meta http-equiv="Refresh" content="3; URL=\'files/a.pdf\'">', None),
        ('<a href="other.pdf">Data</a><a href=" files/a.pdf">Full text</a>', "a:contains(Full)"),
        ('<base href="/files/"><p class="get"><a href="a.pdf">PDF</a>', ".get"),
        ('<a href="files/a.pdf"><img src="icon.png"></a>', "img"),
        ('<iframe src="files/a.pdf"></iframe>', "iframe"),
    ],
)
async def test_a_landing_page_leads_to_its_pdf(renderer, site, markup, follow):
    site.etags, site["/paper"], site["/files/a.pdf"] = True, page(head=markup), PDF
    held = await renderer.capture(site.url("/paper"), follow=follow)
    assert await renderer.pdf(held) == PDF

    assert (
        await renderer.capture(site.url("/paper"), known=[held], follow=follow)
    ).result == "same"
    landing, download = site.requests[-2:]
    assert "If-None-Match" not in landing.headers and "If-None-Match" in download.headers

    site["/paper"] = page()
    lost = await renderer.capture(site.url("/paper"), known=[held], follow=follow)
    assert lost.result == "failed" and (follow or "instead of") in lost.problem


async def test_secrets_and_cookies_go_only_to_their_own_site(renderer, site):
    signed_in = Renderer(renderer.context, Credentials(site.url(), {"X-Key": "opensesame"}))
    with Site() as other:
        site["/a.pdf"] = other["/a.pdf"] = PDF
        for home in (site, other):
            link = f'<a href="{home.url("/a.pdf")}">PDF</a>'
            site["/paper"] = Reply(page(link), headers={"Set-Cookie": "visit=1; Path=/"})
            assert (await signed_in.capture(site.url("/paper"), follow="a")).result == "stored"
            sent = [home.requests[-1].headers[name] for name in ("X-Key", "Cookie", "Referer")]
            own = ["opensesame", "visit=1", site.url("/paper")]
            assert sent == (own if home is site else [None] * 3)


async def test_a_landing_page_cannot_lead_to_a_private_address(renderer, site):
    with Site("127.0.0.2") as canary:
        site["/paper"] = page(head=f'<meta name=citation_pdf_url content="{canary.url("/a.pdf")}">')
        assert "private network" in (await renderer.capture(site.url("/paper"))).problem
        assert canary.requests == []


async def test_parts_merge_under_bookmarks_in_any_order(renderer, site):
    site.etags = True
    parts = [Part(site.url(f"/{n}.pdf"), f"Article {n} – “é”") for n in range(3)]
    for n in range(3):
        site[f"/{n}.pdf"] = make_pdf(f"{n}.5", pages=n + 1)
    issue = await renderer.capture(*parts, Part(site.url("/2.pdf#page=2"), "Within"))
    with pikepdf.open(io.BytesIO(await renderer.pdf(issue))) as pdf, pdf.open_outline() as outline:
        marks = [(item.title, pdf.pages.index(item.destination[0])) for item in outline.root]
    assert marks == [(part.title, start) for part, start in zip(parts, [0, 1, 3], strict=True)]
    assert issue.document.pages == 6

    site["/1.pdf"] = saved_again(site.pages["/1.pdf"])
    reordered = await renderer.capture(*parts[::-1], known=[issue])
    assert (reordered.result, reordered.document.sha256) == ("same", issue.document.sha256)

    site["/1.pdf"] = make_pdf("9.9")
    revised = await renderer.capture(*parts, known=[reordered])
    assert [word for word in (await renderer.text(revised)).split() if "." in word] == [
        "0.5", "9.9", "2.5", "2.5", "2.5",
    ]  # fmt: skip

    del site.pages["/2.pdf"]
    assert "/2.pdf answered HTTP 404" in (await renderer.capture(*parts, known=[revised])).problem


async def test_a_batch_answers_each_order_and_postpones_those_for_a_busy_host(renderer, site):
    site["/a.pdf"] = PDF
    held = await renderer.capture(site.url("/a.pdf"))
    with Site() as busy:
        busy["/a.pdf"] = Reply("", 429, {"Retry-After": "120"})
        assert "429" in (await renderer.capture(busy.url("/a.pdf"))).problem
        orders = [
            renderer.order(site.url("/a.pdf"), known=[held]),
            renderer.order("mailto:office"),
            renderer.order(site.url("/a.pdf"), refill={}),
            renderer.order(busy.url("/a.pdf")),
        ]
        database = renderer.context.database
        await database.write(await capture_documents(renderer.context, orders))
    rows = await database.read(lambda tx: tx.execute(messages.select().order_by("id")).all())
    kinds = ["DocumentCaptured", "DocumentCaptured", "RefillDraft", "CaptureDocument"]
    assert [row.kind for row in rows] == kinds
    same, failed = (msgpack.decode(row.body, type=DocumentCaptured) for row in rows[:2])
    assert (same.outcome.result, same.compared_with) == ("same", [held.document.sha256])
    assert "not an http or https address" in failed.outcome.problem
    assert rows[3].due_at > rows[0].due_at + 30
