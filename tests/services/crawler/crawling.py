"""Crawls as a user runs them, and their files as other programs read them."""

import json
import subprocess
import urllib.request
from contextlib import contextmanager

import httpx

from tests.services.crawler.peers import pywb_bin
from tests.support.installation import ACCESSIO, eventually
from tests.support.servers import free_port

_RECORDS = """
import hashlib, json, sys
from warcio import ArchiveIterator
for path in sys.argv[1:]:
    for record in ArchiveIterator(open(path, "rb"), check_digests="raise"):
        body = record.raw_stream.read()
        print(json.dumps({**dict(record.rec_headers.headers), "size": len(body)}))
"""


class Folder:
    def __init__(self, installation, name="out"):
        self.installation = installation
        self.path = installation.folder / name
        self.seeds = installation.folder / f"{name}.txt"

    def crawl(self, seeds, *options, status=0):
        self.seeds.write_text("\n".join(seeds))
        words = ("crawl", self.seeds, "--out", self.path, *options)
        return self.installation.json(*words, status=status)[0]

    def start(self, seeds, *options):
        self.seeds.write_text("\n".join(seeds))
        command = [ACCESSIO, "crawl", self.seeds, "--out", self.path, *options]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(command, env=self.installation.environment, **quiet)

    def report(self, name):
        text = (self.path / "reports" / name).read_text()
        return json.loads(text) if name.endswith(".json") else text.splitlines()

    def harvested(self):
        return sorted(row["url"] for row in self.report("seed-urls.json"))

    def warcs(self, crawl=""):
        return sorted(self.path.glob(f"warcs/{crawl}*"))


def records(warcs):
    """As warcio reads them, with every digest checked."""
    printed = subprocess.check_output([pywb_bin() / "python", "-c", _RECORDS, *warcs])
    return [json.loads(line) for line in printed.splitlines()]


def captured_urls(warcs):
    kinds = ("response", "revisit")
    return sorted(r["WARC-Target-URI"] for r in records(warcs) if r["WARC-Type"] in kinds)


@contextmanager
def pywb(version, folder, index_suffix):
    """Yields a function from an address to its latest capture, found by the crawl's own index."""
    home = folder / f"pywb-{version}"
    (home / "indexes").mkdir(parents=True)
    for index in folder.glob(f"indexes/*{index_suffix}"):
        (home / "indexes" / index.name).symlink_to(index)
    paths = {"index_paths": f"{home}/indexes/", "archive_paths": f"{folder}/warcs/"}
    (home / "config.yaml").write_text(json.dumps({"collections": {"c": paths}}))
    root = f"http://127.0.0.1:{free_port()}"
    command = [pywb_bin(version) / "wayback", "-b", "127.0.0.1", "-p", root.rpartition(":")[2]]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

    def is_up():
        try:
            return httpx.get(root).is_success
        except httpx.TransportError:
            return False

    def replay(url):
        with urllib.request.urlopen(f"{root}/c/2999id_/{url}") as answer:
            return answer.read()

    with subprocess.Popen(command, cwd=home, **quiet) as server:
        try:
            eventually(is_up)
            yield replay
        finally:
            server.terminate()
