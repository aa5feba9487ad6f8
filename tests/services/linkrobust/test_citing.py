"""Each link leads to the right snapshot, on an installation without a public address."""

import httpx
import pikepdf
import pytest
from playwright.sync_api import expect

from tests.support.cited import API, archive, article, upload, when
from tests.support.installation import Installation
from tests.support.pdfs import citing, link, paragraph, pdf_of
from tests.support.site import Reply
from tests.support.staff import check, chromium, logged_in, press

BROWSER = {"Accept": "text/html"}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Installation(
        tmp_path_factory.mktemp("citing"), snapshot_browser="never"
    ).serve() as client:
        yield client


@pytest.fixture(scope="module")
def page(client):
    with chromium() as browser, logged_in(browser, client) as page:
        yield page


def test_robust_links_lead_to_the_snapshots(client, site):
    site["/a"] = article("defaults")
    cited = archive(client, site.url("/a"))
    files = f"{API}/link-documents/{cited['document_id']}/links"
    version = client.get(f"{files}.json").json()["links"][0]["versionurl"]
    assert "defaults" in client.get(version).text
    for suffix in ("html", "csv", "ttl", "jsonld"):
        assert version in client.get(f"{files}.{suffix}").text


def test_taking_a_snapshot_fetches_the_page(client, site):
    titles = []
    for subject in ("morning", "evening"):
        site["/a"] = article(subject)
        titles.append(archive(client, site.url("/a"))["snapshot"]["title"])
    assert titles == ["On morning", "On evening"]


def test_a_new_snapshot_is_cited_only_when_staff_choose_it(client, site, page):
    site["/a"] = article("bees")
    document = upload(client, citing(site.url("/a")))
    (first,) = document["links"]
    site["/a"] = article("casinos")
    client.post(f"{API}/links/{first['id']}/archive")
    (now,) = when(client, document["id"], lambda d: d["status"] == "done")["links"]
    assert [kept["title"] for kept in now["snapshots"]] == ["On bees", "On casinos"]
    assert now["snapshot"]["title"] == "On bees"

    page.goto(f"/links/documents/{document['id']}")
    for title in ("On casinos", "On bees"):
        page.wait_for_load_state()
        press(page, "Cite this one")
        expect(page.locator(".kept li", has_text=title)).to_contain_text("Cited")
        (now,) = client.get(f"{API}/link-documents/{document['id']}").json()["links"]
        assert now["snapshot"]["title"] == title
    check(page, "links-choice")

    site["/b"] = article("moths")
    client.patch(f"{API}/links/{first['id']}", json={"url": site.url("/b")})
    (now,) = when(client, document["id"], lambda d: d["status"] == "done")["links"]
    assert [kept["title"] for kept in now["snapshots"]] == ["On moths"]
    earlier = {"snapshot_id": first["snapshot"]["id"]}
    assert client.post(f"{API}/links/{first['id']}/cite", json=earlier).status_code == 404


def test_the_table_never_covers_the_cards_and_a_phone_needs_no_scrolling(client, site, page):
    document = upload(client, citing(*(site.url(f"/{n}") for n in range(12))))
    page.goto(f"/links/documents/{document['id']}")
    for width in (360, 768, 1360):
        page.set_viewport_size({"width": width, "height": 860})
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        card, table = (page.locator(s).last.bounding_box() for s in (".cited", "#all"))
        assert card["y"] + card["height"] <= table["y"]
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_staff_are_told_that_another_document_keeps_a_snapshot_public(client, site, page):
    site["/a"] = article("sharing")
    one, other = (upload(client, citing(site.url("/a")), published=True) for _ in range(2))
    snapshot = client.base_url.join(one["links"][0]["snapshot"]["path"])
    for document, told, status in ((one, "anyone can open 1 of", 200), (other, "Only staff", 404)):
        page.goto(f"/links/documents/{document['id']}")
        press(page, "Make snapshots staff-only")
        expect(page.locator(".lead")).to_contain_text(told)
        assert ("Only staff" in page.inner_text("main")) == (status == 404)
        assert httpx.get(snapshot).status_code == status

    reader = httpx.get(snapshot, headers=BROWSER)
    assert (reader.status_code, reader.headers["content-type"][:9]) == (404, "text/html")
    assert f'href="{site.url("/a")}"' in reader.text and "sharing" not in reader.text
    assert httpx.get(snapshot).json()["error"]["code"] == "not_found"


@pytest.mark.parametrize(
    ("pages", "cited", "flagged"),
    [("12 12345", "12", True), ("12345", "12345", False), ("12", "12", False)],
)
def test_a_number_that_may_run_on_in_the_next_line(client, site, pages, cited, flagged):
    for number in pages.split():
        site[f"/item/{number}"] = article(f"item{number}")
    pdf = pdf_of(paragraph(f"The data are at {site.url('/item/12')}", "345. They are free."))
    (found,) = upload(client, pdf)["links"]
    assert (found["status"], found["url"]) == ("archived", site.url(f"/item/{cited}"))
    assert (site.url("/item/12345") in (found["problem"] or "")) == flagged


@pytest.mark.parametrize(
    ("path", "status"), [("/tohome.html", "dead"), ("/domain", "dead"), ("/en/home", "archived")]
)
def test_a_redirect_to_the_front_page(client, site, path, status):
    site[path], site["/"] = Reply(status=302, headers={"Location": "/"}), article("home")
    assert archive(client, site.url(path))["status"] == status


def test_a_missed_link_is_added_once(client, site):
    document = upload(client, pdf_of(paragraph("One"), paragraph("Two")))

    def add(path, page):
        given = {"url": site.url(path), "page": page}
        return client.post(f"{API}/link-documents/{document['id']}/links", json=given)

    assert [add(path, 1).status_code for path in ("/~a", "/~a", "/%7Ea")] == [201, 409, 409]
    (only,) = add("/~a", 2).json()["links"]
    assert [place["page"] for place in only["places"]] == [1, 2]
    client.delete(f"{API}/links/{only['id']}")
    assert "Bring it back" in add("/~a", 1).text


def test_an_annotation_keeps_bytes_that_are_not_utf_8(client, site):
    uri = pikepdf.String(site.url("/caf").encode() + b"\xe9")
    (found,) = upload(client, pdf_of((paragraph("The menu"), link(uri))))["links"]
    assert found["url"] == site.url("/caf%E9")


def test_the_script_free_views_say_what_they_cannot_show(client, site, page):
    site["/"] = (
        f"{article('news')}<p>Loading news…</p><script src=/a.js></script>"
        "<a href=/plain>Plain</a> <a href=/closed>Closed</a>"
    )
    site["/plain"] = f"{article('plain')}<script src=/count.js></script>"
    site["/robots.txt"] = "User-agent: *\nDisallow: /closed"
    for path, lacking in (("/", True), ("/plain", False)):
        shown = client.get(archive(client, site.url(path))["snapshot"]["path"]).text
        assert ("needs scripts" in shown) == lacking

    client.put(f"{API}/crawl-plans/news", json={"seed_list": site.url()})
    number = client.post(f"{API}/crawl-plans/news/crawls").json()["id"]
    page.goto(f"/crawls/{number}")
    expect(page.locator("#progress")).to_contain_text("Finished")
    page.goto(f"{API}/crawls/{number}/capture?url={site.url()}")
    expect(page.get_by_role("note")).to_contain_text("This page needs scripts")
    page.get_by_role("link", name="Plain").click()
    expect(page.get_by_role("note")).not_to_contain_text("scripts")
    page.go_back()
    page.get_by_role("link", name="Closed").click()
    expect(page.locator("main")).to_contain_text("forbidden by robots.txt")
    check(page, "no-capture")
