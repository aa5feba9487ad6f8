"""Every figure of the reports against a count made from the servers' logs and the WARCs."""

import csv
import gzip
import hashlib
from collections import Counter, defaultdict
from datetime import UTC, datetime

import pytest

from tests.services.crawler.crawling import pywb, records
from tests.support.servers import free_port
from tests.support.wire_site import chunked, message, redirect

PLAYLIST = "application/vnd.apple.mpegurl"


def tagged(body, kind="text/html"):
    tag = f'"{hashlib.sha1(body.encode()).hexdigest()}"'
    unchanged = message(status=304, kind=None, Content_Length=None)
    return lambda e: (
        unchanged if e.header("if-none-match") == tag else message(body, 200, kind, ETag=tag)
    )


def playlist(*parts):
    return message(
        "#EXTM3U\n" + "".join(f"#EXTINF:1,\n{p}\n" for p in parts) + "#EXT-X-ENDLIST", kind=PLAYLIST
    )


def anchors(*urls):
    return "".join(f'<a href="{url}">link</a>' for url in urls)


def build(agency, library, cdn, outside):
    agency["/robots.txt"] = message(
        f"User-agent: *\nDisallow: /private\nSitemap: {agency.url('/map.xml')}", kind="text/plain"
    )
    agency["/map.xml"] = message(
        f"<urlset><url><loc>{agency.url('/orphan')}</loc></url></urlset>", kind="text/xml"
    )
    agency["/"] = tagged(
        anchors("/news", "/private/a", "/missing", "/error", "/moved", "/media", outside.url())
        + f'<link rel=stylesheet href="{cdn.url("/a.css")}">'
    )
    agency["/news"] = tagged(anchors("/a.pdf", "/old", "/chunked"))
    agency["/a.pdf"] = tagged("%PDF-1.4 first", "application/pdf")
    agency["/chunked"] = chunked(b"<p>In pieces, and always the same</p>")
    agency["/error"], agency["/moved"] = message("Sorry", 500), redirect("/news", 301)
    agency["/old"] = agency["/orphan"] = "Plain"
    agency["/media"] = (
        "<audio src=a.mp3></audio><video src=cut.mp4></video><video src=none.mp4></video>"
        f"<video src=whole.m3u8></video><video src={cdn.url('/master.m3u8')}></video>"
        f"<iframe src={cdn.url('/player/1')}></iframe>"
    )
    agency["/a.mp3"] = message("sound", kind="audio/mpeg")
    agency["/cut.mp4"] = message("x" * 5000, kind="video/mp4")
    agency["/whole.m3u8"], agency["/1.ts"] = playlist("1.ts"), message("1", kind="video/mp2t")
    cdn["/master.m3u8"] = message("#EXTM3U\n#EXT-X-STREAM-INF:\nlow.m3u8", kind=PLAYLIST)
    cdn["/low.m3u8"], cdn["/2.ts"] = playlist("2.ts", "3.ts"), message("2", kind="video/mp2t")
    cdn["/player/1"] = "<script></script>"
    cdn["/a.css"] = message("p { background: url(a.png) }", kind="text/css; charset=utf-8")
    cdn["/a.png"] = message("picture", kind="image/png")
    library["/start/"] = redirect("/home/")
    library["/home/"] = message(
        gzip.compress(anchors("a").encode(), mtime=0), Content_Encoding="gzip"
    )
    library["/home/a"] = "Only in scope through the seed's redirect"


def count(sites, earlier):
    """One row for each answer in the servers' logs."""
    rows = {}
    for site in sites:
        for exchange in site.log:
            head, _, body = exchange.sent.partition(b"\r\n\r\n")
            body, status, before = body[:2000], int(head.split()[1]), earlier.get(exchange.url)
            fields = dict(line.split(": ", 1) for line in head.decode().split("\r\n")[1:])
            whole = int(fields.get("Content-Length", 0)) <= 2000
            novelty = "duplicate" if before and before["body"] == body and whole else "novel"
            if status == 304:
                novelty, body = "not_modified", before["body"]
            assert exchange.url not in rows
            rows[exchange.url] = {
                "host": site.origin.split(":")[1][2:], "status": status, "body": body,
                "type": fields.get("Content-Type", "no-type").partition(";")[0],
                "bytes": len(head) + 4 + len(body), "novelty": novelty,
                "location": "Location" in fields and site.url(fields["Location"]),
            }  # fmt: skip
        site.log.clear()
    return rows


def check_counts(folder, summary, rows):
    def total(rows, novelty=None):
        sizes = [row["bytes"] for row in rows if novelty in (None, row["novelty"])]
        return len(sizes), sum(sizes)

    def grouped(key):
        groups = defaultdict(list)
        for row in rows.values():
            groups[row[key]].append(row)
        return groups.items()

    kinds = ("novel", "duplicate", "not_modified")
    hosts = {f"0 0 127.0.0.{n} 0 0 0 0 0 0 0 0 " for n in (4, 5)}
    for host, group in grouped("host"):
        repeats = [figure for kind in kinds for figure in total(group, kind)]
        hosts.add(
            " ".join(map(str, [*total(group), host, int(host == "127.0.0.1"), 0, *repeats, ""]))
        )
    assert set(folder.report("hosts-report.txt")[1:]) == hosts
    assert set(folder.report("mimetype-report.txt")[1:]) == {
        "{} {} {}".format(*total(group), kind) for kind, group in grouped("type")
    }
    assert set(folder.report("responsecode-report.txt")[1:]) == {
        f"{len(group)} {status}" for status, group in grouped("status")
    }
    assert (summary["documents"], summary["bytes"]) == total(rows.values())
    for kind in kinds:
        assert (summary[f"{kind}_documents"], summary[f"{kind}_bytes"]) == total(
            rows.values(), kind
        )
    assert summary["unique_documents"] == len({row["body"] for row in rows.values()})
    assert summary["documents_per_second"] == round(len(rows) / summary["seconds"], 2)
    assert summary["kilobytes_per_second"] == round(summary["bytes"] / 1024 / summary["seconds"], 2)
    assert {(r["url"], r["status"], r["redirect"]) for r in folder.report("http-3xx-5xx.json")} == {
        (url, row["status"], row["location"] or None)
        for url, row in rows.items()
        if row["status"] >= 300
    }
    assert folder.harvested() == sorted(rows)
    logged = [line.split() for line in folder.report("crawl.log")]
    assert {len(columns) for columns in logged} == {12}
    assert Counter(int(c[1]) for c in logged if int(c[1]) > 0) == Counter(
        row["status"] for row in rows.values()
    )

    by_seed = [
        [row for row in rows.values() if (row["host"] == "127.0.0.2") == second]
        for second in (False, True)
    ]
    seeds = folder.report("seeds.json")
    assert [(seed["urls"], seed["bytes"]) for seed in seeds] == [*map(total, by_seed), (0, 0)]
    assert [(seed["depth"], seed["link_depth"]) for seed in seeds] == [(4, 2), (2, 1), (0, 0)]
    assert sorted(
        int(line.split()[2]) for line in folder.report("source-report.txt")[1:]
    ) == sorted(len(group) for _, group in grouped("host"))

    warcs = folder.warcs(summary["name"])
    assert summary["warc_count"] == len(warcs) > 1
    assert summary["warc_bytes"] == sum(path.stat().st_size for path in warcs)
    captures = [r for r in records(warcs) if r["WARC-Type"] in ("response", "revisit")]
    profiles = {
        "": "novel",
        "identical-payload-digest": "duplicate",
        "server-not-modified": "not_modified",
    }
    assert sorted(
        (r["WARC-Target-URI"], profiles[r.get("WARC-Profile", "").rpartition("/")[2]])
        for r in captures
    ) == sorted((url, row["novelty"]) for url, row in rows.items())
    assert all(summary["start"] <= r["WARC-Date"][:16] <= summary["end"] for r in captures)
    assert datetime.strptime(summary["end"] + "Z", "%Y-%m-%dT%H:%M%z") <= datetime.now(UTC)
    for table in folder.path.glob("reports/*.csv"):
        if table.stem != "summary":
            lines = list(csv.DictReader(table.read_text().splitlines()))
            assert len(lines) == len(folder.report(f"{table.stem}.json"))


def test_two_crawls_with_changes_between(folder, sites):
    agency, library, cdn, outside = hosts = sites(4)
    build(*hosts)
    dead = f"http://127.0.0.5:{free_port()}/"
    seeds = ["# The list", agency.url(), library.url("/start/"), dead]
    limits = ("--max-response-bytes", "2000", "--max-warc-bytes", "10KB")

    summary = folder.crawl(seeds, *limits, status=1)
    first = count(hosts, {})
    check_counts(folder, summary, first)
    assert library.url("/home/a") in first
    assert folder.report("seeds-report.txt")[1:] == [
        f"200 CRAWLED {agency.url()}",
        f"302 CRAWLED {library.url('/start/')} {library.url('/home/')}",
        f"-61 NOTCRAWLED {dead}",
    ]
    assert (summary["seeds_harvested"], summary["seeds_not_harvested"]) == (2, 1)
    assert (summary["hosts_harvested"], summary["failures"], summary["disregards"]) == (3, 2, 1)
    assert {row["url"]: row["reason"] for row in folder.report("not-harvested.json")} == {
        agency.url("/private/a"): "forbidden by robots.txt",
        outside.url(): "out of scope",
        dead: "robots.txt could not be read",
        dead + "robots.txt": "could not connect",
    }
    media = {
        row["url"].split("/", 3)[3]: (
            row["kind"],
            row["captured"],
            row["parts"],
            row["parts_captured"],
        )
        for row in folder.report("media.json")
    }
    assert media == {
        "a.mp3": ("audio", "whole", 1, 1),
        "cut.mp4": ("video", "part", 1, 0),
        "none.mp4": ("video", "none", 1, 0),
        "whole.m3u8": ("stream", "whole", 1, 1),
        "master.m3u8": ("stream", "part", 2, 1),
        "player/1": ("player", "part", 0, 0),
    }
    assert folder.report("seeds.txt") == seeds
    assert f"+http://({library.origin[7:]})/home/" in folder.report("surts.txt")

    agency["/news"] = tagged(anchors("/a.pdf", "/b.pdf", "/chunked"))
    agency["/b.pdf"] = message("%PDF-1.4 second", kind="application/octet-stream")
    agency["/chunked"] = chunked(b"<p>In pieces, and always the same</p>")
    cdn["/a.png"] = message("another picture", kind="image/png")
    del agency["/orphan"]
    summary = folder.crawl(seeds, *limits, status=1)
    check_counts(folder, summary, count(hosts, first))
    assert summary["not_modified_documents"] == 2
    assert {(r["url"], r["bytes"], r["novelty"]) for r in folder.report("pdfs.json")} == {
        (agency.url("/a.pdf"), 14, "not-modified"),
        (agency.url("/b.pdf"), 15, "novel"),
    }
    assert {r["url"].rpartition("/")[2]: r["change"] for r in folder.report("changes.json")} == {
        "news": "changed", "a.png": "changed", "b.pdf": "new", "old": "gone", "orphan": "broken",
    }  # fmt: skip
    assert len(list(folder.path.glob("earlier-reports/*/hosts-report.txt"))) == 1

    with pywb("2.8.4", folder.path, ".cdx") as replay:
        assert replay(agency.url("/chunked")) == b"<p>In pieces, and always the same</p>"
        assert replay(agency.url("/a.pdf")) == b"%PDF-1.4 first"
        assert replay(cdn.url("/a.png")) == b"another picture"

    again = folder.installation.folder / "again"
    folder.installation.run("warcs", "report", folder.path / "reports", "--out", again)
    for name in ("mimetype-report.txt", "responsecode-report.txt", "source-report.txt"):
        assert (again / name).read_text().splitlines() == folder.report(name)


def test_the_heritrix_log_gives_heritrix_figures(installation, corpora):
    theirs, ours = corpora / "warc/heritrix-3.3-reports", installation.folder / "reports"
    (summary,) = installation.json("warcs", "report", theirs, "--out", ours)

    def differing(name):
        lines = [
            {line.strip() for line in (f / name).read_text().splitlines()} for f in (theirs, ours)
        ]
        return {line.partition(":")[0] for line in lines[0] - lines[1]}

    for name in ("mimetype", "responsecode", "seeds", "source"):
        assert not differing(f"{name}-report.txt")
    # These are in no log, and the reports say so.
    assert differing("hosts-report.txt") == {"0 0 validator.w3.org 0 0 0 0 0 0 0 0"}
    assert differing("crawl-report.txt") == {
        "crawl name", "crawl status", "duration", "hosts visited", "URIs/sec", "KB/sec",
    }  # fmt: skip
    assert (summary["warc_count"], summary["remaining"]) == (None, None)
    assert {"seconds", "discovered_not_harvested"} <= summary["estimated"].keys()


@pytest.mark.parametrize(
    ("name", "documents", "duplicates", "knows_depth"),
    [
        ("heritrix-recrawl", 65, 55, True),
        ("wget-brotli", 1, 0, False),
        ("wget-redirects-chunked", 16, 0, False),
        ("browsertrix-resource-types", 12, 0, False),
    ],
)
def test_other_crawlers_warcs(installation, corpora, name, documents, duplicates, knows_depth):
    warc = corpora / "warc" / f"{name}.warc.gz"
    (summary,) = installation.json("warcs", "report", warc, "--out", "reports")
    assert (summary["documents"], summary["duplicate_documents"]) == (documents, duplicates)
    assert (summary["warc_bytes"], summary["failures"]) == (warc.stat().st_size, None)
    assert ("seeds.depth" not in summary["unknown"]) == knows_depth


def log_of(*paths, began="20200102030400000", ending="- -"):
    return "".join(
        f"2020-01-02T03:04:05.000Z 200 9 http://a.example/{path} L http://a.example/ text/html "
        f"#001 {began}+5000 - {ending}\n"
        for path in paths
    )


def test_a_log_is_read_with_the_parts_set_aside_at_checkpoints(installation):
    (logs := installation.folder / "job/logs").mkdir(parents=True)
    (logs / "crawl.log.cp00001-20200102030405").write_text(log_of("a", "b"))
    (logs / "crawl.log").write_text(log_of("c"))
    (logs / "crawl.log.lck").write_text("")
    installation.run("warcs", "report", "job", "--out", "reports")
    lines = (installation.folder / "reports/crawl.log").read_text().splitlines()
    assert [line.split()[3][-1] for line in lines] == ["a", "b", "c"]
    installation.run("warcs", "report", "job", "reports", "--out", "both", status=2)


def test_an_early_log_in_local_time_that_is_cut_off(installation):
    log = installation.folder / "crawl.log"
    log.write_text(log_of("a") + log_of("b", "c", began="20200102040400000", ending="3t")[:-70])
    (summary,) = installation.json("warcs", "report", log, "--out", "reports", status=1)
    assert (summary["documents"], summary["seconds"]) == (2, 5)
    assert "line 3" in summary["estimated"]["documents"]
    log.write_text('{"logLevel": "info"}')
    assert (
        "twelve columns" in installation.run("warcs", "report", log, "--out", "x", status=2).stderr
    )


@pytest.mark.parametrize("given", ["job", "job/www.logs.example.warc.open"])
def test_an_open_warc_counts_up_to_its_damage(installation, given):
    def resource(url):
        head = f"WARC-Type: resource\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2020-01"
        return f"WARC/1.1\r\n{head}\r\nContent-Length: 9\r\n\r\n123456789\r\n\r\n"

    urls = ["ftp://a.example/a", "urn:view:http://a.example/", "http://a.example/b"]
    (job := installation.folder / "job").mkdir()
    (job / "www.logs.example.warc.open").write_text("".join(map(resource, urls))[:-8])
    (summary,) = installation.json("warcs", "report", given, "--out", "reports", status=1)
    assert (summary["documents"], summary["bytes"]) == (1, 9)
    assert "cut off" in summary["estimated"]["documents"]
