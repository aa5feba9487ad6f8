import pytest

from tests.services.transformer.refine.openrefine import OpenRefine
from tests.support.needs import unavailable
from tests.support.servers import MissingServer


@pytest.fixture(scope="module")
def openrefine():
    try:
        server = OpenRefine()
    except MissingServer as missing:
        unavailable(str(missing))
    with server:
        yield server
