"""Whole answers through the API among 1,000,000 pages, against 100,000. It needs 4 GB of disk."""

import re
import statistics
from pathlib import Path

from benchmarks.harness import Ratio
from benchmarks.search import PAGES, indexed, through_the_api

ONLY_BY_NAME = True


def measure(scratch, rounds):
    seconds, memory = [], []
    for pages in (PAGES, 10 * PAGES):
        with indexed(scratch / str(pages), pages).serve("search") as client:
            seconds.append(through_the_api(client, rounds))
            # The index's files are mapped, and the system takes those pages back at need.
            status = Path(f"/proc/{client.server.pid}/status").read_text()
            memory.append(int(re.search(r"RssAnon:\s*(\d+)", status)[1]) / 1024)
    small, large = (statistics.median(each.values()) for each in seconds)
    detail = "; ".join(
        f"{q} {seconds[0][q] * 1e3:.1f} → {seconds[1][q] * 1e3:.1f}" for q in seconds[0]
    )
    yield Ratio(
        "time of an answer with ten times the pages", large / small, 3, f"ms: {detail}", True
    )
    detail = f"{memory[0]:.0f} MB with {PAGES:,} pages; {memory[1]:.0f} MB with {10 * PAGES:,}"
    yield Ratio(
        "memory of the server with ten times the pages", memory[1] / memory[0], 1.5, detail, True
    )
