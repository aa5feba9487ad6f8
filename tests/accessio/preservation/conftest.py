import pytest

from accessio.shared.context import Context
from tests.support.office import Library, Office
from tests.support.operator import Operator


@pytest.fixture
def office(site):
    return Office(site)


@pytest.fixture
async def library(settings, office):
    """On SQLite, unless the test names `either_database` first."""
    async with Context(settings) as context:
        watching = Library(context)
        await watching.watch(office.source())
        yield watching


@pytest.fixture(params=["sqlite", "postgres"])
def operator(request, tmp_path):
    """On Postgres, with the store kept apart."""
    places = {}
    if request.param == "postgres":
        places["database_url"] = request.getfixturevalue("postgres_url")
        places["store_url"] = (tmp_path / "store").as_uri()
    return Operator(tmp_path / "operator", **places)
