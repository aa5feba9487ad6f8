import pytest

from tests.services.search.stock import pages
from tests.support.office import Office


@pytest.fixture
def office(site):
    office = Office(site)
    office.publish("a", "Harbour dues", body=pages("Contents", "Ships fished for zander in 1,204"))
    office.publish("b", "東京都の統計 <b>", "June 1, 2024", pages("Dues of the harbour", "Ships"))
    return office


@pytest.fixture
def context(library):
    return library.context
