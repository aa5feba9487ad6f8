"""Politeness among processes that share a database."""

import asyncio
import itertools
import os
import subprocess
import sys
import threading
import time

import pytest

from accessio.shared.db.database import Database
from accessio.shared.fetching import Fetcher, HostBusy, Request, host_leases
from accessio.shared.settings import Settings
from tests.support.site import Reply

CLIENT = """
import asyncio, sys
from accessio.shared.fetching import Request, host_leases
from accessio.shared.context import Context
from accessio.shared.settings import Settings

host_leases.SHORTEST_TURN = 0.2

async def main(url, count):
    async with Context(Settings.load()) as context:
        print(flush=True)
        sys.stdin.readline()
        await asyncio.gather(*(context.fetcher.fetch(Request(url)) for _ in range(count)))

asyncio.run(main(sys.argv[1], int(sys.argv[2])))
"""


def start_together(installation, urls, count, **limits):
    named = {**installation.settings, **limits}
    env = os.environ | {f"ACCESSIO_{name.upper()}": str(value) for name, value in named.items()}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    clients = [
        subprocess.Popen([sys.executable, "-c", CLIENT, url, str(count)], env=env, **pipes)
        for url in urls
    ]
    for client in clients:
        client.stdout.readline()
    for client in clients:
        client.stdin.close()
    return clients


def test_three_processes_keep_to_one_limit(either_database, installation, settings, site):
    Database(settings).close()
    guard, at_once = threading.Lock(), [0]

    def slow(seen):
        with guard:
            at_once.append(at_once[-1] + 1)
        # At first the connections are the tighter limit, later the rate.
        time.sleep(0.3 if len(site.requests) < 12 else 0)
        with guard:
            at_once.append(at_once[-1] - 1)
        return "page"

    site["/"] = slow
    urls = [site.url(f"/?{number}") for number in range(3)]
    clients = start_together(installation, urls, 14, host_rate=15, host_connections=2)
    assert [client.wait(120) for client in clients] == [0, 0, 0]
    assert len(site.requests) == 42
    assert max(at_once) == 2
    times = sorted(seen.at for seen in site.requests)
    # Arrivals can bunch up by the two connections, but no further.
    assert all(b - a > 9 / 15 for a, b in zip(times, times[12:], strict=False))
    assert len(list(itertools.groupby(site.paths()))) > 3, "the processes took turns"


@pytest.mark.anyio
async def test_a_killed_process_loses_its_turn(installation, settings, site):
    site["/"] = "page"
    database = Database(settings)
    (client,) = start_together(installation, [site.url()], 100, host_rate=1)
    while not site.requests:
        await asyncio.sleep(0.02)
    client.kill()
    client.wait()
    async with (
        Fetcher(settings, database) as fetcher,
        asyncio.timeout(host_leases.LEASE_SECONDS * 10),
    ):
        assert (await fetcher.fetch(Request(site.url()))).ok
    database.close()


@pytest.mark.anyio
async def test_a_pause_outlives_the_process_that_was_told(installation, site):
    site["/"] = Reply(status=429, headers={"Retry-After": 500})
    settings = Settings.load(**installation.settings)
    database = Database(settings)
    async with Fetcher(settings, database) as fetcher:
        assert (await fetcher.fetch(Request(site.url()))).status == 429
    async with Fetcher(settings, database) as fetcher:
        with pytest.raises(HostBusy):
            await fetcher.fetch(Request(site.url()))
    database.close()
    assert len(site.requests) == 1
