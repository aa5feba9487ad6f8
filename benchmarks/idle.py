"""Start-up, an idle `serve`, and 500 sources on 15-minute schedules through a week.

Really run: `serve` takes all 500 sources, due at the same instant, through the whole pipeline
against a site on loopback. It does so once on a new installation, and 12 times on a copy that has
the week behind it. Its pages, its memory and its idle CPU are measured on both.

Simulated: the week's 672 rounds, in `simulated_week.py`, with the real scheduler and tables, a
clock that skips the waits, and no fetching. So the week's memory is the scheduler's, not that of
the whole pipeline.
"""

import json
import os
import shutil
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from accessio.services.harvester.sources.saving import save_source
from accessio.shared.db.database import Database
from accessio.shared.settings import Settings
from accessio.shared.sources.source import parse_source
from benchmarks.harness import Ratio, in_turns, timed
from benchmarks.simulated_week import PERIOD, resident_mb
from tests.support.installation import ACCESSIO, Installation
from tests.support.office import Office
from tests.support.site import Site
from tests.support.staff import add_account

SOURCES = 500
REAL_ROUNDS = 12
ITEMS = 2  # on each listing
IDLE_SECONDS = 30  # the period of the slower periodic_tasks
PAGES = (
    "/runs",
    "/runs?status=failed",
    "/api/v1/runs?source=source-7&limit=2",  # as many as it has without the week
    "/sources",
    "/sources/source-7",
    "/alerts/health",
    "/review",
    "/metrics",
)


def measure(scratch, rounds):
    yield start_up(rounds)
    young, old = Installation(scratch / "young"), Installation(scratch / "old")
    with Site(etags=True) as site:
        add_sources(young, Office(site))
        with young.serve():
            run_all(young, "new")
        shutil.copytree(young.settings["data"], old.settings["data"])
        simulate = [sys.executable, "-m", "benchmarks.simulated_week"]
        week = json.loads(subprocess.check_output(simulate, env=old.environment))
        assert week["runs"] == SOURCES * 7 * 24 * 4, week
        before, after = observe(young), observe(old, REAL_ROUNDS - 1)

    yield Ratio(
        "Idle serve with 500 sources and a week of runs, per cent of a core",
        after["idle"],
        1,
        f"over {IDLE_SECONDS} s, child processes included; without the week {before['idle']:.2f}",
        at_most=True,
    )
    yield Ratio(
        "Simulated week: runs late or missed",
        week["late"],
        0,
        f"{week['runs']:,} runs; the latest began {week['worst_delay']:.2f} s after its time",
        at_most=True,
    )
    first, *_, last = week["resident_mb"]
    yield Ratio(
        "Simulated week: the scheduler's memory, last day to first",
        last / first,
        1.1,
        f"MB by day: {week['resident_mb']}; the database grew to {week['database_mb']} MB",
        at_most=True,
    )
    yield Ratio(
        "500 real runs after the week, share of their 15 minutes",
        after["round"] / PERIOD,
        1,
        f"{after['round']:.1f} s, against {before['round']:.1f} s without the week",
        at_most=True,
    )
    yield Ratio(
        f"Memory of serve after {REAL_ROUNDS} real rounds to that after a third of them",
        after["memory"][-1] / after["memory"][REAL_ROUNDS // 3 - 1],
        1.1,
        f"MB by round: {after['memory']}; one round without the week: {before['memory'][0]}",
        at_most=True,
    )
    pages = {path: (before["pages"][path], after["pages"][path]) for path in PAGES}
    yield Ratio(
        "Pages after the week to before it, at worst",
        max(later / earlier for earlier, later in pages.values()),
        2,
        ", ".join(f"{path} {a * 1000:.0f} to {b * 1000:.0f} ms" for path, (a, b) in pages.items()),
        at_most=True,
    )


def start_up(rounds):
    assert "serve" in subprocess.check_output([ACCESSIO, "--help"], text=True)
    seconds = in_turns(
        {
            "python": lambda: timed([sys.executable, "-c", "pass"]),
            "help": lambda: timed([ACCESSIO, "--help"], stdout=subprocess.DEVNULL),
        },
        rounds * 7,
    )
    detail = f"{seconds['help'] * 1000:.0f} ms, against {seconds['python'] * 1000:.0f} ms"
    return Ratio("seconds for accessio --help", seconds["help"], 0.3, detail, at_most=True)


def add_sources(installation, office):
    for number in range(ITEMS):
        office.publish(f"item-{number}", date=f"May {number + 1}, 2023")
    with closing(Database(Settings.load(**installation.settings))) as database:
        # The schedules' next turn is as far off as can be, so that none falls in a measurement.
        cron = f"{time.gmtime().tm_min % 15}-59/15 * * * *"
        with database.writing() as tx:
            for name in (f"source-{number}" for number in range(SOURCES)):
                keys = office.source(id=name, s3_path=f"/{name}/", cron=cron)
                save_source(tx, parse_source(keys), "benchmark")


def run_all(installation, outcome):
    """Seconds from every source falling due until all have been run and their health examined."""
    path = Path(installation.settings["data"], "accessio.db")
    with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
        began = time.time()
        database.execute("UPDATE sources SET next_due_at = ?", [began])
        examined = (
            "SELECT status, counts FROM source_health JOIN runs ON runs.id = run_id "
            "WHERE runs.due_at = ?"
        )
        while len(ended := database.execute(examined, [began]).fetchall()) < SOURCES:
            assert time.time() < began + PERIOD, f"only {len(ended)} runs have ended"
            time.sleep(0.2)
    assert all(s == "done" and json.loads(counts)[outcome] == ITEMS for s, counts in ended), ended
    return time.time() - began


def observe(installation, more_rounds=0):
    with installation.serve() as client:
        seen = {"round": run_all(installation, "not_compared")}
        seen["memory"] = [resident_mb(client.server.pid)]
        for _ in range(more_rounds):
            run_all(installation, "not_compared")
            seen["memory"].append(resident_mb(client.server.pid))
        client.cookies["accessio_session"] = add_account(client, "head", "administrator")
        seen["pages"] = {
            path: statistics.median(
                client.get(path).raise_for_status().elapsed.total_seconds() for _ in range(7)
            )
            for path in PAGES
        }
        used = cpu_seconds(client.server.pid)
        time.sleep(IDLE_SECONDS)
        seen["idle"] = (cpu_seconds(client.server.pid) - used) / IDLE_SECONDS * 100
    return seen


def cpu_seconds(pid):
    """Of a process and all below it, living or ended."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [child for path in lists for child in path.read_text().split()]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children))
