"""`accessio run` against a Scrapy project that does the same checks, MODS and durable writes."""

import hashlib
import io
import json
import math
import os
import random
import sqlite3
import subprocess
import time
from importlib.metadata import version
from pathlib import Path

import pikepdf

from benchmarks.harness import SCRAPY, Ratio, in_turns, nginx, timed
from tests.services.harvester.scraping.walks import many, rule, sitemap
from tests.support.installation import ACCESSIO, Installation
from tests.support.tools import python_tool

DOCUMENTS, ITEMS_A_LIST = 2000, 100
CONNECTIONS = 8
# Like a sample of real papers, whose mean size is about 620 KB.
MEDIAN_BYTES, SPREAD, BYTES_A_PAGE, OBJECTS_A_PAGE = 540_000, 0.55, 30_000, 25
SHAPES = 40
SCRAPY_SETTINGS = {
    "CONCURRENT_REQUESTS": CONNECTIONS,
    "CONCURRENT_REQUESTS_PER_DOMAIN": CONNECTIONS,
    "DOWNLOAD_DELAY": 0,
    "ROBOTSTXT_OBEY": 0,
    "COOKIES_ENABLED": 0,
    "TELNETCONSOLE_ENABLED": 0,
    "LOG_LEVEL": "ERROR",
}


def make_report(chance):
    """A PDF with a real one's size and count of pages and objects. Its number is left to fill."""
    pdf, size = pikepdf.new(), chance.lognormvariate(math.log(MEDIAN_BYTES), SPREAD)
    font = {"/Type": pikepdf.Name.Font, "/Subtype": pikepdf.Name.Type1}
    font["/BaseFont"] = pikepdf.Name.Helvetica
    for _ in range(max(round(size / BYTES_A_PAGE), 1)):
        picture = pdf.make_stream(
            chance.randbytes(160 * 160), Subtype=pikepdf.Name.Image, Width=160, Height=160,
            BitsPerComponent=8, ColorSpace=pikepdf.Name.DeviceGray,
        )  # fmt: skip
        page = pdf.add_blank_page()
        page.Resources = pikepdf.Dictionary(Font={"/F": font}, XObject={"/I": picture})
        drawing = b"BT /F 12 Tf 72 700 Td (Report NUMBER00) Tj ET 300 0 0 300 72 300 cm /I Do"
        page.Contents = pdf.make_stream(drawing)
        link = {"/Subtype": pikepdf.Name.Link, "/Rect": [72, 72, 144, 84], "/Border": [0, 0, 0]}
        page.Annots = [pdf.make_indirect(pikepdf.Dictionary(link)) for _ in range(OBJECTS_A_PAGE)]
    pdf.save(saved := io.BytesIO(), compress_streams=False)
    return saved.getvalue()


def write_site(root, documents=DOCUMENTS):
    """Returns the SHA-256 of each document."""
    chance = random.Random(7)
    shapes, hashes = [make_report(chance) for _ in range(SHAPES)], set()
    root.mkdir()
    for first in range(0, documents, ITEMS_A_LIST):
        items = ""
        for n in range(first, first + ITEMS_A_LIST):
            body = shapes[n % SHAPES].replace(b"NUMBER00", b"%08d" % n)
            (root / f"{n}.pdf").write_bytes(body)
            hashes.add(hashlib.sha256(body).hexdigest())
            title, date = f"Report {n} on prices and wages", f"May {n % 28 + 1}, {2024 - n // 200}"
            items += f'<li class="report"><a href="{n}.pdf">{title}</a> <time>{date}</time></li>'
        following = first + ITEMS_A_LIST
        more = f'<a class="next" href="from-{following}.html">Next</a>' * (following < documents)
        (root / f"from-{first}.html").write_text(f"<!doctype html><ul>{items}</ul>{more}")
    return hashes


def reports_source(start):
    return {
        "id": "reports",
        "sitemap": sitemap(
            start,
            rule("page", "Pagination", "a.next", "_root page"),
            many("item", "Element", "li.report", "page"),
            rule("title", "Link", "a", "item"),
            rule("date", "Text", "time", "item"),
        ),
        "date": "{date}",
        "document": "{title-href}",
        "filenames": {"pdf": "report_{yyyy}{mm}{dd}.pdf"},
        "metadata": {"titleInfo": [{"title": "{title}"}]},
    }


def verify(folder, database, table, hashes):
    stored = {hashlib.sha256(path.read_bytes()).hexdigest() for path in folder.rglob("*.pdf")}
    query = f"SELECT sha256 FROM {table} WHERE mods LIKE '%<title>Report %keyDate%'"
    connection = sqlite3.connect(folder / database)
    described = [sha256 for (sha256,) in connection.execute(query)]
    connection.close()
    assert stored == hashes and sorted(described) == sorted(hashes), f"{folder}: wrong records"
    assert len(list(folder.rglob("*.json"))) >= len(hashes), f"{folder}: manifests are missing"


def measure(scratch, rounds):
    scrapy = python_tool("scrapy-pdf", SCRAPY, f"pypdfium2=={version('pypdfium2')}") / "scrapy"
    hashes = write_site(root := scratch / "site")
    out, log = scratch / "out", scratch / "access.log"
    own = Installation(scratch, data=out, host_connections=CONNECTIONS)
    with nginx(root, access_log=log) as origin:
        start = f"{origin}/from-0.html"
        (source := scratch / "source.json").write_text(json.dumps(reports_source(start)))

        def checked(command, database, table):
            # Moved aside, not deleted: a disk that is freeing blocks would slow the next turn.
            if out.exists():
                out.rename(scratch / f"done-{time.time_ns()}")
            os.sync()
            seconds = timed(command, env=own.environment, stdout=subprocess.DEVNULL)
            verify(out, database, table, hashes)
            return seconds

        spider = [scrapy, "runspider", Path(__file__).parent / "peers/pipeline_spider.py"]
        spider += ["-a", f"url={start}", "-a", f"out={out}"]
        spider += [f"--set={name}={value}" for name, value in SCRAPY_SETTINGS.items()]
        times = in_turns(
            {
                "Scrapy": lambda: checked(spider, "records.db", "records"),
                "Accessio": lambda: checked([ACCESSIO, "run", source], "accessio.db", "versions"),
            },
            rounds,
        )
        before = len(log.read_text().splitlines())
        (again,) = own.json("run", source, "--whole")
        requests = len(log.read_text().splitlines()) - before
    assert again["unchanged"] == DOCUMENTS
    megabytes = sum(path.stat().st_size for path in root.glob("*.pdf")) / 1e6
    seconds = ", ".join(f"{name} {value:.2f} s" for name, value in times.items())
    yield Ratio(
        "whole pipeline, against Scrapy",
        times["Scrapy"] / times["Accessio"],
        2.5,
        f"{DOCUMENTS:,} PDFs, {megabytes:,.0f} MB, {CONNECTIONS} connections: {seconds}",
    )
    pages = DOCUMENTS // ITEMS_A_LIST
    detail = f"{requests} requests for {pages} listing pages, all of them walked"
    yield Ratio("requests a listing page, with nothing new", requests / pages, 1, detail, True)
