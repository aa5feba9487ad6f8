"""Publishes and harvests many records, and prints each process's peak memory.

Too long for every run: `python -m benchmarks.harvest_scale [RECORDS]`. Linux only.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from accessio.shared.settings import Settings
from benchmarks.distance import Distance
from tests.support.installation import ACCESSIO, Installation
from tests.support.published import Library, mods_of


def main(count, scratch):
    with Distance(0) as counter:
        installation = Installation(scratch, public_url=counter.origin)
        library = Library(Settings.load(**installation.settings))
        with installation.serve("publisher") as client:
            counter.upstream = client.base_url.port

            def report(job, began, more=""):
                so_far = f"publisher so far {_peak(client.server.pid)} MB"
                print(f"{job}: {time.monotonic() - began:.0f} s; {more}{so_far}", flush=True)

            def harvest(job, folder, expected, *options):
                began, counter.requests, peak = time.monotonic(), [], 0
                cpu = sum(os.times()[2:4])
                command = [ACCESSIO, "harvest", counter.origin, "--out", scratch / folder, "--json"]
                process = subprocess.Popen(
                    [*command, *options], env=installation.environment, stdout=subprocess.PIPE
                )
                while process.poll() is None:
                    peak = max(peak, _peak(process.pid))
                    time.sleep(0.1)
                done = json.loads(process.communicate()[0])
                assert [done[n] for n in ("created", "updated", "failed")] == [*expected, 0], done
                used = f"{peak} MB, {sum(os.times()[2:4]) - cpu:.0f} s CPU"
                report(job, began, f"{len(counter.requests):,} requests; harvester {used}; ")

            began = time.monotonic()
            for start in range(1, count + 1, 5000):
                ids = range(start, min(start + 5000, count + 1))
                library.approve({n: mods_of(f"Report {n}") for n in ids}, by_message=True)
            while (
                sum(c["records"] for c in client.get("/api/v1/publishing").json()["collections"])
                < count
            ):
                time.sleep(2)
            report(f"publish {count:,}", began)
            harvest("harvest by dump, building it", "dump", (count, 0))
            library.approve(
                {n * (count // 10): mods_of("Revised") for n in range(1, 11)}, version=2
            )
            harvest("10 changes", "dump", (0, 10))
            harvest("audit by list", "dump", (0, 0), "--audit")
            harvest("harvest by OAI-PMH", "oai", (count, 0), "--format", "mods")


def _peak(pid):
    """The most memory, in MB, that a process or any one of its children has held."""
    try:
        own = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    return max([int(own[1]) >> 10 if own else 0, *map(_peak, children)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="accessio-scale-") as folder:
        main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000, Path(folder))
