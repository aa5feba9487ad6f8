import pytest

from accessio.client import Client
from tests.support.installation import Installation
from tests.system.cluster.publications import SOURCE


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("served"))
    services = ("webhook", "harvester", "transformer", "renderer", "ingest", "dashboard")
    with installation.serve(*services) as http:
        http.installation = installation
        yield http


@pytest.fixture
def client(served):
    with Client(str(served.base_url), served.headers["Authorization"].split()[1]) as opened:
        yield opened


@pytest.fixture
def source_id(client, request):
    name = request.node.name.replace("_", "-")[:40].strip("-")
    return client.save_source(SOURCE | {"id": name, "s3_path": f"/{name}/"}).id
