import pytest

from accessio.services.renderer.barriers import asks_consent, refusal
from accessio.services.renderer.handlers import answer
from accessio.services.renderer.visits import Visit
from accessio.shared.html.parsing import parse_html
from accessio.shared.sources.credentials import Credentials
from tests.support.documents import PROSE, Renderer, make_pdf, page
from tests.support.site import Reply, Site

pytestmark = pytest.mark.anyio

PDF = make_pdf()
VIEWER = "/pdfjs/web/viewer.html?file=%2Fdownload%2F12"
TOOLBAR = "<button>Zoom In</button><button>Print</button><button>Rotate</button> Page 1 of 3"
CONSENT = """We value your privacy
We and our partners use cookies to personalise content. You can change your mind at any time."""


@pytest.mark.parametrize(
    ("path", "markup"),
    [
        (VIEWER, ""),
        ("/report", f'<h1>Report</h1><p>{PROSE * 2}<iframe src="{VIEWER}" width=600></iframe>'),
        ("/report", '<h1>Report</h1><iframe src="/download/12" width=600></iframe>'),
        ("/report", "<div id=viewerContainer>1</div><script>fetch('/download/12')</script>"),
        ("/s/abc", f'{TOOLBAR} <a href="/download/12">Download</a>'),
        ("/report", '<h1>Report</h1><p>It is out. <a href="/download/12">Read it (PDF)</a>'),
        (
            "/report",
            '<a href="/c">Download citation</a> <a href="/download/12">Citations (PDF)</a>',
        ),
    ],
    ids=["viewer", "framed viewer", "frame", "script", "file sharing", "few words", "citation"],
)
async def test_a_page_that_wraps_a_file_leads_to_it(renderer, site, path, markup):
    site["/pdfjs/web/viewer.html"] = TOOLBAR
    site["/download/12"] = Reply(PDF, headers={"Content-Type": "application/pdf"})
    site["/report"] = site["/s/abc"] = markup
    held = await renderer.capture(site.url(path))
    assert await renderer.pdf(held) == PDF
    assert (await renderer.capture(site.url(path), known=[held])).result == "same"


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        (f"<pre>{CONSENT}</pre><button>Accept all</button>", "asks for consent"),
        (f"<p>The Office<div role=dialog>{CONSENT}<button>I agree</button></div>", "for consent"),
        ("<h1>The Office</h1><p>We saw unusual traffic from your network.", "turned Accessio away"),
        (f"<p>report.pdf</p>{TOOLBAR}", "only a viewer"),
        ("<h1>Report</h1><a href=1.pdf>One</a> <a href=2.pdf>Two</a>", "leads to 2 files"),
    ],
    ids=range(5),
)
async def test_what_stands_in_the_way_is_not_stored(renderer, site, markup, cause):
    site["/report"] = markup
    assert cause in (await renderer.capture(site.url("/report"))).problem


def test_publications_about_such_things_are_no_barriers():
    assert asks_consent(CONSENT, [])
    assert not asks_consent(f"Statement\n{PROSE}\nWe use cookies.\nAccept", ["Accept"])
    assert not asks_consent("Privacy bill passed\nIt requires consent for cookies.", ["Share"])
    assert refusal("The union's request was blocked, and access denied to inspectors.") is None


class AnswersAnything(Site):
    def reply_to(self, seen):
        self.pages.setdefault(seen.path, self.pages["*"])
        return super().reply_to(seen)


async def test_a_barrier_in_any_language_is_known_by_the_answer_for_a_missing_page(renderer):
    with AnswersAnything() as site:
        site["*"] = lambda seen: (
            f"<h1>Hetkinen</h1><p>Sivu {seen.path} avautuu pian. Tunnus 9f3a{len(site.requests)}c1"
        )
        assert "does not exist" in (await renderer.capture(site.url("/news/rates"))).problem

        site["*"] = f"<h1>Hetkinen</h1><p>{'Sivusto vaatii suostumuksesi. ' * 20}"
        assert "does not exist" in (await renderer.capture(site.url("/news/long"))).problem

        site["/news/short"] = "<h1>Hetkinen</h1><p>Korko on 4,2."
        assert (await renderer.capture(site.url("/news/short"))).result == "stored"

        site["*"] = "<h1>Office</h1><p id=p></p><script>p.append(atob('UmF0ZXMgcm9zZQ=='))</script>"
        assert "Rates rose" in await renderer.text(await renderer.capture(site.url("/news/app")))


async def test_a_release_with_an_attachment_is_printed(renderer, site):
    site["/news"], site["/a.pdf"] = page(f"<p>{PROSE}<a href=a.pdf>Tables</a>"), PDF
    assert (await renderer.capture(site.url("/news"))).document.printed


@pytest.mark.parametrize(
    "link",
    [
        "<a href=/c>Download as RIS</a>",
        "<a href=/c?as=tex download>BibTeX</a>",
        "<a href=/c.enw download>Save</a>",
        "<a href=/meeting.ics>Download</a>",
    ],
)
async def test_a_citation_or_calendar_entry_is_not_the_file_of_its_page(renderer, site, link):
    site["/news"] = f"<h1>Rates</h1><p>The rate stays at 4.2 percent. {link}"
    assert "4.2 percent" in await renderer.text(await renderer.capture(site.url("/news")))


@pytest.mark.parametrize("refused", [Reply("", 403), page()], ids=["403", "page"])
async def test_a_file_gets_the_cookie_of_its_listing(renderer, site, refused):
    site["/list"] = Reply("", headers={"Set-Cookie": "visit=1; Path=/"})
    site["/paper"] = Reply(page("<a href=a.pdf>Paper</a>"), headers={"Set-Cookie": "paper=2"})
    wanted = "visit=1; paper=2"
    site["/a.pdf"] = lambda seen: PDF if seen.headers["Cookie"] == wanted else refused
    credentials, visit = Credentials(site.url("/list?page=[1-3]")), Visit()
    for _ in range(2):
        order = renderer.order(site.url("/paper"), follow="a")
        sent = await answer(renderer.context, order, credentials, visit=visit)
        assert await renderer.pdf(sent.outcome) == PDF
    assert (site.paths().count("/list?page=1"), site.paths().count("/a.pdf")) == (1, 3)

    with Site() as other:
        other["/a.pdf"] = refused
        outcome = await Renderer(renderer.context, credentials).capture(other.url("/a.pdf"))
        assert outcome.result == "failed"
        assert [seen.headers["Cookie"] for seen in other.requests] == [None]


async def test_a_file_behind_a_script_can_be_rechecked(renderer, site):
    site["/go"], site["/file"] = "<script>location = '/file'</script>", PDF
    held = await renderer.capture(site.url("/go"))
    assert (await renderer.capture(site.url("/go"), known=[held])).result == "same"


@pytest.mark.parametrize(
    ("encoding", "link", "sent"),
    [
        ("gb2312", "get.asp?n=年报7", "get.asp?n=%C4%EA%B1%A87"),
        ("gb2312", "年/get?n=年#年", "年/get?n=%C4%EA#年"),
        ("windows-1252", "get?n=é&#24180;", "get?n=%E9%26%2324180%3B"),
        ("utf-8", "get?n=年", "get?n=年"),
    ],
)
def test_a_query_is_encoded_as_its_page_is(encoding, link, sent):
    root = parse_html(f'<meta charset={encoding}><a href="{link}">'.encode(encoding))
    assert root.css_first("a").attrs["href"] == sent
