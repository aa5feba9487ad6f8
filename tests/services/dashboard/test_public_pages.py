"""The public pages and the reports in Chromium, with long and many values."""

import asyncio
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from accessio.services.ingest.review import decisions
from accessio.shared.context import Context
from accessio.shared.settings import Settings
from tests.support.documents import make_pdf
from tests.support.installation import Installation
from tests.support.office import Library, Office
from tests.support.public_face import catch_up, move_clock
from tests.support.site import Reply, Site
from tests.support.staff import SCREENSHOTS, logged_in, press, visitor
from tests.support.tools import node_tool

LONG = "Donaudampfschifffahrt" * 6 + " <script>alert(1)</script> " + "and other words " * 12
METADATA = {
    "titleInfo": [{"title": "{title}"}],
    "name": [{"namePart": f"Example{n}, A."} for n in range(15)],
    "originInfo": {"publisher": "Harbour Office"},
    "abstract": "Vessels, cargo and dues at each of the ports. " * 8,
    "subject": [{"topic": f"Subject {n}"} for n in range(12)],
    "relatedItem": {"@type": "series", "titleInfo": {"title": "Harbour bulletin"}},
}


async def stock(installation, office, patch):
    site = office.site
    site["/t.csv"] = Reply("Port,Calls\nNorth,1204\n", headers={"Content-Type": "text/csv"})
    files = [{"url": site.url("/t.csv"), "label": "Calls by port"}]
    async with Context(Settings.load(**installation.settings)) as context:
        library = Library(context)
        await library.watch(
            office.source(name=LONG[:150], review=False, metadata=METADATA, files=files)
        )
        for days, numbers in ((-90, [1]), (-40, [2, 3]), (-9, [5, 6, 7])):
            move_clock(patch, days)
            for n in numbers:
                office.publish(f"b{n}", f"No. {n}: {LONG if n == 2 else 'Tides'}", f"May {n}, 2023")
            await library.run()
        site["/b2.pdf"], site["/b3.pdf"] = make_pdf("4.7"), Reply(status=404)
        for days in (-2, 0):
            move_clock(patch, days)
            await library.run(recheck=True)
        await catch_up(library)
        await library.staff(decisions.withdraw, 6)
        await catch_up(library)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    name = "Sample University Libraries, Government Documents"
    folder = tmp_path_factory.mktemp("public")
    installation = Installation(folder, public_register="true", repository_name=name)
    with Site() as site, pytest.MonkeyPatch.context() as patch:
        asyncio.run(stock(installation, Office(site), patch))
        with installation.serve(
            "harvester", "ingest", "linkrobust", "publisher", "search", "dashboard"
        ) as client:
            client.site = site
            yield client


def look(page, name):
    """axe-core finds nothing, however slight, and nothing scrolls sideways."""
    page.wait_for_load_state()
    page.evaluate((node_tool("axe", "axe-core@4.10.3") / "axe-core/axe.min.js").read_text())
    faults = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"][:100]) for fault in faults] == [], name
    for width in (1280, 800, 390):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        if SCREENSHOTS:
            page.screenshot(
                path=Path(SCREENSHOTS, f"{name}-{width}.png"), full_page=True, caret="initial"
            )


def follow(page, words):
    page.get_by_role("link", name=words).first.click()


def test_a_reader_finds_and_cites_a_publication(client, browser):
    with visitor(browser, client) as page:
        page.goto("/published/")
        look(page, "public-front")
        page.locator(".cards a").click()
        look(page, "public-source")
        follow(page, "Harbour bulletin")
        expect(page.get_by_text("Not here: no. 4").first).to_be_visible()
        look(page, "public-serial")
        page.locator(".chips").get_by_role("link", name="No. 2").click()
        look(page, "public-record")
        assert page.locator(".cover img").evaluate("picture => picture.naturalWidth")
        page.get_by_label("As it stood on").fill(
            time.strftime("%Y-%m-%d", time.gmtime(time.time() - 20 * 86400))
        )
        press(page, "Go")
        expect(page.get_by_text("This version has been superseded")).to_be_visible()
        look(page, "public-version")
        follow(page, "what changed")
        expect(page.locator("ins")).to_contain_text("4.7")
        look(page, "public-changed")
        follow(page, "Gone from the publisher")
        look(page, "public-gone")
        follow(page, "Dead link?")
        page.get_by_label("The address").fill(client.site.url("/b3.pdf?utm_source=mail")[7:])
        press(page, "Find")
        copy = page.get_by_role("link", name="Open our copy").get_attribute("href")
        assert copy == "/published/records/3.pdf"
        look(page, "public-find")
        for name, path in (
            ("search", "search?q=growth"),
            ("tombstone", "records/6.html"),
            ("harvesters", "harvesters"),
        ):
            page.goto(f"/published/{path}")
            look(page, f"public-{name}")
            assert page.locator("script").count() == 0
            assert page.locator("h1").inner_text() != "Not found"


def test_staff_read_the_register_the_report_and_a_run(client, browser):
    with logged_in(browser, client, "viewer") as page:
        page.goto("/register/changed")
        expect(page.locator("ins")).to_contain_text("4.7")
        look(page, "staff-changed")
        follow(page, "What did we collect?")
        expect(page.locator(".chart rect")).not_to_have_count(0)
        expect(page.get_by_role("row", name="All sources").get_by_role("cell").first).to_have_text(
            "6"
        )
        look(page, "staff-report")
        page.emulate_media(media="print")
        expect(page.get_by_role("navigation")).to_have_count(0)
        if SCREENSHOTS:
            page.set_viewport_size({"width": 720, "height": 800})
            page.screenshot(path=Path(SCREENSHOTS, "staff-report-print.png"), caret="initial")
        page.emulate_media(media="screen")
        page.get_by_label("Until").fill("2001-01-01")
        press(page, "Show")
        expect(page.get_by_role("alert")).to_contain_text("is after its last")
        follow(page, "Gone from the publisher")
        look(page, "staff-gone")
        follow(page, "No. 3")
        expect(page.get_by_text("has been missing since")).to_be_visible()
        follow(page, "Harbour bulletin")
        expect(page.get_by_text("Missing: no. 4").first).to_be_visible()
        look(page, "staff-serial")
