import pytest

from tests.services.webhook.cloud import API_TOKEN, StandInCloud
from tests.support.installation import Installation
from tests.support.site import Site
from tests.system.cluster.publications import add_source, publish
from tests.system.cluster.replicas import PIPELINE

SECRET = "a-secret-for-signing"


@pytest.fixture(scope="module")
def publisher():
    with Site() as site:
        publish(site, 10)
        yield site


@pytest.fixture(scope="module")
def cloud():
    with Site() as site:
        yield StandInCloud(site)


@pytest.fixture(scope="module")
def served(tmp_path_factory, cloud):
    """One server for all these tests. Each adds a source of its own."""
    installation = Installation(
        tmp_path_factory.mktemp("webhooks"),
        webhook_secret=SECRET,
        cloud_token=API_TOKEN,
        cloud_url=cloud.url,
        cloud_poll_seconds=0,
        log_level="debug",
    )
    push_token = installation.token("push")
    with installation.serve(*PIPELINE) as client:
        client.installation, client.push_token = installation, push_token
        yield client
    log = (installation.folder / "serve.log").read_text()
    assert not [secret for secret in (SECRET, API_TOKEN, push_token) if secret in log]


@pytest.fixture
def source_id(served, request):
    name = "".join(letter for letter in request.node.name[5:] if letter.isalnum())[:90]
    add_source(served.installation, id=name, s3_path=f"/{name}/")
    return name
