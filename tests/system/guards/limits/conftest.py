import re
import resource
import shutil
import time
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from accessio.shared.context import Context
from accessio.shared.db.database import Database
from accessio.shared.fetching import Fetcher
from accessio.shared.processes.pool import ProcessPool
from tests.services.renderer.conftest import renderer  # noqa: F401
from tests.support.wire_site import WireSite
from tests.system.guards.limits.trials import GB, SHORT, heavy, slowly


def is_heavy(item):
    return heavy.mark in item.iter_markers()


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.timeout(600 if is_heavy(item) else 60, func_only=True))


@pytest.fixture(autouse=True)
def memory_cap(request, tmp_path):
    """On top of what the test process holds already. Programs that it starts inherit the cap."""
    held = int(re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1]) << 10
    before = resource.getrlimit(resource.RLIMIT_DATA)
    room = 4 * GB if is_heavy(request.node) else GB
    resource.setrlimit(resource.RLIMIT_DATA, (held + room, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_DATA, before)
    shutil.rmtree(tmp_path)


@pytest.fixture
def room_for_chromium(memory_cap):
    cap, most = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (cap + 3 * GB, most))


@pytest.fixture
def wire():
    with WireSite() as started:
        yield started


@pytest.fixture
async def context(settings):
    async with Context(settings) as opened:
        yield opened


@pytest.fixture
def clock(monkeypatch):
    """Stops the time of day. `clock(seconds)` moves it on."""
    now = [time.time()]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return lambda seconds: now.__setitem__(0, now[0] + seconds)


@pytest.fixture
def scale(monkeypatch):
    """Checks that a constant has the documented figure, and makes it small."""

    def scale(module, name, figure, small=SHORT):
        assert getattr(module, name) == figure
        monkeypatch.setattr(module, name, small)

    return scale


@pytest.fixture
def shorten_fetches(monkeypatch):
    """Shortens the time of those requests that are allowed just `figure` seconds."""
    fetch = Fetcher.fetch

    def shorten(figure):
        def shortened(self, request):
            matches = request.seconds == figure
            return fetch(self, replace(request, seconds=SHORT) if matches else request)

        monkeypatch.setattr(Fetcher, "fetch", shortened)

    return shorten


@pytest.fixture
def slow_children(monkeypatch):
    """Calls that are allowed just `figure` seconds get a short time, and take `delay` longer."""
    call = ProcessPool.call

    def slow(figure, delay):
        async def slowed(self, function, *arguments, seconds=60):
            answer = await call(self, function, *arguments, seconds=seconds)
            if seconds != figure:
                return answer
            # The call above has imported what the work needs, so only the delay counts.
            return await call(self, slowly, delay, function, *arguments, seconds=SHORT)

        monkeypatch.setattr(ProcessPool, "call", slowed)

    return slow


@pytest.fixture
def tx(settings):
    with closing(Database(settings)) as database, database.writing() as transaction:
        yield transaction
