import asyncio
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from accessio.shared.errors import BadInput
from accessio.shared.processes.pool import ChildFailed, ChildTimedOut, ProcessPool
from accessio.shared.settings import Settings

ENDLESS = (re.fullmatch, "(a+)+", "a" * 80 + "b")


def test_a_hang_a_crash_and_greed_harm_no_other_call():
    async def scenario():
        async with ProcessPool(2, memory_mb=200) as pool:
            return await asyncio.gather(
                pool.call(*ENDLESS, seconds=0.2),
                pool.call(os.abort),
                pool.call(bytearray, 1 << 30),
                *(pool.call(pow, number, 2) for number in range(50)),
                return_exceptions=True,
            )

    hang, crash, greed, *squares = asyncio.run(scenario())
    assert isinstance(hang, ChildTimedOut) and "0.2 seconds" in str(hang)
    assert isinstance(crash, ChildFailed) and "crashed" in str(crash)
    assert isinstance(greed, ChildFailed) and "200 MB" in str(greed)
    assert squares == [number**2 for number in range(50)]


def test_errors_reach_the_caller_and_the_child_stays_warm(monkeypatch):
    monkeypatch.setenv("ACCESSIO_HOST_RATE", "fast")

    async def scenario():
        async with ProcessPool(1) as pool:
            pool.start()
            first = await pool.call(os.getpid)
            with pytest.raises(BadInput, match="ACCESSIO_HOST_RATE"):
                await pool.call(Settings.load)
            with pytest.raises(ZeroDivisionError):
                await pool.call(divmod, 1, 0)
            assert await pool.call(bytes, b"x" * 5_000_000) == b"x" * 5_000_000
            assert await pool.call(os.getpid) == first

    asyncio.run(scenario())


def test_a_cancelled_call_leaves_no_stale_answer():
    async def scenario():
        async with ProcessPool(1) as pool:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(pool.call(*ENDLESS), 0.1)
            assert await pool.call(abs, -3) == 3

    asyncio.run(scenario())


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_busy_child_dies_with_its_killed_parent():
    program = """
import asyncio, os, re
from accessio.shared.processes.pool import ProcessPool
async def main():
    pool = ProcessPool(1)
    pid = await pool.call(os.getpid)
    asyncio.get_running_loop().call_later(0.1, lambda: print(pid, flush=True))
    await pool.call(re.fullmatch, "(a+)+", "a" * 80 + "b", seconds=120)
asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        child = int(parent.stdout.readline())
        parent.kill()
    deadline = time.monotonic() + 30
    while not has_ended(child):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_brief_calls_that_share_a_trip_keep_their_own_outcomes():
    async def scenario():
        async with ProcessPool(2) as pool:
            calls = [(os.abort,), (divmod, 1, 0), ENDLESS, *((pow, n, 2) for n in range(70))]
            tasks = [asyncio.create_task(pool.call_brief(*call, seconds=0.2)) for call in calls]
            await asyncio.sleep(0)
            tasks.pop().cancel()
            outcomes = await asyncio.gather(*tasks, return_exceptions=True)
            together = pool.call_brief(divmod, 1, 0), pool.call_brief(divmod, 7, 2)
            return outcomes, await asyncio.gather(*together, return_exceptions=True)

    (crash, error, hang, *squares), (shared_error, neighbour) = asyncio.run(scenario())
    assert isinstance(crash, ChildFailed) and "crashed" in str(crash)
    assert isinstance(hang, ChildTimedOut) and "0.2 seconds" in str(hang)
    assert isinstance(error, ZeroDivisionError) and isinstance(shared_error, ZeroDivisionError)
    assert squares == [number**2 for number in range(69)] and neighbour == (3, 1)
