import gzip
import json
import time

import pytest

from accessio import previews
from accessio.cli.commands import scrape
from accessio.services.harvester.scraping import live_page, visits, walking
from accessio.services.harvester.suggest import pages
from accessio.shared.browser import Browser
from accessio.shared.fetching import Fetcher
from accessio.shared.processes.pool import ProcessPool
from accessio.shared.settings import Settings
from accessio.shared.sources.source import parse_source
from accessio.shared.sources.web_scraper import Sitemap
from accessio.shared.text import js_regex
from tests.services.harvester.scraping.walks import Walker, many, rule, sitemap
from tests.support.wire_site import message
from tests.system.guards.limits.trials import (
    DAY,
    MB,
    SHORT,
    between,
    heavy,
    in_browser,
    late,
    limit,
    padded_xml,
    padding,
    raise_reported,
    streamed,
    time_out,
)

ITEMS = many("item", "Text", "li")
PAGED = [rule("page", "Pagination", "a", "_root page"), many("item", "Text", "li", "page")]
FEED = "<rss><channel><item><title>One</title><link>/1</link></item></channel></rss>"
URLSET = "<urlset><url><loc>https://example.org/1</loc></url></urlset>"

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
async def walk(anyio_backend):
    lifted = Settings(allow_networks="127.0.0.1/32", host_rate=0, host_connections=8)
    async with (
        Fetcher(lifted) as fetcher,
        ProcessPool(1) as pool,
        Browser(lifted, fetcher) as browser,
    ):

        async def rows(listing):
            walked = await Walker(fetcher, pool, lambda: browser)(listing)
            raise_reported(*walked.problems)
            return walked.rows

        yield rows


def xml_sitemap(wire):
    listed = rule("page", "SitemapXmlLink", sitemapXmlUrls=[wire.url()])
    return sitemap(wire.url(), listed)


def paged(wire, count, text=str):
    for number in range(1, count + 1):
        onward = f"<a href=/{number + 1}>Next</a>" * (number < count)
        wire[f"/{number}"] = f"<li>{text(number)}</li>{onward}"
    return sitemap(wire.url("/1"), *PAGED)


def clicking(wire, script):
    wire["/"] = f"<ul><li><b>0</b></ul><button onclick='{script}'>More</button>"
    more = many("item", "ElementClick", "li", clickElementSelector="button", clickType="clickMore")
    return sitemap(wire.url(), more, rule("title", "Text", "b", "item"))


def load_more(wire, clicks):
    add = 'document.querySelector("ul").innerHTML += `<li><b>${window.n = -~window.n}</b>`'
    return clicking(wire, f"{add}; if (n == {clicks}) this.remove()")


@heavy
@pytest.mark.parametrize("kind", ["page", "feed", "XML sitemap"])
@pytest.mark.parametrize(("n", "outcome"), limit(64 * MB, "larger than the limit of 64 MB"))
async def test_size(n, outcome, kind, walk, wire):
    with outcome:
        text, listing = {
            "page": ("<ul><li>One</li></ul>", sitemap(wire.url(), ITEMS)),
            "feed": (FEED, {"feed": wire.url()}),
            "XML sitemap": (URLSET, xml_sitemap(wire)),
        }[kind]
        wire["/"] = streamed(lambda: padded_xml(n, text))
        assert len(await walk(listing)) == 1


@pytest.mark.parametrize(("n", "outcome"), limit(64 * MB, "unpacks to more than 64 MB"))
async def test_size_of_a_packed_xml_sitemap(n, outcome, walk, wire):
    wire["/"] = message(gzip.compress(b"".join(padded_xml(n, URLSET)), 1))
    with outcome:
        assert len(await walk(xml_sitemap(wire))) == 1


@pytest.mark.parametrize(("n", "outcome"), limit(5_000_000, "5 MB|5,000,000"))
def test_size_of_a_sitemap(n, outcome, tmp_path):
    with outcome:
        (path := tmp_path / "a").write_text(
            json.dumps(sitemap("https://example.org/", ITEMS)).ljust(n)
        )
        assert scrape._load(path).sitemap


@pytest.mark.parametrize(("n", "outcome"), time_out("did not finish within the limit"))
async def test_time_to_fetch(n, outcome, walk, wire, shorten_fetches):
    shorten_fetches(120)
    wire["/"] = late(n, "<li>One")
    with outcome:
        await walk(sitemap(wire.url(), ITEMS))


@pytest.mark.parametrize(("n", "outcome"), time_out("reading it took longer than"))
async def test_time_to_read(n, outcome, walk, wire, slow_children):
    slow_children(30, n)
    wire["/"] = "<li>One"
    with outcome:
        await walk(sitemap(wire.url(), ITEMS))


@pytest.mark.parametrize(("n", "outcome"), between(16, 60, "ran for more than"))
def test_time_for_a_regex(n, outcome, scale):
    scale(js_regex, "MATCH_SECONDS", 2, 0.2)
    with outcome:
        assert js_regex.first_match("^(a|aa)+$", "a" * n + "!") is None


@pytest.mark.parametrize(("n", "outcome"), limit(20, "at its limit of 20 pages"))
async def test_pages_of_a_walk(n, outcome, walk, wire, scale):
    scale(walking, "MAX_PAGES", 500_000, 20)
    with outcome:
        assert len(await walk(paged(wire, n))) == n


@pytest.mark.parametrize(("n", "outcome"), limit(10, "10 pages in a row were the same"))
async def test_pages_that_repeat_the_one_before(n, outcome, walk, wire):
    with outcome:
        await walk(paged(wire, n + 1, lambda _: "Same"))


@pytest.mark.parametrize(("n", "outcome"), limit(3, "a page gets 3 clicks and scrolls"))
@in_browser
async def test_clicks(n, outcome, walk, wire, scale, monkeypatch):
    scale(visits, "MAX_ACTIONS", 5000, 3)
    monkeypatch.setattr(visits, "PATIENCE_SECONDS", 0.3)
    with outcome:
        assert len(await walk(load_more(wire, n))) == n + 1


@pytest.mark.parametrize(("n", "outcome"), between(3570, 3601, "or 60 minutes"))
@in_browser
async def test_time_in_the_browser(n, outcome, walk, wire, monkeypatch):
    begin = visits._Visit.__init__

    def began_earlier(self, *arguments):
        begin(self, *arguments)
        self.deadline -= n

    monkeypatch.setattr(visits._Visit, "__init__", began_earlier)
    monkeypatch.setattr(visits, "PATIENCE_SECONDS", 0.3)
    with outcome:
        assert len(await walk(load_more(wire, 1))) == 2


@pytest.mark.parametrize(("n", "outcome"), time_out("its scripts ran on for"))
@in_browser
async def test_time_for_a_script(n, outcome, walk, wire, scale, monkeypatch):
    scale(live_page, "ANSWER_SECONDS", 60)
    monkeypatch.setattr(visits, "PATIENCE_SECONDS", 0.3)
    busy = f"for (const end = Date.now() + {n * 1000}; Date.now() < end;); this.remove()"
    with outcome:
        await walk(clicking(wire, busy))


@pytest.mark.parametrize(("n", "within"), [(60_000, True), (60_001, False)])
def test_a_delay(n, within):
    [delayed] = Sitemap(sitemap("https://example.org/", ITEMS | {"delay": n})).by_id.values()
    assert (visits._delay(delayed) == n / 1000) == within


async def previewed(context, listing):
    source = {"id": "a", "document": "https://example.org/{item}", "sitemap": listing}
    return await previews.preview(context, parse_source(source))


@pytest.mark.parametrize(("n", "within"), [(10, True), (11, False)])
async def test_pages_of_a_preview(n, within, context, wire):
    assert (len((await previewed(context, paged(wire, n)))["rows"]) == n) == within


@pytest.mark.parametrize(("n", "within"), [(SHORT / 3, True), (SHORT * 1.5, False)])
async def test_time_for_a_preview(n, within, context, wire, scale):
    listing = paged(wire, 2)
    await previewed(context, listing)
    scale(previews, "PREVIEW_SECONDS", 45)
    wire["/1"] = late(n, wire["/1"])
    assert bool((await previewed(context, listing))["complete"]) == within


@pytest.mark.parametrize(("n", "outcome"), limit(10 * MB, "larger than the limit of 10 MB"))
async def test_size_of_a_page_to_point_at(n, outcome, context, wire):
    wire["/"] = streamed(lambda: padding(n, b"<li>One"))
    with outcome:
        assert len((await pages.fetch_page(wire.url(), context.fetcher)).text) == n


@pytest.mark.parametrize(("n", "outcome"), limit(DAY, "no longer kept"))
async def test_a_copy_made_just_before_midnight(n, outcome, context, clock):
    clock(DAY - 0.5 - time.time() % DAY)
    with outcome:
        kept = await pages.keep_page(context.store, pages.KeptPage("", "", "<li>One"))
        clock(n)
        await pages.drop_old_pages(context.store)
        await pages.kept_page(context.store, kept)
