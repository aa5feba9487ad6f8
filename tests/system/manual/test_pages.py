"""The manual's links, and its three forms: in the dashboard, as a folder, and as a PDF."""

import json
from urllib.parse import unquote, urlsplit

import httpx
import pikepdf
import pytest
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from accessio.services.dashboard.manual import pages, search
from accessio.shared.pdf.reading import page_texts
from tests.support.installation import Installation
from tests.support.paths import ROOT
from tests.support.staff import check, chromium, logged_in
from tests.system.manual.examples import PAGES

PHONE = {"width": 390, "height": 844}
OVERFLOWING = """[...document.querySelectorAll("html, table")]
    .filter(node => node.scrollWidth > node.clientWidth).map(node => node.innerText.slice(0, 60))"""


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("manual"))
    installation.run("manual", "--out", "out")
    return installation.folder / "out"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("served")).serve("dashboard") as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def broken_links(page, addresses, anchors_of):
    for address in map(urlsplit, addresses):
        target = page.parent / unquote(address.path) if address.path else page
        if not address.scheme and not (
            target.exists()
            and (not address.fragment or unquote(address.fragment) in anchors_of(target))
        ):
            yield address.geturl()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_link_or_anchor_is_broken(page):
    addresses = [token.attrs[name] for token, name in pages.addresses(pages.parse(page))]

    def anchors_of(target):
        return {token.attrs.get("id") for token in pages.parse(target)}

    assert not list(broken_links(page, addresses, anchors_of))


def test_the_contents_list_every_page_once():
    assert sorted(pages.page_names()) == sorted(path.stem for path in ROOT.glob("docs/*.md"))


def test_the_manual_stays_short():
    assert sum(len(path.read_text().split()) for path in ROOT.glob("docs/*.md")) <= 29_000


@pytest.mark.parametrize(
    ("query", "address"),
    [
        ("embargoes", "publishing.html#access"),
        ("Restoring", "preservation.html#restore"),
        ("ACCESSIO_SMTP_URL", "alerts.html#mail"),
        ("--hop-path", "crawling.html#seed-lists"),
        ('campus "sign-in', "accounts.html#campus-sign-in"),
    ],
)
def test_search_finds_the_section(query, address):
    assert address in [hit.address for hit in search.find(query)[:3]]


@pytest.mark.parametrize("query", ["", '"', "_", "* ( NEAR xyzzy", "title:xyzzy", "\0", "é" * 9999])
def test_no_query_is_an_error(query):
    assert search.find(query) == []


def test_markup_in_a_passage_stays_text():
    (hit,) = search.find("displayForm")
    assert "&lt;<mark>displayForm</mark>&gt;" in hit.passage


def test_the_html_leads_only_to_its_own_files(written):
    parsed = {path: LexborHTMLParser(path.read_text()) for path in written.glob("*.html")}
    assert len(parsed) == len(pages.page_names())
    anchors = {path: {node.id for node in tree.css("[id]")} for path, tree in parsed.items()}
    broken = set()
    for path, tree in parsed.items():
        addresses = [node.attrs[name] for name in ("href", "src") for node in tree.css(f"[{name}]")]
        broken.update(broken_links(path, addresses, anchors.get))
    assert not broken


def test_the_pdf_has_every_page_and_picture_where_its_contents_say(written):
    path = written / "accessio-manual.pdf"
    texts = [" ".join(text.split()) for text in page_texts(path)]
    for chapter in (chapter for part in pages.contents() for chapter in part.chapters):
        if chapter.target in pages.page_names():
            number = int(" ".join(texts[:2]).partition(chapter.summary)[2].split()[0])
            assert texts[number - 1].startswith(pages.web_page(chapter.target).title)
    with pikepdf.open(path) as pdf:
        shown = sum(pages.web_page(name).body.count("<img ") for name in pages.page_names())
        assert sum(len(page.get_images()) for page in pdf.pages) == shown > 0
        links = [link for page in pdf.pages for link in page.get("/Annots", ())]
        assert len([link for link in links if "/Dest" in link]) > len(pages.page_names())
        assert all(str(link.A.URI).startswith("http") for link in links if "/A" in link)


def test_help_is_a_click_away(client, browser):
    with logged_in(browser, client, "viewer") as page:
        page.goto("/no-such-page")
        check(page, "unknown-address")
        page.get_by_role("link", name="Help").click()
        page.get_by_role("link", name="A librarian's guide").click()
        page.wait_for_url("**/guide.html")
        check(page, "help-guide")
        widths = page.eval_on_selector_all("article img", "all => all.map(i => i.naturalWidth)")
        assert widths
        assert all(widths)
        page.get_by_label("Contents").get_by_role("link", name="Source files").click()
        page.wait_for_url("**/sources.html")
        check(page, "help-sources")
        assert json.loads(page.request.get("/help/source.schema.json").text())["properties"]
        for path in ("nothing.html", "guide.md", "..%2Fpyproject.toml", "%2Fetc%2Fhostname"):
            assert page.request.get(f"/help/{path}").status == 404


def test_help_is_searched_and_read_on_a_phone(client, browser):
    with logged_in(browser, client, "viewer") as page:
        page.goto("/help?q=<b>xyzzy")
        expect(page.get_by_text("No section has all the words of “<b>xyzzy”")).to_be_visible()
        page.get_by_label("Search the manual").fill("embargo")
        page.keyboard.press("Enter")
        page.wait_for_url("**/help?q=embargo")
        check(page, "help-search")
        page.set_viewport_size(PHONE)
        page.get_by_role("link", name="Publishing › Access").click()
        page.wait_for_url("**/publishing.html#access")
        contents, text = page.get_by_label("Contents"), page.locator("article")
        assert contents.bounding_box()["y"] < text.bounding_box()["y"]
        assert contents.bounding_box()["height"] < PHONE["height"] / 2
        expect(contents.get_by_role("link", name="OAI-PMH")).to_be_visible()
        cell = page.get_by_role("cell").filter(has_text="ACCESSIO_CAMPUS_NETWORKS").last
        assert cell.get_attribute("data-label") == "Files and their snapshots"
        assert cell.bounding_box()["width"] > 300
        for name in ("sources", "limits", "operations", "benchmarks"):
            page.goto(f"/help/{name}.html")
            assert page.evaluate(OVERFLOWING) == [], name


@pytest.mark.parametrize(
    "path", ["/help", "/help?q=a", "/help/guide.html", "/help/images/queue.png"]
)
def test_help_needs_a_login(client, path):
    assert httpx.get(client.base_url.join(path)).headers["location"].startswith("/login")


def test_an_unknown_address_gets_a_page_unless_it_is_the_apis(client):
    page = httpx.get(client.base_url.join("/apiary"))
    assert (page.status_code, page.headers["content-type"]) == (404, "text/html; charset=utf-8")
    assert "There is no page at this address." in page.text
    for path in ("/api", "/api/v1/nothing", "/api/v2/records"):
        answer = client.get(path)
        assert (answer.status_code, answer.json()["error"]["code"]) == (404, "not_found")
