import asyncio
import gzip
import itertools
import time
from email.utils import formatdate

import pytest

from accessio.shared.fetching import Fetcher, Request
from accessio.shared.fetching.bodies import decompressed
from accessio.shared.settings import Settings
from tests.support.wire_site import message, redirect
from tests.system.guards.limits.trials import (
    DAY,
    MB,
    between,
    heavy,
    late,
    limit,
    padding,
    streamed,
    time_out,
)

pytestmark = pytest.mark.anyio


@heavy
@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize(("n", "outcome"), limit(256 * MB, "larger than the limit of 256 MB"))
async def test_size(n, outcome, declared, context, wire):
    wire["/"] = streamed(lambda: padding(n), Content_Length=n if declared else None)
    with outcome:
        assert (await context.fetcher.fetch(Request(wire.url()))).size == n


@heavy
@pytest.mark.parametrize(("n", "outcome"), limit(256 * MB, "unpacks to over 256 MB"))
async def test_size_unpacked(n, outcome, context, wire):
    # The first 2 MB are stored as they are, which keeps the ratio in bounds.
    with outcome:
        levels = itertools.chain([0] * 3, itertools.repeat(1))
        wire["/"] = streamed(
            lambda: map(gzip.compress, padding(n), levels), Content_Encoding="gzip"
        )
        assert (await context.fetcher.fetch(Request(wire.url()))).size == n


@pytest.mark.parametrize(("n", "outcome"), limit(200 * 400_000, "unpacks to over"))
def test_compression_ratio(n, outcome):
    with outcome:
        packed = gzip.compress(bytes(MB)) * (n // MB) + gzip.compress(bytes(n % MB))
        assert sum(map(len, decompressed([packed.ljust(400_000)], "gzip", 256 * MB))) == n


@pytest.mark.parametrize(("n", "outcome"), time_out("did not finish within the limit"))
async def test_time_for_a_hop(n, outcome, context, wire, shorten_fetches):
    shorten_fetches(600)
    wire["/"] = late(n, "page")
    with outcome:
        await context.fetcher.fetch(Request(wire.url()))


@heavy
@pytest.mark.parametrize(("n", "outcome"), between(29, 33, "sent nothing for 30 seconds"))
async def test_silence(n, outcome, context, wire):
    wire["/"] = late(n, "page")
    with outcome:
        await context.fetcher.fetch(Request(wire.url()))


@pytest.mark.parametrize(("n", "outcome"), limit(10, "redirects more than 10 times"))
async def test_redirects(n, outcome, context, wire):
    with outcome:
        wire.update({f"/{hop}": redirect(f"/{hop + 1}") for hop in range(n)} | {f"/{n}": "page"})
        assert (await context.fetcher.fetch(Request(wire.url("/0")))).ok


@pytest.mark.parametrize("as_date", [False, True])
@pytest.mark.parametrize(("n", "within"), [(DAY, True), (DAY + 1, False)])
async def test_retry_after(n, within, as_date, context, wire, clock):
    clock(-(time.time() % 1))
    asked = formatdate(time.time() + n, usegmt=True) if as_date else n
    wire["/"] = message(status=429, Retry_After=asked)
    assert (
        (await context.fetcher.fetch(Request(wire.url()))).retry_after == pytest.approx(n)
    ) == within


@pytest.mark.parametrize(("n", "within"), [(400, True), (401, False)])
async def test_open_transfers(n, within):
    arrived, release = asyncio.Queue(), asyncio.Event()

    async def hold(reader, writer):
        arrived.put_nowait(await reader.readuntil(b"\r\n\r\n"))
        await release.wait()
        writer.write(message(Connection="close"))
        writer.close()

    lifted = Settings(allow_networks="127.0.0.1/32", host_rate=0, host_connections=1000)
    server = await asyncio.start_server(hold, "127.0.0.1", 0, backlog=n)
    async with server, Fetcher(lifted) as fetcher:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        answers = asyncio.gather(*(fetcher.fetch(Request(url)) for _ in range(n)))
        while arrived.qsize() < 400:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.3)
        at_once = arrived.qsize()
        release.set()
        assert all(answer.ok for answer in await answers)
    assert (at_once == n) == within


@pytest.mark.parametrize(("n", "within"), [(MB, True), (MB + 1, False)])
async def test_a_body_in_memory(n, within, context, wire):
    wire["/"] = message(bytes(n))
    assert bool((await context.fetcher.fetch(Request(wire.url()))).body.in_memory) == within


@pytest.mark.parametrize(("n", "within"), [(0.501, True), (0.499, False)])
async def test_politeness(n, within, monkeypatch):
    async with Fetcher(Settings()) as fetcher:
        gate, now = fetcher.limiters["host"], [0]
        monkeypatch.setattr("accessio.shared.fetching.politeness.monotonic", lambda: now[0])
        assert gate.enter_now(Request(""))
        now[0] = n
        assert bool(gate.enter_now(Request(""))) == within
