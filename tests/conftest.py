import os

import hypothesis
import pytest

from accessio.shared.settings import Settings
from tests.support.installation import Installation
from tests.support.needs import unavailable
from tests.support.paths import CORPORA
from tests.support.site import Site

pytest_plugins = ["tests.support.server_fixtures", "tests.support.library_fixtures"]

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")

# No test may reach the installation of whoever runs it.
for name in [name for name in os.environ if name.startswith("ACCESSIO_")]:
    del os.environ[name]


@pytest.fixture(scope="session")
def anyio_backend():
    """Lets a test marked `anyio` be a coroutine."""
    return "asyncio", {"use_uvloop": True}


@pytest.fixture(scope="session")
def corpora():
    """Real files, kept beside the checkout because they are not ours to publish."""
    folder = CORPORA
    if not folder.is_dir():
        unavailable("the corpora are not beside the checkout")
    return folder


@pytest.fixture
def site():
    with Site() as started:
        yield started


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "installation")


@pytest.fixture
def settings(installation):
    """The settings of `installation`, for work inside the test's own process."""
    return Settings.load(**installation.settings)


@pytest.fixture(params=["sqlite", "postgres"])
def either_database(request, installation):
    """Runs a test on both databases. Name it before `settings`."""
    if request.param == "postgres":
        installation.settings["database_url"] = request.getfixturevalue("postgres_url")
    return request.param
