import pytest

from tests.support.cited import serve_publicly
from tests.support.installation import Installation


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """One running service for a module's tests, each of which cites a site of its own."""
    installation = Installation(
        tmp_path_factory.mktemp("links"), allow_networks="127.0.0.1/32", link_retry_seconds=0.2
    )
    with serve_publicly(installation) as client:
        client.installation = installation
        yield client
