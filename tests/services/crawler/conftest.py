from contextlib import ExitStack

import pytest

from tests.services.crawler.crawling import Folder
from tests.support.wire_site import WireSite


@pytest.fixture
def sites():
    """`sites(3)` starts three hosts."""
    with ExitStack() as stack:
        yield lambda count: [
            stack.enter_context(WireSite(f"127.0.0.{n + 1}")) for n in range(count)
        ]


@pytest.fixture
def folder(installation):
    return Folder(installation)
