import pytest

from accessio.shared.db.database import Database
from tests.support.stacks import Stacks, papers


@pytest.fixture
def stacks(settings):
    """Three records, of which the first two are approved."""
    (stacks := Stacks(Database(settings))).lists(papers(3))
    stacks.colleague("approve", 1), stacks.colleague("approve", 2)
    yield stacks
    stacks.database.close()
