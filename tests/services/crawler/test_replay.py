"""A scripted site is crawled, checked, patched, published and replayed, in Chromium."""

import os
import socket
import subprocess
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from accessio.services.crawler.replay.player import PACKAGE
from accessio.shared.public.collections import capture_path
from tests.services.crawler.collecting import call, crawl, publish, quality
from tests.support.cited import picture
from tests.support.installation import Installation, eventually
from tests.support.staff import check, chromium, logged_in, press, visitor
from tests.support.tools import installed
from tests.support.wire_site import WireSite, message, redirect

FIRST_VISITS = 50 if os.environ.get("LONG_PROPERTY_TESTS") else 2
NEWS = """<!doctype html><title>Harbour news</title><h1>Harbour news</h1>
<p id=a>Loading news…</p><p id=b></p><a href=/plain>More</a>
<img id=c src={other}/c.png><img id=e src=/flaky.png><div style="height:1500px"></div>
<img id=d data-later=/d.png><script>
fetch('/moved?_=' + Date.now()).then(r => r.text()).then(text => a.textContent = text);
const asking = new XMLHttpRequest();
asking.onload = () => b.textContent = asking.responseText;
asking.open('GET', '/tides%20table.txt?at=a%26b'); asking.send();
new IntersectionObserver(([seen]) => seen.isIntersecting && (d.src = d.dataset.later)).observe(d);
</script>"""
PLAIN = """<!doctype html><title>Plain</title><p id=a>Loading news…</p>
<script>fetch('/late.txt').then(r => r.text()).then(text => a.textContent = text)</script>"""


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    main, replay = f"http://127.0.0.1:{port}", f"http://localhost:{port}"
    installation = Installation(tmp_path_factory.mktemp("web"), public_url=main, replay_url=replay)
    with (
        WireSite("127.0.0.2") as site,
        WireSite("127.0.0.3") as other,
        installation.serve(port=port) as client,
        chromium() as browser,
    ):
        site["/"] = NEWS.replace("{other}", other.url(""))
        site["/plain"] = "<!doctype html><title>Plain</title><p>Nothing but words."
        site["*"] = lambda asked: (
            redirect("/news.txt") if "/moved?" in asked.url else message(status=404)
        )
        site["/news.txt"] = message("Dredging begins", kind="text/plain")
        site["/tides%20table.txt?at=a%26b"] = message("Spring tide", kind="text/plain")
        site["/d.png"], other["/c.png"] = (message(picture(n), kind="image/png") for n in (32, 31))
        site["/flaky.png"] = message(status=500)
        crawl_id = crawl(client, "harbour", seed_list=site.url(), browser=["all"], title="Harbour")
        yield SimpleNamespace(**locals())


def install_player(installation):
    def download(folder):
        subprocess.run(["npm", "pack", "--silent", PACKAGE], cwd=folder, check=True)

    (package,) = installed("replaywebpage", PACKAGE, download).glob("*.tgz")
    installation.run("replay", "install", package)


def replayed(page):
    return page.frame_locator("replay-web-page iframe").frame_locator("iframe").first


def test_a_missing_image_is_listed_patched_and_then_shown(archive):
    site, client, crawl_id = archive.site, archive.client, archive.crawl_id
    worst, best = quality(client, crawl_id)["items"]
    assert (worst["url"], best["url"]) == (site.url(), site.url("/plain"))
    assert [each["url"] for each in worst["missing"]] == [site.url("/flaky.png")]
    assert worst["text_match"] == 1 and worst["picture_match"] > 0.9 and best["score"] > 0.9
    unasked = client.post(f"/api/v1/crawls/{crawl_id}/patches", json={"urls": [site.url("/x")]})
    assert unasked.status_code == 422

    site["/flaky.png"] = message(picture(33), kind="image/png")
    with logged_in(archive.browser, client) as page:
        page.goto(f"/crawls/{crawl_id}/quality")
        expect(page.get_by_text("The site answered HTTP 500.")).to_be_visible()
        check(page, "crawl-quality")
        asked = len(site.log)
        press(page, "Fetch what is missing")
        expect(page.get_by_text("1 of 1 address fetched")).to_be_visible()
        assert quality(client, crawl_id)["lacking"] == 0
        assert site.paths()[asked:] == ["/robots.txt", "/flaky.png"]
        page.goto(f"/api/v1/crawls/{crawl_id}/capture?url={site.url()}")
        assert page.locator("#e").evaluate("image => image.naturalWidth") == 33

        page.goto("/crawls/lists/harbour/collection")
        page.get_by_label("Who may see it").select_option("public")
        page.get_by_label("What readers are told").fill("The harbour authority's own site.")
        press(page, "Save")
        check(page, "crawl-collection")
        page.goto("/crawls/takedowns")
        check(page, "crawl-takedowns")
    assert call(client, "GET", "/crawl-plans/harbour")["latest"]["id"] == crawl_id


def test_a_patron_finds_a_page_and_replays_it_with_no_live_request(archive):
    site, client = archive.site, archive.client
    publish(client, "harbour")
    eventually(
        lambda: "Harbour news" in httpx.get(f"{archive.main}/published/search?q=dredging").text
    )
    plain_view = archive.main + capture_path("harbour", archive.crawl_id, site.url())
    assert "Replay with scripts" not in httpx.get(plain_view).text
    install_player(archive.installation)
    asked = len(site.log) + len(archive.other.log)
    with visitor(archive.browser, client) as page:
        page.goto("/published/")
        page.get_by_role("link", name="Harbour", exact=True).click()
        check(page, "collection")
        page.get_by_label("The address of a page").fill(site.url().removeprefix("http://"))
        press(page, "Find")
        check(page, "collection-dates")
        page.locator(".chips a").click()
        expect(page.get_by_role("note")).to_contain_text("This page needs scripts")
        address = page.get_by_role("link", name="Replay with scripts").get_attribute("href")

    for _ in range(FIRST_VISITS):
        with archive.browser.new_context() as context:
            hosts = set()
            context.on("request", lambda request: hosts.add(httpx.URL(request.url).host))  # noqa: B023
            page = context.new_page()
            page.goto(address)
            shown = replayed(page)
            expect(shown.locator("#a")).to_have_text("Dredging begins")
            expect(shown.locator("#b")).to_have_text("Spring tide")
            expect(shown.locator("#c")).to_have_js_property("naturalWidth", 31)
            if folder := os.environ.get("SCREENSHOTS"):
                page.screenshot(path=f"{folder}/replay.png")
            shown.locator("#d").evaluate("image => image.scrollIntoView()")
            expect(shown.locator("#d")).to_have_js_property("naturalWidth", 32)
            shown.get_by_role("link", name="More").click()
            expect(shown.get_by_text("Nothing but words.")).to_be_visible()
            assert hosts <= {"localhost", ""}
    assert len(site.log) + len(archive.other.log) == asked


def test_a_replayed_script_reaches_no_cookie_and_no_restricted_capture(archive):
    site, client = archive.site, archive.client
    install_player(archive.installation)
    publish(client, "harbour")
    closed = crawl(client, "closed", seed_list=site.url("/news.txt"))
    publish(client, "closed", "campus")
    own = f"/replay/harbour/{archive.crawl_id}/"
    paths = [
        f"{archive.main}/api/v1/records",
        f"{archive.main}/api/v1/crawls/{closed}/capture?url={site.url('/news.txt')}",
        "/api/v1/records",
        "/login",
        f"/replay/closed/{closed}/at/2027id_/{site.url('/news.txt')}",
        f"/replay/harbour/{closed}/at/2027id_/{site.url('/news.txt')}",
        f"{own}at/2027id_/{site.url('/news.txt')}",
    ]
    with logged_in(archive.browser, client) as staff:
        cookies = staff.context.cookies()
    with archive.browser.new_context() as context:
        context.add_cookies(cookies)
        page = context.new_page()
        page.goto(f"{archive.replay}{own}?url={site.url()}")
        expect(replayed(page).locator("#a")).to_have_text("Dredging begins")
        # The player's own page is the most that a replayed script can get hold of.
        reach = "paths => Promise.all(paths.map(p => fetch(p).then(r => r.status, () => 0)))"
        assert page.evaluate(reach, paths) == [0, 0, 404, 404, 404, 404, 200]
        assert page.evaluate("document.cookie") == ""
    assert client.get(paths[-1]).status_code == 404
    direct = httpx.get(archive.replay + paths[-1])
    assert direct.headers["content-security-policy"].startswith("sandbox")
    publish(client, "harbour", "description")
    assert httpx.get(archive.replay + paths[-1]).status_code == 404


def test_pages_crawled_without_the_browser_can_be_checked_and_patched(archive):
    client, site = archive.client, archive.site
    site["/quiet/"] = PLAIN.replace(
        "</script>", ";fetch('/poll',{method:'POST'});fetch('/no')</script>"
    )
    site["/late.txt"] = message("Late news", kind="text/plain")
    crawl_id = crawl(client, "quiet", seed_list=site.url("/quiet/"), exclude=["/no$"])
    assert quality(client, crawl_id)["checked"] == 0
    call(client, "POST", f"/crawls/{crawl_id}/quality")

    def missing():
        (page,) = quality(client, crawl_id)["items"]
        return {each["url"].rpartition("/")[2]: each["can_fetch"] for each in page["missing"]}

    assert missing() == {"late.txt": True, "poll": False, "no": True}
    call(client, "POST", f"/crawls/{crawl_id}/patches")
    assert missing() == {"poll": False, "no": True}
    assert not {"/no", "/poll"} & set(site.paths())
    assert "excludes" in client.post(f"/api/v1/crawls/{crawl_id}/patches").text


def test_only_the_pinned_player_is_installed_and_only_on_another_host(installation, tmp_path):
    (tmp_path / "other.tgz").write_bytes(b"not a package")
    refused = installation.run("replay", "install", tmp_path / "other.tgz", status=2)
    assert f"is not {PACKAGE}" in refused.stderr
    installation.settings |= {"public_url": "http://a.test", "replay_url": "http://a.test:81"}
    assert "host name of its own" in installation.run("serve", status=2).stderr
