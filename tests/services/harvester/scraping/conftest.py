import pytest

from accessio.shared.browser import Browser
from accessio.shared.fetching import Fetcher
from accessio.shared.processes.pool import ProcessPool
from accessio.shared.settings import Settings
from tests.services.harvester.scraping.walks import Walker

LIFTED = Settings(allow_networks="127.0.0.0/8", host_rate=0, host_connections=8)


@pytest.fixture(scope="module")
async def parts(anyio_backend):
    async with Fetcher(LIFTED) as fetcher, ProcessPool(2) as pool:
        yield fetcher, pool


@pytest.fixture(scope="module")
def walk(parts):
    return Walker(*parts)


@pytest.fixture(scope="module")
async def browse(parts):
    """As `walk`, with a browser at hand."""
    async with Browser(LIFTED, parts[0]) as browser:
        yield Walker(*parts, lambda: browser)
