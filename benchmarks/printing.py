"""Printing pages: `accessio render` against a warm Playwright and a Chromium for each page.

Each contender is a whole command, start-up included, with the same number of pages at once.
"""

import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pikepdf
from PIL import Image

from accessio.shared.browser import find_chromium
from accessio.shared.pdf.reading import page_texts
from benchmarks.harness import Ratio, in_turns, nginx, timed
from tests.support.installation import ACCESSIO, Installation

PAGES = 200
PAGES_BY_PROCESS = 16  # it has no start-up to spread, so a sample gives its rate
AT_ONCE = 4
PEER = Path(__file__).with_name("peers") / "playwright_print.py"
WORDS = "the board today announced rates of growth in output prices and employment for a quarter"


def write_site(root):
    """Three-page press releases, each with a stylesheet, a photo of its own and 13 links."""
    chance = random.Random(1)
    root.mkdir()
    (root / "site.css").write_text("body { font: 16px/1.5 serif } nav a { margin-right: 1em }")
    for number in range(PAGES):
        noise = Image.frombytes("RGB", (40, 25), chance.randbytes(3000))
        noise.resize((640, 400), Image.Resampling.BICUBIC).save(root / f"{number}.jpg")
        menu = "".join(f'<a href="/section/{n}">Section {n}</a>' for n in range(5))
        sections = "".join(
            f"<h2>Part {n}</h2><p>{' '.join(chance.choices(WORDS.split(), k=110))} "
            f'<a href="/notes/{n}">Note</a></p>'
            for n in range(8)
        )
        (root / f"{number}.html").write_text(
            f"<!doctype html><html lang=en><meta charset=utf-8><title>Release {number}</title>"
            f"<link rel=stylesheet href=/site.css><nav>{menu}</nav><main><h1>Release {number}.</h1>"
            f'<img src="{number}.jpg" alt="Photo">{sections}</main><footer>The Office</footer>'
        )


def verify(folder, count):
    for number in range(count):
        path = folder / f"{number}.pdf"
        texts = page_texts(path)
        assert len(texts) == 3 and f"Release {number}." in texts[0], path
        with pikepdf.open(path) as pdf:
            assert "/StructTreeRoot" in pdf.Root and "/Outlines" in pdf.Root, path
            assert sum(len(page.get("/Annots", ())) for page in pdf.pages) == 13, path
            assert len(pdf.pages[0].Resources.XObject) == 1, path
    shutil.rmtree(folder)


def measure(scratch, rounds):
    write_site(scratch / "site")
    out, browser = scratch / "out", find_chromium()
    installation = Installation(scratch / "installation", browser_pages=AT_ONCE)
    with nginx(scratch / "site") as origin:
        urls = [f"{origin}/{number}.html" for number in range(PAGES)]

        def whole(command, **options):
            out.mkdir()
            seconds = timed([*command, *urls], stdout=subprocess.DEVNULL, **options)
            verify(out, PAGES)
            return seconds / PAGES

        def one_by_one(program):
            def print_page(number):
                command = [
                    program, "--headless", "--no-sandbox", "--disable-background-networking",
                    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server",
                    f"--user-data-dir={out}/profile-{number}", "--no-pdf-header-footer",
                    "--generate-pdf-document-outline", f"--print-to-pdf={out}/{number}.pdf",
                ]  # fmt: skip
                subprocess.run([*command, urls[number]], check=True, capture_output=True)

            out.mkdir()
            began = time.perf_counter()
            with ThreadPoolExecutor(AT_ONCE) as pool:
                list(pool.map(print_page, range(PAGES_BY_PROCESS)))
            seconds = time.perf_counter() - began
            verify(out, PAGES_BY_PROCESS)
            return seconds / PAGES_BY_PROCESS

        seconds = in_turns(
            {
                "accessio": lambda: whole(
                    [ACCESSIO, "render", "--out", out], env=installation.environment
                ),
                "playwright": lambda: whole([sys.executable, PEER, browser, out, AT_ONCE]),
                "chromium": lambda: one_by_one("chromium"),
                "shell": lambda: one_by_one(browser),
            },
            rounds,
        )
    rate = {name: f"{1 / each:.1f}" for name, each in seconds.items()}
    yield Ratio(
        "print pages, against warm Playwright",
        seconds["playwright"] / seconds["accessio"],
        2,
        f"{rate['accessio']} against {rate['playwright']} pages/s, both on {Path(browser).name}",
    )
    yield Ratio(
        "print pages, against chromium --print-to-pdf",
        seconds["chromium"] / seconds["accessio"],
        10,
        f"{rate['accessio']} against {rate['chromium']} pages/s; "
        f"one {Path(browser).name} a page gives {rate['shell']}",
    )
