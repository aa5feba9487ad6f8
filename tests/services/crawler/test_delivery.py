"""Python's documentation, crawled twice and given to the Library's programs."""

import asyncio
import json
import os
import re
import shutil
import subprocess
from contextlib import nullcontext
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from accessio.services.crawler.delivery.bags import Transfer
from accessio.services.crawler.delivery.files import CrawlFiles
from accessio.shared.errors import AccessioError
from accessio.shared.storage import bagit
from accessio.shared.storage.store import store_at
from benchmarks.harness import nginx
from tests.services.crawler.crawling import Folder, captured_urls, pywb
from tests.services.crawler.peers import PYWB, bagit_bin, pywb_bin
from tests.support.installation import Installation
from tests.support.tools import python_tool


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("docs")
    root = Path(shutil.copytree("/usr/share/doc/python3.11/html", scratch / "site"))
    folder = Folder(Installation(scratch))
    with nginx(root) as origin:
        wget = ["wget", "-nv", "-r", "-l", "inf", "-p", "--delete-after", f"{origin}/"]
        told = subprocess.run(wget, cwd=scratch, capture_output=True, text=True).stderr
        folder.by_wget = set(re.findall(r"URL:(\S+)", told))
        folder.crawl([f"{origin}/"])
        folder.first = folder.harvested()
        (root / "about.html").write_text("<p>Changed</p>")
        for page in root.glob("tutorial/*.html"):
            os.utime(page)  # so it is sent again, and found to be a duplicate
        folder.summary = folder.crawl([f"{origin}/"])
    folder.root = root
    return folder


def test_every_url_that_wget_finds(docs):
    assert len(docs.by_wget) > 500
    assert docs.by_wget <= set(docs.first)
    assert docs.harvested() == docs.first == captured_urls(docs.warcs(docs.summary["name"]))
    assert docs.summary["novel_documents"] == 1
    assert docs.summary["duplicate_documents"] > 10 < docs.summary["not_modified_documents"]
    subprocess.run([pywb_bin() / "warcio", "check", *docs.warcs()], check=True)


@pytest.mark.parametrize("version", PYWB)
def test_pywb_replays_byte_for_byte(docs, version):
    with pywb(version, docs.path, ".cdxj") as replay:
        for url in sorted(docs.by_wget):
            file = docs.root / (urlsplit(url).path[1:] or "index.html")
            assert replay(url) == file.read_bytes(), url


def test_a_transfer_is_resumed_and_makes_valid_bags(docs, s3_url, tmp_path):
    def transfer(status=0):
        return docs.installation.json("warcs", "transfer", docs.path, s3_url, status=status)

    first, second = transfer()
    bucket, warc = store_at(s3_url), f"{first['bag']}/data/warcs/{docs.warcs()[0].name}"

    async def break_off():
        for key in (f"{first['bag']}/bagit.txt", warc):
            await bucket.delete(key)
        await bucket.put(warc, b"damaged")

    async def download():
        async for key in bucket.keys():
            (tmp_path / key).parent.mkdir(parents=True, exist_ok=True)
            await bucket.download(key, tmp_path / key)

    asyncio.run(break_off())
    assert [bag["sent"] for bag in transfer()] == [2, 0]
    report = docs.path / "reports/seeds.txt"
    report.write_text(report.read_text() + "\n")
    transfer(status=1)
    report.write_text(report.read_text()[:-1])
    asyncio.run(download())
    for bag in (first, second):
        subprocess.run(
            [bagit_bin() / "bagit.py", "--quiet", "--validate", tmp_path / bag["bag"]], check=True
        )
    assert (tmp_path / warc).read_bytes() == docs.warcs()[0].read_bytes()


def test_wacz_is_valid(docs, tmp_path):
    docs.installation.run("warcs", "wacz", docs.path, "--out", tmp_path / "docs.wacz")
    wacz = python_tool("wacz", "wacz==0.5.0", "setuptools<81") / "wacz"
    subprocess.run([wacz, "validate", "-f", tmp_path / "docs.wacz"], check=True)


def test_indexes_are_those_of_pywb_and_load_into_outbackcdx(docs, site):
    def fields(line):
        key, stamp, entry = line.split(" ", 2)
        return key, stamp, {k: v for k, v in json.loads(entry).items() if k != "status"}

    for warc in docs.warcs():
        theirs = subprocess.check_output([pywb_bin() / "cdx-indexer", "-j", "-s", warc], text=True)
        ours = (docs.path / "indexes" / warc.name.replace(".warc.gz", ".cdxj")).read_text()
        assert list(map(fields, ours.splitlines())) == list(map(fields, theirs.splitlines()))

    line = re.compile(rb"\S+ \d{14} http\S+ \S+ \d{3} [A-Z2-7]{32} - - \d+ \d+ \S+\.warc\.gz\n")
    site["/library"] = lambda seen: f"Added {len(line.findall(seen.body))} records\n"
    loaded = docs.installation.json("warcs", "outbackcdx", docs.path, site.url("/library"))
    assert [crawl["loaded"] for crawl in loaded] == [len(docs.first)] * 2
    told = docs.installation.run("warcs", "outbackcdx", docs.path, site.url("/none"), status=1)
    assert "HTTP 404" in told.stderr


@pytest.mark.anyio
async def test_a_whole_bag_takes_no_later_file_and_outlasts_an_upgrade(tmp_path, monkeypatch):
    def transfer(*files):
        crawl_files = CrawlFiles(
            "bag", "2027-01-01", files, lambda file: nullcontext(tmp_path / file)
        )
        return Transfer(crawl_files, bucket).run()

    bucket = store_at((tmp_path / "bucket").as_uri())
    for file in ("first", "later"):
        (tmp_path / file).write_text(file)
    await transfer("first")
    with pytest.raises(AccessioError, match="left as it is"):
        await transfer("first", "later")
    assert await bucket.size("bag/data/later") is None
    monkeypatch.setattr(bagit, "__version__", "99.0")
    assert await transfer("first")
