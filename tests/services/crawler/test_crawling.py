import gzip
import itertools
import random
import signal
import time
from collections import Counter

from tests.services.crawler.crawling import Folder, captured_urls
from tests.support.installation import eventually
from tests.support.wire_site import chunked, message, redirect


def tree(site, pages, delay=0.0):
    """Page n links to pages 3n+1 to 3n+3. Returns every address that a crawl must have."""

    def page(exchange):
        time.sleep(delay)
        number = int(exchange.url.rpartition("/")[2] or 0)
        below = range(3 * number + 1, min(3 * number + 4, pages))
        return "".join(f"<a href={n}>{'text ' * 50}</a>" for n in below) + "<a href=/>home</a>"

    site["*"], site["/robots.txt"] = page, message(status=404)
    return [site.url(f"/{name}") for name in ("", "robots.txt", *range(1, pages))]


def test_kills_lose_nothing_and_count_nothing_twice(folder, sites):
    hosts = sites(2)
    expected = sorted(url for site in hosts for url in tree(site, 500, 0.01))
    seeds, chance = [site.url() for site in hosts], random.Random(3)
    for how in (*[signal.SIGKILL] * 5, signal.SIGINT):
        enough = len(hosts[0].log) + chance.randint(1, 70)
        with folder.start(seeds, "--max-warc-bytes", "40KB", "--host-connections", "2") as crawl:
            eventually(lambda: len(hosts[0].log) >= enough)  # noqa: B023
            crawl.send_signal(how)
        assert crawl.returncode == (130 if how == signal.SIGINT else -9)
    # As if the last kill had come between a write and its commit.
    with folder.warcs()[-1].open("ab") as unfinished:
        unfinished.write(b"\x1f\x8b torn")
    summary = folder.crawl(seeds)
    assert folder.harvested() == expected == captured_urls(folder.warcs())
    assert summary["documents"] == summary["novel_documents"] == len(expected)
    assert summary["warc_bytes"] == sum(path.stat().st_size for path in folder.warcs())
    assert sum(len(p.read_text().splitlines()) for p in folder.path.glob("indexes/*.cdxj")) == len(
        expected
    )


def test_the_order_of_seeds_does_not_matter(installation, sites):
    near, far, cdn = sites(3)

    def late(page):
        return lambda _: time.sleep(0.7) or page

    # By the quick way these are found at the limit of hops, of embeds, and out of scope.
    far["/"] = (
        f"<a href=1>.</a><iframe src={cdn.url('/frame')}></iframe><a href={cdn.url('/new/a')}>"
    )
    far["/1"], far["/2"], far["/3"] = "<a href=2>", "<a href=3>", "<a href=4>"
    cdn["/frame"], cdn["/inner"] = "<iframe src=inner></iframe>", "<img src=picture>"
    near["/"] = late(f"<a href={far.url('/2')}>.</a><iframe src={cdn.url('/inner')}></iframe>")
    near["/moved/"] = late(redirect(cdn.url("/new/")))
    seeds, crawls = [far.url(), near.url(), near.url("/moved/")], []
    for name, order in (("a", seeds), ("b", seeds[::-1])):
        folder = Folder(installation, name)
        folder.crawl(order, "--max-hops", "2")
        crawls.append(folder.harvested())
    assert crawls[0] == crawls[1]
    assert {far.url("/3"), cdn.url("/picture"), cdn.url("/new/a")} <= set(crawls[0])
    assert far.url("/4") not in crawls[0]


def test_traps_end_at_their_limits(folder, sites):
    (site,) = sites(1)

    def maze(exchange):
        _, kind, number = exchange.url.rpartition("/")[2].rpartition("-")
        if "/calendar" in exchange.url:
            return f"<a href=calendar-{int(number) + 1}>next month</a>"
        return redirect(f"hop-{int(number) + 1}") if kind else "<a href=more/>deeper</a>"

    def never_ending(pause, piece):
        def page(_):
            yield message(Content_Length=None, kind="audio/mpeg")
            while not time.sleep(pause):
                yield piece

        return page

    bomb = gzip.compress(bytes(100 << 20))
    paths = ["calendar-1", "hop-1", "loop", "flood", "drip", "bomb", "bomb.bin", "more/", "cut"]
    site.update({"*": maze, "/loop": redirect("/back"), "/back": redirect("/loop")})
    site["/"] = "".join(f"<a href={path}>.</a>" for path in paths)
    site["/flood"], site["/drip"] = never_ending(0, bytes(50_000)), never_ending(0.05, b".")
    site["/bomb"] = message(bomb, Content_Encoding="gzip")
    site["/bomb.bin"] = message(bomb, kind="image/png", Content_Encoding="gzip")
    site["/cut"] = lambda _: [message("half of it")[:-5]]
    folder.crawl([site.url()], "--max-stream-bytes", "3MB", "--max-response-seconds", "4")
    assert {r["url"].removeprefix(site.url()): r["limit"] for r in folder.report("limits.json")} | {
        "loop": "redirect loop", "back": "redirect loop",
    } == {
        "calendar-21": "too many hops", "hop-12": "too many redirects",
        "more/more/more/": "repeating path", "loop": "redirect loop", "back": "redirect loop",
        "flood": "response too large", "drip": "response too slow", "cut": "response cut off",
        "bomb": "compression bomb", "bomb.bin": "compression bomb",
    }  # fmt: skip
    assert "redirect loop" in {row["limit"] for row in folder.report("limits.json")}
    assert captured_urls(folder.warcs()) == folder.harvested()


def test_limits_on_a_seed_and_on_the_crawl(installation, sites):
    small, large = sites(2)
    tree(small, 100), tree(large, 100)
    by_seed = Folder(installation, "seed")
    by_seed.crawl([f"{small.url()} # accessio: urls=10", f"{large.url()} # accessio: hops=2"])
    assert [seed["urls"] for seed in by_seed.report("seeds.json")] == [10, 14]
    assert len(small.log) == 10
    assert any(" -5003 " in line for line in by_seed.report("crawl.log"))

    whole = Folder(installation, "whole")
    summary = whole.crawl([small.url(), large.url()], "--max-urls", "30")
    assert summary["status"] == "Finished - Maximum number of documents limit hit"
    assert summary["documents"] == 30
    queued = [row for row in whole.report("not-harvested.json") if row["reason"] == "still queued"]
    assert sum(host["remaining"] for host in whole.report("hosts.json")) == len(queued) > 0


def test_robots_by_rfc_9309(folder, sites):
    ruled, failing, busy = sites(3)
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: accessio\nCrawl-delay: 0.2\n"
    rules += "Disallow: /a\nAllow: /a/open\nDisallow: /*.gif$\nDisallow: /tie\nAllow: /tie\n"
    ruled["/robots.txt"], ruled["/rules"] = redirect("/rules"), message("\ufeff" + rules)
    paths = ["/a/shut", "/a/open", "/b.gif", "/b.gif?x", "/tie", "/robots.txt"]
    ruled["/"] = "".join(f"<a href={path}>.</a>" for path in paths)
    failing["/robots.txt"] = message(status=500)
    replies = itertools.chain([message(status=429, Retry_After=1)], itertools.repeat("page"))
    busy["/"] = lambda _: next(replies)
    folder.crawl([ruled.url(), failing.url(), busy.url()], status=1)
    assert Counter(ruled.paths()) == Counter(
        ["/robots.txt", "/rules", "/", "/a/open", "/b.gif?x", "/tie"]
    )
    assert ruled.log[-1].at - ruled.log[0].at > 0.6
    assert failing.paths() == ["/robots.txt"]
    assert [seed["code"] for seed in folder.report("seeds.json")] == [200, -61, 200]
    assert busy.log[2].at - busy.log[1].at > 0.99


def test_a_host_that_always_asks_for_a_pause_does_not_keep_the_crawl_for_ever(folder, sites):
    closed, other = sites(2)
    closed["/"] = message(status=503, Retry_After=3)
    expected = tree(other, 20)
    folder.crawl([closed.url(), other.url()])
    assert [seed["code"] for seed in folder.report("seeds.json")] == [503, 200]
    assert folder.harvested() == sorted([*expected, closed.url(), closed.url("/robots.txt")])
    times = [exchange.at for exchange in closed.log[1:]]
    assert len(times) == 3
    assert all(later - sooner > 2.99 for sooner, later in itertools.pairwise(times))


def test_a_private_address_is_reported_and_not_fetched(installation, sites):
    site, canary = sites(2)
    site["/"] = f"<img src={canary.url('/a.png')}>"
    installation.settings["allow_networks"] = "127.0.0.1/32"
    folder = Folder(installation)
    folder.crawl([site.url()])
    assert not canary.log
    assert all("ALLOW_NETWORKS" in row["detail"] for row in folder.report("not-harvested.json"))


def test_a_browser_seed_has_its_scripts_run_and_requests_recorded(folder, sites):
    site, cdn = sites(2)
    site["/"] = f"""<script src=app.js></script><div style="height: 4000px"></div><p id=end>.</p>
        <script>new IntersectionObserver(([seen]) => seen.isIntersecting &&
          (new Image().src = "{cdn.url("/late")}")).observe(end)</script>"""
    site["/app.js"] = message(
        """fetch("/data").then(r => r.json()).then(({to}) => document.body.append(
             Object.assign(document.createElement("a"), {href: to})));
           fetch("/form", {method: "POST"}); fetch("/private");""",
        kind="text/javascript",
    )
    site["/data"] = message('{"to": "/second"}', kind="application/json")
    site["/second"] = "<script src=app.js></script><p>Second</p>"
    site["/robots.txt"] = message("User-agent: *\nDisallow: /private")
    cdn["/late"], cdn["/late.png"] = redirect("/late.png"), message("png", kind="image/png")
    folder.crawl([f"{site.url()} # accessio: browser"])
    expected = [site.url(f"/{p}") for p in ("", "app.js", "data", "robots.txt", "second")]
    expected += [cdn.url(f"/{p}") for p in ("late", "late.png", "robots.txt")]
    assert folder.harvested() == expected == captured_urls(folder.warcs())
    assert sorted(exchange.url for exchange in (*site.log, *cdn.log)) == expected
    assert [row["url"] for row in folder.report("not-harvested.json")] == [site.url("/private")]


def test_a_window_that_a_script_opens_is_a_link(folder, sites):
    (site,) = sites(1)
    site["/"] = "<script>window.open('/not' + 'ice')</script>"
    site["/notice"] = message("Notice", kind="text/plain")
    folder.crawl([f"{site.url()} # accessio: browser"])
    assert site.url("/notice") in folder.harvested()


def test_the_browsers_requests_count_against_a_limit(folder, sites):
    (site,) = sites(1)
    site["/"] = "".join(f"<img src={n}.png>" for n in range(40))
    site["*"] = message("png", kind="image/png")
    summary = folder.crawl([f"{site.url()} # accessio: browser"], "--max-urls", "10")
    assert summary["documents"] == len(site.log) == 10


def test_a_frame_that_goes_away_costs_no_links_of_the_others(folder, sites):
    (site,) = sites(1)
    site["/"] = """<iframe id=advert></iframe><iframe id=menu></iframe><script>
        menu.contentDocument.write("<a hr" + "ef=/listed>.</a>");
        Object.defineProperty(document, "links", {get: () => (advert.remove(), [])})</script>"""
    site["/listed"] = message("Listed", kind="text/plain")
    folder.crawl([f"{site.url()} # accessio: browser"])
    assert site.url("/listed") in folder.harvested()


def tagged(body, tag="1", **headers):
    unchanged = message(status=304, kind=None, Content_Length=None)
    whole = message(body, ETag=tag, **headers)
    return lambda exchange: unchanged if exchange.header("if-none-match") == tag else whole


def test_an_unchanged_page_keeps_its_links_though_a_robots_txt_led_to_it(folder, sites):
    site, cdn = sites(2)
    site["/"], site["/a"] = tagged("<a href=a>"), tagged(f"<img src={cdn.url('/b.png')}>")
    cdn["/robots.txt"] = redirect(site.url())
    folder.crawl([site.url()])
    first = folder.harvested()
    assert folder.crawl([site.url()])["not_modified_documents"] == 2
    assert folder.harvested() == first
    site["/"] = tagged("<a href=a>New</a>", "2")
    folder.crawl([site.url()])
    assert [row["url"] for row in folder.report("changes.json")] == [site.url()]


def test_a_page_whose_links_were_not_read_is_asked_for_whole_next_time(folder, sites):
    (site,) = sites(1)
    site["/"] = tagged("not gzip", Content_Encoding="gzip")
    folder.crawl([site.url()])
    site["/"] = tagged("<a href=a>")
    folder.crawl([site.url()])
    assert site.url("/a") in folder.harvested()


def test_a_small_limit_on_responses_does_not_cut_robots_txt(folder, sites):
    (site,) = sites(1)
    site["/robots.txt"] = chunked(b"# remark\n" * 20 + b"User-agent: *\nDisallow: /shut")
    site["/"] = "<a href=shut>"
    folder.crawl([site.url()], "--max-response-bytes", "100", "--max-stream-bytes", "100")
    assert site.paths() == ["/robots.txt", "/"]


def test_what_a_seeds_time_limit_leaves_out_has_not_failed(folder, sites):
    (site,) = sites(1)
    tree(site, 4)
    summary = folder.crawl([f"{site.url()} # accessio: seconds=0.000001"], status=None)
    assert {row["status"] for row in folder.report("not-harvested.json")} == {-5004}
    assert summary["failures"] == 0


def test_an_address_stands_for_a_list_of_one_seed(installation, folder, sites):
    (site,) = sites(1)
    expected = sorted(tree(site, 4))
    (summary,) = installation.json("crawl", site.url(), "--out", folder.path)
    assert summary["name"].startswith("127-0-0-1-")
    assert (folder.harvested(), folder.report("seeds.txt")) == (expected, [site.url()])
