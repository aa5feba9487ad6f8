import gzip
import itertools
import json
import random
import time

import pytest

from accessio.services.crawler.crawls.standalone import FolderCrawl
from accessio.services.crawler.fetch import browsing, visitor
from accessio.services.crawler.recording import warc_storage
from accessio.services.crawler.scope import rules as scope
from accessio.services.crawler.scope.plans import Limits, Plan
from accessio.services.crawler.scope.robots import RobotsFile, Rules
from accessio.services.crawler.scope.seed_lists import read_seed_list
from accessio.shared.processes.pool import ProcessPool
from accessio.shared.settings import Settings
from tests.support.wire_site import message, redirect
from tests.system.guards.limits.trials import (
    DAY,
    GB,
    MB,
    between,
    heavy,
    in_browser,
    late,
    limit,
    padding,
    raise_reported,
    streamed,
    time_out,
)

HOME = "https://example.org/"

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
async def pool(anyio_backend):
    async with ProcessPool(1) as pool:
        yield pool


@pytest.fixture
def crawl(pool, wire, installation, tmp_path, monkeypatch):
    """Crawls `wire`, raises the limits that the crawl reports, and gives its summary."""
    for name, value in installation.variables.items():
        monkeypatch.setenv(name, value)

    async def crawl(browser=(), **limits):
        plan = Plan(wire.url().encode(), Limits(**limits), browser)
        folder = FolderCrawl(Settings.load(), tmp_path / "out", pool, print, repr)
        summary = await folder.run("a", plan, read_seed_list(plan), stop=False)
        met = json.loads((tmp_path / "out/reports/limits.json").read_text())
        raise_reported(*(row["limit"] for row in met))
        return summary

    return crawl


def linking(count):
    return "".join(f"<a href=/{number}>.</a>" for number in range(count))


def test_the_defaults_that_are_tried_as_options():
    assert (Limits().response_bytes, Limits().warc_bytes) == (20 * GB, 1_000_000_000)


@pytest.mark.parametrize(("n", "outcome"), limit(2 * MB, "response too large"))
async def test_size_of_a_response(n, outcome, crawl, wire):
    wire["/"] = message(bytes(n), kind="image/png")
    with outcome:
        await crawl(response_bytes=2 * MB)


@heavy
@pytest.mark.parametrize(("n", "outcome"), limit(GB, "response too large"))
async def test_size_of_a_stream(n, outcome, crawl, wire):
    wire["/"] = streamed(lambda: padding(n), kind="audio/mpeg")
    with outcome:
        await crawl()


@pytest.mark.parametrize(("n", "outcome"), time_out("response too slow"))
async def test_time_for_a_response(n, outcome, crawl, wire, shorten_fetches):
    shorten_fetches(1200)
    wire["/"] = streamed(lambda: late(n, [b"page"])(None))
    with outcome:
        await crawl()


@pytest.mark.parametrize(("n", "within"), [(5, True), (6, False)])
async def test_captures_in_a_warc(n, within, crawl, wire, scale):
    scale(warc_storage, "MOST_CAPTURES", 100_000, 5)
    wire["/"] = linking(n - 2)
    assert ((await crawl())["warc_count"] == 1) == within


@pytest.mark.parametrize(("n", "within"), [(94_000, True), (100_000, False)])
async def test_size_of_a_warc(n, within, crawl, wire):
    wire["/"] = message(b"<a href=/next>" + random.Random(1).randbytes(n).replace(b"<", b">"))
    summary = await crawl(warc_bytes=100_000)
    assert summary["documents"] == 3
    assert (summary["warc_count"] == 1) == within


@pytest.mark.parametrize(("n", "within"), [(2, True), (3, False)])
def test_a_part_that_repeats(n, within):
    verdict = scope.Scope(read_seed_list(Plan(HOME.encode()))).explain(HOME + "a/" * n, "L", 20)
    assert (verdict.scope == "in") == within


@heavy
@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(("n", "outcome"), limit(50 * MB, "bomb|links"))
async def test_size_read_for_links(n, outcome, packed, crawl, wire):
    with outcome:
        page = b"".join(padding(n, tail=b"<a href=/last>.</a>"))
        wire["/"] = (
            message(gzip.compress(page, 1), Content_Encoding="gzip") if packed else message(page)
        )
        await crawl()
        assert "/last" in wire.paths()


@pytest.mark.parametrize(("n", "outcome"), time_out("links"))
async def test_time_to_read_links(n, outcome, crawl, wire, slow_children):
    slow_children(20, n)
    wire["/robots.txt"], wire["/"] = message(""), linking(1)
    with outcome:
        await crawl()
        assert "/0" in wire.paths()


@pytest.mark.parametrize(
    "fault",
    [[b""], message(status=429), message(status=503, Retry_After=0)],
    ids=["lost", "429", "503"],
)
@pytest.mark.parametrize(("n", "within"), [(3, True), (4, False)])
async def test_tries(n, within, fault, crawl, wire, scale):
    scale(visitor, "RETRY_SECONDS", (0.5, 2), (0, 0))
    # A connection of its own for each try, or curl would try again by itself.
    wire["/robots.txt"] = streamed(list, status=404)
    replies = itertools.chain([fault] * (n - 1), ["<a href=/0>"])
    wire["/"] = lambda _: next(replies)
    await crawl()
    assert wire.paths().count("/") == 3
    assert ("/0" in wire.paths()) == within


@pytest.mark.parametrize(("n", "within"), [(512 << 10, True), ((512 << 10) + 1, False)])
async def test_size_of_robots(n, within, crawl, wire):
    rules = padding(n, b"User-agent: *\n#", b"\nDisallow: /1\nDisallow: /20")
    wire["/robots.txt"], wire["/"] = message(b"".join(rules)), linking(3)
    await crawl()
    assert "/1" not in wire.paths()
    # With its last byte cut off, the last rule forbids more.
    assert ("/2" in wire.paths()) == within


@pytest.mark.parametrize(("n", "within"), [(5, True), (6, False)])
async def test_redirects_of_robots(n, within, crawl, wire):
    hops = ["/robots.txt", *(f"/rules-{hop}" for hop in range(n))]
    wire.update({here: redirect(there) for here, there in itertools.pairwise(hops)})
    wire[hops[-1]], wire["/"] = message("User-agent: *\nDisallow: /0"), linking(1)
    await crawl()
    assert ("/0" not in wire.paths()) == within


@pytest.mark.parametrize(("n", "within"), [(DAY - 1, True), (DAY + 1, False)])
def test_age_of_robots(n, within):
    assert (not RobotsFile(time.time() - n).expired) == within


@pytest.mark.parametrize(("n", "within"), [(300, True), (301, False)])
def test_crawl_delay(n, within):
    file = RobotsFile(0, f"User-agent: *\nCrawl-delay: {n}")
    assert (Rules(file, "Accessio", ignore=False).delay == n) == within


@pytest.mark.parametrize(("n", "within"), [(12, True), (60, False)])
def test_time_for_an_exclusion(n, within):
    assert scope.PATTERN_SECONDS == 0.05
    excluding = scope.Scope(read_seed_list(Plan(HOME.encode())), ["/(a|aa)+$"])
    assert (excluding.explain(HOME + "a" * n + "b", "L", 20).scope == "in") == within


@pytest.mark.parametrize(("n", "within"), [(5, True), (6, False)])
@in_browser
async def test_requests_of_a_page(n, within, crawl, wire, scale):
    """The page itself is the first."""
    scale(browsing, "MOST_REQUESTS", 1000, 5)
    wire["/"] = f"<script>for (let n = 1; n < {n}; n++) fetch('/' + n)</script>"
    await crawl(["all"])
    assert (len(wire.log) == n + 1) == within


@heavy
@pytest.mark.parametrize(("n", "within"), [(50, True), (51, False)])
@in_browser
async def test_screens(n, within, crawl, wire):
    reached = f"scrollY >= {n} * innerHeight && fetch('/' + 'deep')"
    wire["/"] = f"<div style='height: 9000vh'></div><script>onscroll = () => {reached}</script>"
    await crawl(["all"])
    assert ("/deep" in wire.paths()) == within


@heavy
@pytest.mark.parametrize(("n", "outcome"), between(4, 12, "browser"))
@in_browser
async def test_time_in_the_browser(n, outcome, crawl, wire, scale):
    scale(browsing, "PAGE_SECONDS", 300, 8)
    wire["/"], wire["/data"] = "<script>fetch('/' + 'data')</script>", late(n, "data")
    with outcome:
        await crawl(["all"])
