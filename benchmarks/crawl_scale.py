"""Crawls a million addresses, and a 5 GB file, and prints the memory that each took.

Too long for every run: `python -m benchmarks.crawl_scale [DIGITS [GIGABYTES]]`. Linux only.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import nginx, peak_bytes
from tests.support.installation import ACCESSIO, Installation


def main(scratch, digits=6, gigabytes=5):
    """Page 12 links to pages 120 to 129. A calendar makes the crawl walk its links again."""
    below = "".join(f"<a href=/n/${{page}}{digit}>down</a>" for digit in range(10))
    rules = f"""default_type text/html;
        location ~ "^/n/(?<page>[0-9]{{0,{digits - 1}}})$" {{
            return 200 "{below}<a href=/c>month</a>";
        }}
        location /n/ {{ return 200 "<p>$uri</p><a href=/n/>top</a>"; }}
        location /c {{ return 200 "<a href=${{uri}}x>next month</a>"; }}"""
    (scratch / "site").mkdir()
    block = os.urandom(1 << 20)
    with (scratch / "site/large.zip").open("wb") as file:
        file.writelines([block] * 1024 * gigabytes)
    with nginx(scratch / "site", rules=rules) as origin:
        assert crawl(scratch / "file", f"{origin}/large.zip")["warc_bytes"] >= gigabytes << 30
        pages = crawl(scratch / "pages", f"{origin}/n/", f"+{origin}/")["documents"]
        assert pages == int("1" * (digits + 1)) + 21


def crawl(folder, *seeds):
    installation, began, peak = Installation(folder), time.monotonic(), 0
    (folder / "seeds.txt").write_text("\n".join(seeds))
    command = [ACCESSIO, "crawl", "seeds.txt", "--out", "out", "--json"]
    cpu = sum(os.times()[2:4])
    process = subprocess.Popen(
        command, cwd=folder, env=installation.environment, stdout=subprocess.PIPE
    )
    while process.poll() is None:
        peak = max(peak, peak_bytes(process.pid))
        time.sleep(0.1)
    summary = json.loads(process.communicate()[0])
    print(
        f"{summary['documents']:,} documents, {summary['bytes']:,} bytes: {peak / 1e6:.0f} MB, "
        f"{time.monotonic() - began:.0f} s, {sum(os.times()[2:4]) - cpu:.0f} s CPU",
        flush=True,
    )
    return summary


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="accessio-scale-") as folder:
        main(Path(folder), *map(int, sys.argv[1:]))
