"""`accessio harvest` beside resync, Scrapy and Sickle, on records of 3 KB.

Accessio checks every hash and makes every file durable. Of the peers, only resync checks hashes,
and none flushes. Each time is a whole command's, and each result is compared with the source.
"""

import itertools
import os
import random
import re
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from accessio.shared.settings import Settings
from benchmarks.distance import Distance
from benchmarks.harness import SCRAPY, Ratio, in_turns, nginx, timed
from tests.support.installation import ACCESSIO, Installation, eventually
from tests.support.published import RESYNC, Library, mods_of
from tests.support.repositories import day, files_in, md5, oai, oai_header, url, urlset
from tests.support.site import Reply, Site
from tests.support.tools import python_tool

SIZES = (1888, 20_000)
DELAY = 0.05
CONNECTIONS = 32
PEERS = Path(__file__).with_name("peers")
QUIETLY = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def measure(scratch, rounds):
    bench = Bench(scratch, rounds)
    with nginx(bench.root) as origin, Distance(DELAY) as far:
        far.upstream = urlsplit(origin).port
        yield from bench.without_delay(origin)
        yield from bench.by_oai()
        yield from bench.with_delay(far)
        yield from bench.politely(far)
    yield from bench.from_dump()


class Bench:
    def __init__(self, scratch, rounds):
        self.scratch, self.rounds, self.root = scratch, rounds, scratch / "site"
        self._numbers, self.by_list = itertools.count(), {}
        choose = random.Random(1)
        words = [
            "".join(choose.choices("etaoinshrdlu", k=choose.randint(2, 9))) for _ in range(5000)
        ]
        self.texts = [" ".join(choose.choices(words, k=400)) for _ in range(max(SIZES))]
        self.records = [
            mods_of(f"Report {n}", f"<abstract>{text}</abstract>").encode()
            for n, text in enumerate(self.texts)
        ]
        (self.root / "r").mkdir(parents=True)
        for number, record in enumerate(self.records):
            (self.root / f"r/{number}.xml").write_bytes(record)

    def list_at(self, origin, size):
        entries = (
            url(f"{origin}/r/{n}.xml", day(1), hash=md5(record), length=len(record))
            for n, record in enumerate(self.records[:size])
        )
        (self.root / f"{size}.xml").write_text(urlset("resourcelist", entries, at=day(2)))
        return f"{origin}/{size}.xml"

    def contender(self, command, is_right, **options):
        def run():
            out = self.scratch / f"out-{next(self._numbers)}"
            os.sync()
            seconds = timed(command(out), cwd=self.scratch, **QUIETLY, **options)
            assert is_right(list(files_in(out).values())), command(out)
            return seconds

        return run

    def accessio(self, address, is_right, connections=CONNECTIONS, rate=0):
        limits = Installation(self.scratch, host_connections=connections, host_rate=rate)
        return self.contender(
            lambda out: [ACCESSIO, "harvest", address, "--out", out],
            is_right,
            env=limits.environment,
        )

    def first(self, size):
        return lambda files: sorted(files) == sorted(self.records[:size])

    def without_delay(self, origin):
        resync = python_tool("resync", *RESYNC) / "resync-sync"
        scrapy = python_tool("scrapy", SCRAPY) / "scrapy"
        tuned = [f"CONCURRENT_REQUESTS{s}={CONNECTIONS}" for s in ("", "_PER_DOMAIN")]
        tuned += ["LOG_LEVEL=ERROR", "COOKIES_ENABLED=0", "TELNETCONSOLE_ENABLED=0"]
        tuned += ["REMOTE_CONTROL_ENABLED=0"]
        for size in SIZES:
            listing, whole = self.list_at(origin, size), self.first(size)
            sync = [resync, "--baseline", "--hash", "md5", "--sitemap", listing]
            crawl = [scrapy, "runspider", PEERS / "sitemap_spider.py", "-a", f"url={listing}"]
            crawl += [word for setting in tuned for word in ("-s", setting)]
            contenders = {
                "Accessio": self.accessio(listing, whole),
                "resync": self.contender(lambda out, c=sync: [*c, f"{origin}/r/={out}"], whole),
                "Scrapy": self.contender(lambda out, c=crawl: [*c, "-a", f"out={out}"], whole),
            }
            seconds = in_turns(contenders, self.rounds)
            for peer, target in (("resync", 3.3), ("Scrapy", 5)):
                job = f"{size:,} resources, no delay, times as fast as {peer}"
                yield _faster(job, seconds, peer, target if size == max(SIZES) else 1)

    def by_oai(self):
        sickle = [python_tool("resync", *RESYNC) / "python", PEERS / "sickle_harvest.py"]
        for size in SIZES:
            with _repository(self.texts[:size]) as endpoint:

                def whole(files, size=size):
                    found = (file.split(b"description>")[1][:-5].decode() for file in files)
                    return sorted(found) == sorted(self.texts[:size])

                contenders = {
                    "Accessio": self.accessio(endpoint, whole),
                    "Sickle": self.contender(lambda out, e=endpoint: [*sickle, e, out], whole),
                }
                seconds = in_turns(contenders, self.rounds)
            job = f"{size:,} records by OAI-PMH, times as fast as Sickle"
            yield _faster(job, seconds, "Sickle", 2 if size > 1888 else None)

    def with_delay(self, far):
        for size, connections in ((1888, 8), (1888, CONNECTIONS), (20_000, CONNECTIONS)):
            run = self.accessio(self.list_at(far.origin, size), self.first(size), connections)
            seconds = self.by_list[size, connections] = run()
            limit = (1 + -(-size // connections)) * DELAY  # the list, and then the resources
            job = f"{size:,} resources at 50 ms on {connections} connections, over latency's limit"
            yield Ratio(job, seconds / limit, 1.1, f"{seconds:.2f} s, limit {limit:.2f} s", True)

    def politely(self, far):
        size = 750
        run = self.accessio(self.list_at(far.origin, size), self.first(size), None, None)
        seconds = run()
        detail = f"{size} in {seconds:.1f} s"
        yield Ratio(
            "records an hour at 50 ms, default politeness", size / seconds * 3600, 150_000, detail
        )
        command = [ACCESSIO, "harvest", self.list_at(far.origin, 1888), "--out"]
        defaults = Installation(self.scratch, host_connections=None, host_rate=None).environment
        for trouble, change in {
            "slows to 400 ms": ("delay", 0.4),
            "sends 429": ("refusing", True),
        }.items():
            far.requests.clear()
            out = self.scratch / f"out-{next(self._numbers)}"
            with subprocess.Popen([*command, out], env=defaults, **QUIETLY) as harvest:
                eventually(lambda: len(far.requests) > 100)
                began = time.monotonic()
                setattr(far, *change)
                time.sleep(5)
                harvest.kill()
            far.delay, far.refusing = DELAY, False
            before = sum(began - 1 < at <= began for at in far.requests)
            after = sum(at > began + 3 for at in far.requests) / 2
            job = f"share of its rate left 3 s after the source {trouble}"
            yield Ratio(job, after / before, 0.3, f"{before} a second, then {after}", True)

    def from_dump(self):
        for size in SIZES:
            with Distance(DELAY) as far:
                publisher = Installation(self.scratch / f"publisher-{size}", public_url=far.origin)
                library = Library(Settings.load(**publisher.settings))
                library.approve({n + 1: self.records[n].decode() for n in range(size)})

                def whole(files, size=size):
                    found = (file.split(b"abstract>")[1][:-2].decode() for file in files)
                    return sorted(found) == sorted(self.texts[:size])

                with publisher.serve("publisher") as client:
                    far.upstream = client.base_url.port
                    run = self.accessio(f"{far.origin}/published/capabilitylist.xml", whole)
                    building, seconds = run(), in_turns({"dump": run}, self.rounds)["dump"]
            for (count, connections), by_list in self.by_list.items():
                if count == size:
                    job = f"{size:,} from our dump at 50 ms, times as fast as by list"
                    detail = f"{seconds:.2f} s ({building:.2f} s if unbuilt), list {by_list:.2f} s"
                    yield Ratio(
                        f"{job} on {connections} connections",
                        by_list / seconds,
                        None if (size, connections) == (1888, CONNECTIONS) else 10,
                        detail,
                    )


def _faster(job, seconds, peer, target):
    detail = f"Accessio {seconds['Accessio']:.2f} s, {peer} {seconds[peer]:.2f} s"
    return Ratio(job, seconds[peer] / seconds["Accessio"], target, detail)


@contextmanager
def _repository(texts):
    """Pages of 100 Dublin Core records, made beforehand."""
    pages = []
    for start in range(0, len(texts), 100):
        records = "".join(
            f"<record>{oai_header(f'oai:example:{n}', day(1))}<metadata>"
            '<oai_dc:dc xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/" '
            f'xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Report {n}</dc:title>'
            "<dc:creator>Example, A.</dc:creator><dc:creator>Example, B.</dc:creator>"
            "<dc:subject>Tides</dc:subject><dc:subject>Harbours</dc:subject><dc:date>2024</dc:date>"
            f"<dc:type>Text</dc:type><dc:language>en</dc:language><dc:identifier>{n}</dc:identifier>"
            f"<dc:description>{text}</dc:description></oai_dc:dc></metadata></record>"
            for n, text in enumerate(texts[start : start + 100], start)
        )
        token = len(pages) + 1 if start + 100 < len(texts) else ""
        end = f"<resumptionToken>{token}</resumptionToken>"
        pages.append(oai(f"<ListRecords>{records}{end}</ListRecords>").encode())

    def answer(seen):
        if "ListRecords" not in seen.path:
            return Reply(oai("<Identify/>"), headers={"Content-Type": "text/xml"})
        token = re.search(r"resumptionToken=(\d+)", seen.path)
        return Reply(pages[int(token[1]) if token else 0], headers={"Content-Type": "text/xml"})

    with Site() as site:
        site["/oai"] = answer
        yield site.url("/oai")
