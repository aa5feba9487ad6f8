"""Crawls to WARC against wget and Scrapy, and the rate reached under default politeness."""

import json
import os
import random
import shutil
import subprocess
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from accessio.shared.fetching.politeness import POLITE_RATE
from accessio.shared.warc.reading import read_records
from benchmarks.harness import SCRAPY, Ratio, in_turns, nginx, timed
from tests.support.installation import ACCESSIO, Installation
from tests.support.site import Site
from tests.support.tools import python_tool

DOCS = Path("/usr/share/doc/python3.11/html")
SPIDER = Path(__file__).with_name("peers") / "crawl_spider.py"
POLITE_HOSTS, POLITE_PAGES = 200, 30


def measure(scratch, rounds):
    shutil.copytree(DOCS, scratch / "docs")
    write_small_pages(scratch / "small")
    for job, target in (("docs", 3), ("small", 1.5)):
        with nginx(scratch / job) as origin:
            yield from race(job, scratch / f"{job}-out", f"{origin}/", target, rounds)
    yield polite_rate(scratch / "polite")


def write_small_pages(folder, count=5000):
    """Pages of 15 KB with 30 links each, and 200 images."""
    chance = random.Random(7)
    words = [
        "".join(chance.choices("etaoinshrdlucmfwyp", k=chance.randint(2, 9))) for _ in range(3000)
    ]
    for name in ("p", "img"):
        (folder / name).mkdir(parents=True)
    for number in range(200):
        (folder / "img" / f"{number}.png").write_bytes(chance.randbytes(4000))
    (folder / "site.css").write_text("body { margin: 2em }")
    (folder / "index.html").write_text('<a href="/p/0.html">Begin</a>')
    for number in range(count):
        targets = [(number * 3 + step) % count for step in (1, 2, 3)]
        targets += chance.choices(range(count), k=27)
        paragraphs = "".join(
            f'<p>{" ".join(chance.choices(words, k=70))} <a href="/p/{target}.html">more</a></p>\n'
            for target in targets
        )
        (folder / "p" / f"{number}.html").write_text(
            f'<!doctype html><title>Page {number}</title><link rel="stylesheet" href="/site.css">'
            f'<img src="/img/{number % 200}.png">{paragraphs}'
        )


def captured(folder):
    """The addresses that were answered with 200, and the size of the WARCs."""
    urls, paths = set(), list(folder.rglob("*.warc.gz"))
    for path in paths:
        with path.open("rb") as file:
            responses = (r for r in read_records(file, keep=0) if r.kind == "response")
            urls |= {record.url for record in responses if record.response().status == 200}
    return urls, sum(path.stat().st_size for path in paths)


def race(job, out, url, target, rounds):
    installation = Installation(out)
    (out / "seeds.txt").write_text(url)
    results = {}

    def contender(name, command, **options):
        def run():
            shutil.rmtree(out / name, ignore_errors=True)
            (out / name).mkdir()
            os.sync()
            seconds = timed(command, cwd=out / name, stdout=subprocess.DEVNULL, **options)
            results[name] = captured(out / name)
            return seconds

        return run

    # wget exits with 8 for any 404, and robots.txt is one.
    wget = f"wget -q -r -l inf -p -np --delete-after --warc-file=out {url} || [ $? = 8 ]"
    scrapy = [python_tool("scrapy-warcio", SCRAPY, "warcio==1.7.5") / "scrapy", "runspider", SPIDER]
    scrapy += ["-a", f"url={url}", "-a", "out=out.warc.gz"]
    for setting in ("LOG_LEVEL=ERROR", "COOKIES_ENABLED=0", "TELNETCONSOLE_ENABLED=0"):
        scrapy += ["-s", setting]
    scrapy += ["-s", "REMOTE_CONTROL_ENABLED=0", "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=8"]
    ours = [ACCESSIO, "crawl", out / "seeds.txt", "--out", "."]
    seconds = in_turns(
        {
            "accessio": contender("accessio", ours, env=installation.environment),
            "wget": contender("wget", ["sh", "-c", wget]),
            "Scrapy": cache(contender("Scrapy", scrapy)),
        },
        rounds,
    )
    assert results["wget"][0] <= results["accessio"][0], "wget found more"
    rates = {name: len(results[name][0]) / seconds[name] for name in seconds}
    for peer, goal in (("wget", target), ("Scrapy", 8)):
        detail = f"{rates['accessio']:.0f} URLs/s; {peer} {rates[peer]:.0f}"
        yield Ratio(f"crawl, {job} site, to {peer}", rates["accessio"] / rates[peer], goal, detail)
    size, theirs = results["accessio"][1], results["wget"][1]
    detail = f"{size / 1e6:.1f} MB; wget {theirs / 1e6:.1f}"
    yield Ratio(f"WARC size, {job} site, to wget", size / theirs, 1.25, detail, at_most=True)


def polite_rate(out):
    """Start-up and reports count against it."""
    installation = Installation(out, host_rate=None, host_connections=None)
    installation.token()  # with a database, politeness is shared through it
    with ExitStack() as stack:
        sites = [stack.enter_context(Site(f"127.0.1.{n + 1}")) for n in range(POLITE_HOSTS)]
        for site in sites:
            site["/"] = "".join(f'<a href="/page?{n}">page</a>' for n in range(POLITE_PAGES))
            site["/page"] = lambda seen: f"<p>{seen.path}</p>" * 200
        (out / "seeds.txt").write_text("\n".join(site.url() for site in sites))
        command = [ACCESSIO, "crawl", "seeds.txt", "--out", "crawl"]
        seconds = timed(command, cwd=out, env=installation.environment, stdout=subprocess.DEVNULL)
    each = POLITE_PAGES + 2
    documents = json.loads((out / "crawl/reports/summary.json").read_text())["documents"]
    assert documents == POLITE_HOSTS * each == sum(len(site.requests) for site in sites)
    shortest = min(site.requests[-1].at - site.requests[0].at for site in sites)
    assert shortest > (each - 2) / POLITE_RATE, "a host was asked too fast"
    rate, allowed = documents / seconds, POLITE_HOSTS * POLITE_RATE
    detail = f"{rate:.0f} URLs/s of {allowed:.0f} allowed"
    return Ratio(
        f"crawl, {POLITE_HOSTS} hosts, to what politeness allows", rate / allowed, 0.9, detail
    )
