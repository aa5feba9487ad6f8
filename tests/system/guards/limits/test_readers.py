"""Each reader is tried in a child process, which also ends work that Python cannot interrupt."""

import pytest

from accessio.shared.processes.pool import ProcessPool
from tests.system.guards.limits.readers import CUT_OFFS, LIMITS, is_taken_whole, refusal


@pytest.fixture(scope="module")
async def pool(anyio_backend):
    async with ProcessPool(1, memory_mb=1024) as pool:
        yield pool


@pytest.mark.anyio
@pytest.mark.parametrize("name", LIMITS)
async def test_a_reader_refuses(pool, name):
    assert await pool.call(refusal, name, 0) is None
    assert LIMITS[name][2] in await pool.call(refusal, name, 1)


@pytest.mark.anyio
@pytest.mark.parametrize("name", CUT_OFFS)
async def test_a_reader_cuts_off(pool, name):
    assert await pool.call(is_taken_whole, name, 0) is True
    assert await pool.call(is_taken_whole, name, 1) is False
