import pytest

from accessio.shared.context import Context
from tests.support.office import Library, Office


@pytest.fixture
def office(site):
    return Office(site)


@pytest.fixture
async def library(either_database, settings, office):
    async with Context(settings) as context:
        watching = Library(context)
        await watching.watch(office.source())
        yield watching
