import csv
import io
import subprocess
import zipfile
from email.utils import parsedate_to_datetime

import httpx
import pikepdf
import pytest
from rdflib import Graph, URIRef
from selectolax.lexbor import LexborHTMLParser

from accessio.shared.db.database import Database
from accessio.shared.queue import outbox
from accessio.shared.queue.messages.preservation import PurgeLinks
from accessio.shared.settings import Settings
from tests.services.crawler.peers import pywb_bin
from tests.support.cited import API, add_styled_page, archive, article, picture, prose, upload, when
from tests.support.installation import eventually
from tests.support.pdfs import citing, link, paragraph, pdf_of
from tests.support.servers import free_port
from tests.support.site import Reply, Site
from tests.support.staff import chromium

APP = """<!doctype html><title>App</title><div id=root></div><script>
    const sheet = document.head.appendChild(document.createElement("style")).sheet;
    sheet.insertRule("p { color: rgb(0, 0, 255) }");
    fetch("/data.txt").then((r) => r.text()).then((text) => {
      root.innerHTML = `<p>${text}</p><img id=photo src=/photo.png>`;
    });</script>"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


def opened(browser, url):
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(url)
    assert [asked for asked in requests if not asked.startswith("data:")] == [url]
    return page


def colour(page, selector):
    return page.eval_on_selector(selector, "node => getComputedStyle(node).color")


def width(page, selector):
    return page.eval_on_selector(selector, "image => image.naturalWidth")


@pytest.fixture(scope="module")
def styled(service):
    """The link of a page whose site has since been switched off."""
    with Site() as origin:
        add_styled_page(origin)
        archived = archive(service, origin.url("/styled"), published=True)
        assert "/unused.png" not in origin.paths()
    return archived


@pytest.mark.parametrize("saved", [False, True], ids=["served", "saved as a file"])
def test_a_snapshot_stands_alone_and_runs_nothing(service, styled, browser, tmp_path, saved):
    url = styled["snapshot"]["url"]
    if saved:
        bundle = service.get(f"{API}/link-documents/{styled['document_id']}/bundle.zip")
        zipfile.ZipFile(io.BytesIO(bundle.content)).extractall(tmp_path)
        url = (tmp_path / styled["snapshot"]["file"]).as_uri()
    page = opened(browser, url)
    page.click("#go")
    assert (page.title(), page.inner_text("h1")) == ("Styled", "Café report")
    assert colour(page, "p") == "rgb(0, 128, 0)"
    assert (width(page, "#photo"), width(page, "#lazy")) == (31, 32)
    assert "data:image/png" in page.eval_on_selector("em", "e => getComputedStyle(e).background")
    assert page.frames[1].inner_text("p") == "Inside"
    assert styled["snapshot"]["missing_parts"] == 1


def test_pywb_replays_the_same_warc(service, styled, tmp_path):
    stamp = styled["snapshot"]["path"].split("/")[2]
    warc = service.get(styled["snapshot"]["path"].replace(stamp, f"{stamp}.warc.gz", 1))
    (tmp_path / "snapshot.warc.gz").write_bytes(warc.content)
    tools, port = pywb_bin(), free_port()
    subprocess.run([tools / "warcio", "check", "snapshot.warc.gz"], cwd=tmp_path, check=True)
    for words in (["init", "links"], ["add", "links", "snapshot.warc.gz"]):
        subprocess.run([tools / "wb-manager", *words], cwd=tmp_path, check=True)

    def replayed(path):
        address = (
            f"http://127.0.0.1:{port}/links/{stamp}id_/{styled['url'].replace('/styled', path)}"
        )
        try:
            return httpx.get(address).content
        except httpx.TransportError:
            return None

    with subprocess.Popen(
        [tools / "wayback", "-b", "127.0.0.1", "-p", str(port)], cwd=tmp_path
    ) as pywb:
        try:
            assert "Café".encode() in eventually(lambda: replayed("/styled"))
            assert b"rgb(0, 128, 0)" in replayed("/css/colours.css")
            assert replayed("/photo.png") == picture(31)
        finally:
            pywb.terminate()


def test_a_page_made_by_scripts_goes_through_the_browser(service, browser):
    with Site() as origin:
        origin["/app"], origin["/data.txt"], origin["/photo.png"] = APP, prose("owls"), picture(33)
        archived = archive(service, origin.url("/app"), published=True)
    page = opened(browser, archived["snapshot"]["url"])
    assert page.inner_text("p") == prose("owls")
    assert (colour(page, "p"), width(page, "#photo")) == ("rgb(0, 0, 255)", 33)


def test_memento(service, site):
    url = site.url("/report?year=2020&q=a%20b")
    site["/report"] = article("bees")
    first = archive(service, url, published=True)
    site["/report"] = article("wasps")
    service.post(f"{API}/links/{first['id']}/archive")
    when(service, first["document_id"], lambda d: d["status"] == "done")

    timemap = service.get(f"/memento/timemap/{url}")
    assert timemap.headers["content-type"] == "application/link-format"
    assert timemap.text.startswith(f'<{url}>; rel="original",')
    assert 'rel="first memento"' in timemap.text and 'rel="last memento"' in timemap.text

    gate = service.get(
        f"/memento/timegate/{url}", headers={"Accept-Datetime": "Thu, 31 May 2007 20:35:00 GMT"}
    )
    assert (gate.status_code, gate.headers["vary"]) == (302, "accept-datetime")
    assert gate.links["original"]["url"] == url and "memento-datetime" not in gate.headers
    memento = service.get(gate.headers["location"])
    assert "bees" in memento.text and memento.links["original"]["url"] == url
    taken = parsedate_to_datetime(memento.headers["memento-datetime"])
    assert f"{taken:%Y-%m-%dT%H:%M:%SZ}" == first["snapshot"]["taken_at"]
    assert memento.headers["content-security-policy"].startswith("sandbox;")
    assert "wasps" in service.get(f"/memento/timegate/{url}", follow_redirects=True).text
    assert (
        service.get(f"/memento/timegate/{url}", headers={"Accept-Datetime": "May"}).status_code
        == 400
    )
    # Copies of the PDF that cite the first snapshot are already with readers.
    assert httpx.get(first["snapshot"]["url"]).text == memento.text


def test_snapshots_of_unpublished_documents_need_a_log_in(service, site):
    site["/a"] = article("drafts")
    archived = archive(service, site.url("/a"))
    gate = str(service.base_url.join("/memento/timegate/")) + site.url("/a")
    assert service.get(archived["snapshot"]["url"]).status_code == 200
    assert {httpx.get(url).status_code for url in (archived["snapshot"]["url"], gate)} == {404}
    service.patch(f"{API}/link-documents/{archived['document_id']}", json={"published": True})
    assert httpx.get(archived["snapshot"]["url"]).status_code == 200


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Reply(article("errors"), 404), "dead"),
        (Reply(article("errors"), 403), "failed"),
        ("<title>Page not found | Example Office</title><p>Try the search.", "dead"),
        ("<title>Example Office</title><h1>Sorry, this page doesn’t exist</h1>", "dead"),
        ("<title>Just a moment...</title><p>Checking", "failed"),
        (Reply(status=302, headers={"Location": "/"}), "dead"),
        (Reply(status=302, headers={"Location": "/login?next=a"}), "failed"),
        (Reply(article("cut"), headers={"Content-Length": 99_999}), "failed"),
        (Reply(status=204), "failed"),
        (article("HTTP 404 errors"), "archived"),
        ('<meta http-equiv="Refresh" content="0; url=/landing">', "archived"),
    ],
    ids=[
        "404",
        "403",
        "title",
        "heading",
        "robot check",
        "front page",
        "log-in",
        "cut off",
        "empty",
        "about errors",
        "refresh",
    ],
)
def test_an_error_page_is_no_snapshot(service, site, reply, status):
    site["/cited"], site["/"], site["/landing"] = reply, article("home"), article("landing")
    site["/login"] = "<title>Example</title>Name <input> <input type=password>"
    archived = archive(service, site.url("/cited"))
    assert (archived["status"], bool(archived["snapshot"])) == (status, status == "archived")
    assert bool(archived["problem"]) == (status != "archived")


def test_a_site_that_answers_every_address_alike(service, site):
    class Anything(dict):
        def get(self, *_):
            return "<title>Toimisto</title><p>Sivua ei ole enää olemassa."

    site.pages = Anything()
    assert archive(service, site.url("/raportti"))["status"] == "dead"


def test_a_passing_failure_is_tried_again(service, site):
    site["/a"] = Reply(status=503)
    failed = archive(service, site.url("/a"))
    assert failed["status"] == "failed"
    site["/a"] = article("patience")
    when(service, failed["document_id"], lambda d: d["counts"] == {"archived": 1})


def test_a_private_address_is_listed_and_not_fetched(service, site):
    with Site("127.0.0.2") as canary:
        site["/hop"] = Reply(status=302, headers={"Location": canary.url("/b")})
        site["/page"] = article("parts") + f"<img src={canary.url('/c.png')}>"
        document = upload(service, citing(canary.url("/a"), site.url("/hop"), site.url("/page")))
        assert [each["status"] for each in document["links"]] == ["private", "private", "archived"]
        assert canary.requests == []


def test_a_recent_snapshot_is_reused_and_the_fetch_decides_a_hyphen(service, site):
    site["/handbook/2"] = article("handbooks")
    first = upload(service, pdf_of(paragraph(f"See {site.url('/hand-')}", "book/2")))
    second = upload(service, citing(site.url("/handbook/2#intro")))
    assert first["links"][0]["url"] == site.url("/handbook/2")
    assert first["links"][0]["snapshot"]["id"] == second["links"][0]["snapshot"]["id"]
    assert site.paths().count("/handbook/2") == 1


def test_robust_links_in_every_format(service, site):
    site["/a"] = article("formats")
    hostile = '=1+1 <b>"bold"</b>'
    pdf = pdf_of((paragraph(hostile, site.url("/gone")), link(site.url("/a"), letters=18)))
    document = upload(service, pdf, filename="<i>paper</i>.pdf", identifier="urn:example:7")
    snapshot = document["links"][0]["snapshot"]

    def export(suffix):
        return service.get(f"{API}/link-documents/{document['id']}/links.{suffix}")

    page = LexborHTMLParser(export("html").text)
    assert page.css_first("a").attributes == {
        "href": site.url("/a"),
        "data-originalurl": site.url("/a"),
        "data-versionurl": snapshot["url"],
        "data-versiondate": snapshot["taken_at"][:10],
    }
    assert page.css_first("a").text() == hostile and not page.css("b, i")
    assert [each["versionurl"] for each in export("json").json()["links"]] == [
        snapshot["url"],
        None,
    ]
    rows = list(csv.DictReader(io.StringIO(export("csv").content.decode("utf-8-sig"))))
    assert [(row["text"][:2], row["status"]) for row in rows] == [
        ("'=", "archived"),
        ("ht", "dead"),
    ]
    turtle = Graph().parse(data=export("ttl").text)
    assert turtle.isomorphic(Graph().parse(data=export("jsonld").text, format="json-ld"))
    memento = URIRef("http://mementoweb.org/ns#memento")
    assert turtle.value(URIRef(site.url("/a")), memento) == URIRef(snapshot["url"])


def test_watching_shows_rot_and_drift(service, site):
    paths = ["/same", "/drifted", "/gone", "/down"]
    for path in paths:
        site[path] = article("moths") + "<footer>Visited 17 times</footer>"
    document = upload(service, citing(*map(site.url, paths)))
    site["/same"] = article("moths") + f"<footer>{prose('new menus')}</footer>"
    site["/drifted"], site["/gone"], site["/down"] = (
        article("loans"),
        Reply(status=410),
        Reply(status=500),
    )
    assert service.post(f"{API}/link-documents/{document['id']}/check").json() == {"checks": 4}
    counts = {"archived": 4, "drifted": 1, "rotten": 1, "failing": 1}
    checked = when(service, document["id"], lambda d: d["counts"] == counts)
    assert [each["snapshot"]["health"] for each in checked["links"]] == [
        "unchanged",
        "drifted",
        "rotten",
        "failing",
    ]
    rotten = service.get(f"{API}/links", params={"health": "rotten"}).json()["items"]
    assert [each["url"] for each in rotten] == [site.url("/gone")]
    later = archive(service, site.url("/gone"))
    assert (later["status"], later["snapshot"]["id"]) == ("dead", rotten[0]["snapshot"]["id"])


def test_bad_input_is_refused_with_its_cause(service):
    def refusal(path, **parts):
        response = service.post(API + path, **parts)
        assert response.status_code == 422
        return response.json()["error"]["message"]

    assert "a.pdf is not a PDF" in refusal(
        "/link-documents", content=b"text", params={"filename": "a.pdf"}
    )
    assert "cut off" in refusal("/link-documents", content=citing("x")[:300])
    assert "not a web address" in refusal("/links", json={"url": "file:///notes.txt"})
    assert "date" in refusal("/link-documents", content=citing("x"), params={"date": "2020-31-12"})
    assert (
        "line 2" in service.put(f"{API}/link-block-list", json={"entries": ["", "two words"]}).text
    )


def test_the_block_list_keeps_addresses_out(service, site):
    service.put(f"{API}/link-block-list", json={"entries": [site.url("/staff")]})
    document = upload(service, citing(site.url("/staff/a"), site.url("/open")))
    assert [each["url"] for each in document["links"]] == [site.url("/open")]


def test_a_sender_follows_only_its_own_documents(service, site):
    sender = {"Authorization": f"Bearer {service.installation.token('push')}"}
    own = service.post(f"{API}/links", json={"url": site.url("/a")}, headers=sender)
    other = service.post(f"{API}/links", json={"url": site.url("/b")})
    statuses = [
        service.get(r.headers["location"], headers=sender).status_code for r in (own, other)
    ]
    assert statuses == [200, 403]


def test_a_takedown_removes_what_only_that_document_needs(service, site):
    site["/own"], site["/shared"] = article("owning"), article("sharing")
    site["/paper.pdf"] = pdf = citing(site.url("/own"), site.url("/shared"))
    taken_down = upload(service, pdf)
    other = upload(service, citing(site.url("/shared"), site.url("/paper.pdf")))
    store = service.installation.folder / "data" / "store"
    before = len(list(store.rglob("*.warc.gz")))

    database = Database(Settings.load(**service.installation.settings))
    with database.writing() as tx:
        purge = PurgeLinks(
            record_id=1, sha256s=[taken_down["sha256"]], urls=[site.url("/paper.pdf")]
        )
        outbox.send(tx, [purge])
    database.close()

    when(service, other["id"], lambda d: d["counts"] == {"archived": 1, "failed": 1})
    assert service.get(f"{API}/link-documents/{taken_down['id']}").status_code == 404
    held = [
        service.get(each["snapshot"]["path"]).status_code
        for each in taken_down["links"] + other["links"]
    ]
    assert (held, len(list(store.rglob("*.warc.gz")))) == ([404, 200, 200, 404], before - 2)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_text_file_is_shown_in_its_own_encoding(service, site, browser, encoding):
    site["/a.txt"] = Reply("Un café à la crème".encode(encoding))
    snapshot = archive(service, site.url("/a.txt"), published=True)["snapshot"]
    with browser.new_page() as page:
        page.goto(snapshot["url"])
        assert page.inner_text("body") == "Un café à la crème"


@pytest.mark.parametrize(
    ("page", "media_type"),
    [
        ("<script>location = '/paper.pdf'</script>", "application/pdf"),
        ("<meta http-equiv=refresh content='9; url=#top'>" + article("news"), "text/html"),
        (Reply(picture(5), headers={"Content-Type": "image/png ; name=a"}), "image/png"),
    ],
    ids=["a script leads to a file", "it reloads itself", "a space in its type"],
)
def test_the_snapshot_is_of_what_a_reader_gets(service, site, page, media_type):
    site["/cited"], site["/paper.pdf"] = page, citing("nothing")
    assert archive(service, site.url("/cited"))["snapshot"]["media_type"] == media_type


def test_the_browsers_own_error_page_is_no_snapshot(service, site):
    with Site("127.0.0.2") as closed:
        site["/cited"] = f"<script>location = '{closed.url()}'</script>"
        cited = archive(service, site.url("/cited"))
        assert cited["status"] == "failed"
        when(service, cited["document_id"], lambda d: "not be had" in d["links"][0]["problem"])
    service.delete(f"{API}/links/{cited['id']}")  # ends its retries


def test_a_whole_pdf_is_kept_though_its_text_cannot_be_read(service, site):
    locked = io.BytesIO()
    with pikepdf.open(io.BytesIO(citing("nothing"))) as pdf:
        pdf.save(locked, encryption=pikepdf.Encryption(user="reader", owner="owner"))
    site["/locked.pdf"], site["/odd.pdf"] = locked.getvalue(), b"%PDF-1.4\nodd\n%%EOF\n"
    for path in ("/locked.pdf", "/odd.pdf"):
        assert archive(service, site.url(path))["status"] == "archived"
    site["/cut.pdf"] = citing("nothing")[:300]
    cut = archive(service, site.url("/cut.pdf"))
    service.delete(f"{API}/links/{cut['id']}")  # ends its retries
    assert cut["status"] == "failed"
