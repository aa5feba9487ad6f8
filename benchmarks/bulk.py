"""What a large collection costs when nothing is new, and to approve it, against the first version.

CPU time and memory are those of the command and all its children.
"""

import hashlib
import io
import json
import os
import shutil
import sqlite3
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from email.utils import formatdate
from tempfile import TemporaryFile
from typing import NamedTuple

import pikepdf

from benchmarks.harness import Ratio, nginx, peak_bytes
from tests.support.installation import ACCESSIO, Installation
from tests.support.paths import ROOT
from tests.support.tools import installed

FIRST_VERSION = "ccad61a"
ENTRIES = 20_000

_ENTRY = """<item><title>Report {n} on prices and wages</title><link>{origin}/{n}.html</link>
<pubDate>{date}</pubDate><description>What changed in district {n}, and why.</description>
<enclosure url="{origin}/{n}.pdf" type="application/pdf"/></item>
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def first_version():
    """Its `accessio`, built from this repository's history."""

    def install(folder):
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", FIRST_VERSION])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        uv, venv = [sys.executable, "-m", "uv", "--quiet"], folder / "venv"
        subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
        pip = [*uv, "pip", "install", "--compile-bytecode", "--python", venv]
        subprocess.run([*pip, "-r", folder / "requirements.lock", folder], check=True)

    return installed("first-version", FIRST_VERSION, install) / "venv/bin/accessio"


def write_documents(root, entries):
    """Returns the SHA-256 of each."""
    pdf = pikepdf.new()
    page = pdf.add_blank_page()
    font = {"/Subtype": pikepdf.Name.Type1, "/BaseFont": pikepdf.Name.Helvetica}
    page.Resources = pikepdf.Dictionary(Font={"/F": font | {"/Type": pikepdf.Name.Font}})
    page.Contents = pdf.make_stream(b"BT /F 12 Tf 72 700 Td (Report NUMBER00 on prices) Tj ET")
    pdf.save(saved := io.BytesIO(), compress_streams=False)
    root.mkdir()
    hashes = set()
    for n in range(entries):
        (root / f"{n}.pdf").write_bytes(body := saved.getvalue().replace(b"NUMBER00", b"%08d" % n))
        hashes.add(hashlib.sha256(body).hexdigest())
    return hashes


def write_feed(root, origin, entries):
    """Like many feeds, it states the time at which it was made, and so is never the same twice."""
    items = (
        _ENTRY.format(n=n, origin=origin, date=formatdate(1.7e9 - n * 3600)) for n in range(entries)
    )
    head = f"<title>Reports</title><lastBuildDate>{formatdate()}</lastBuildDate>"
    feed = f'<rss version="2.0"><channel>{head}{"".join(items)}</channel></rss>'
    (root / "feed.xml").write_text(feed)


class Release:
    """An installation of one release. Each job checks what it has done, and returns its cost."""

    def __init__(self, program, folder, source, hashes):
        self.program, self.source, self.hashes = program, source, hashes
        self.installation = Installation(folder)
        self.data, self.backup = folder / "data", folder / "backup"

    def command(self, *words):
        """Its cost, and the objects that it printed."""
        with TemporaryFile() as output:
            words = [self.program, *words, "--json"]
            process = subprocess.Popen(words, env=self.installation.environment, stdout=output)
            peak = 0
            while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                peak = max(peak, peak_bytes(process.pid))
                time.sleep(0.02)
            _, process.returncode, usage = ended
            assert process.returncode == 0, f"{words} failed"
            output.seek(0)
            return Cost(usage.ru_utime + usage.ru_stime, peak / 1e6), list(map(json.loads, output))

    def run(self, outcome="unchanged"):
        cost, (run,) = self.command("run", self.source)
        assert run["complete"] and run["rows"] == run[outcome] == len(self.hashes), run
        logged = "SELECT count(DISTINCT record_id) FROM run_log WHERE run_id = ?"
        assert _values(self.data / "accessio.db", logged, run["id"]) == [len(self.hashes)]
        return cost

    def approve(self):
        cost, _ = self.command("records", "approve", "--all")
        self._check_published(self.data / "accessio.db", self.data / "store")
        return cost

    def begin_backup(self):
        """From the files that an interrupted backup would have left, which saves a minute."""
        shutil.copytree(self.data / "store", self.backup / "store", copy_function=shutil.copyfile)
        (self.backup / ".accessio-backup").touch()
        self.back_up()

    def back_up(self):
        began = time.time()
        cost, (*_, totals) = self.command("backup", self.backup)
        label = json.loads((self.backup / "backup.json").read_text())
        assert not totals["faults"] and label["made_at"] > began, totals
        self._check_published(self.backup / label["database"], self.backup / "store")
        return cost

    def check_that_rot_is_mended(self):
        copy = next(self.backup.glob("store/documents/*/*.pdf"))
        sound = copy.read_bytes()
        copy.write_bytes(sound[::-1])
        self.back_up()
        assert copy.read_bytes() == sound

    def _check_published(self, database, store):
        joined = "records JOIN versions ON record_id = id AND number = published_version"
        assert set(_values(database, f"SELECT sha256 FROM {joined}")) == self.hashes
        assert {path.stem for path in store.glob("documents/*/*")} == self.hashes
        latest = _values(database, "SELECT id || '.' || revision FROM records")
        assert {path.stem for path in store.glob("manifests/*/*")} >= set(latest)


def _values(database, query, *parameters):
    with closing(sqlite3.connect(database)) as connection:
        return [value for (value,) in connection.execute(query, parameters)]


def measure(scratch, rounds, entries=ENTRIES):
    programs = {"first version": first_version(), "now": ACCESSIO}
    hashes = write_documents(root := scratch / "site", entries)
    source = scratch / "source.json"
    releases = [Release(path, scratch / name, source, hashes) for name, path in programs.items()]

    def prepare(job):
        with ThreadPoolExecutor() as both:
            list(both.map(job, releases))

    def medians(job, rounds):
        turns = [[job(release) for release in releases] for _ in range(rounds)]
        by_release = zip(*turns, strict=True)
        return [Cost(*map(statistics.median, zip(*own, strict=True))) for own in by_release]

    def ratio(job, costs, target, field="seconds"):
        old, new = (getattr(cost, field) for cost in costs)
        figures = (f"{c.seconds:.2f} CPU-s, {c.megabytes:.0f} MB" for c in costs)
        detail = f"{entries:,} records: first version {'; now '.join(figures)}"
        return Ratio(f"{job}, against the first version", old / new, target, detail)

    with nginx(root) as origin:
        template = {"date": "{date}", "document": "{enclosure}"}
        template["metadata"] = {"titleInfo": [{"title": "{title}"}], "abstract": "{summary}"}
        source.write_text(json.dumps({"id": "reports", "feed": f"{origin}/feed.xml", **template}))
        write_feed(root, origin, entries)
        prepare(lambda release: release.run("new"))

        def run_again(release):
            write_feed(root, origin, entries)
            return release.run()

        costs = medians(run_again, rounds)
    yield ratio("CPU time of a feed with nothing new", costs, 4)
    yield ratio("memory for that feed", costs, 2, "megabytes")
    yield ratio("CPU time of approving all", medians(Release.approve, 1), 3)
    prepare(Release.begin_backup)
    yield ratio("CPU time of a backup with nothing new", medians(Release.back_up, 1), 2)
    releases[-1].check_that_rot_is_mended()
