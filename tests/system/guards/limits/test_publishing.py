import time
from contextlib import closing

import pytest

from accessio.services.publisher import dumps
from tests.services.publisher.test_publisher import Publisher
from tests.support.published import mods_of
from tests.system.guards.limits.trials import HOUR, MB, heavy, padded_xml

DUMP = "/published/resourcedump.xml"
SHORT_RECORD = mods_of("One")


@pytest.fixture
def publisher(installation):
    with closing(Publisher(installation)) as started:
        yield started


def of_size(size):
    return b"".join(padded_xml(size, SHORT_RECORD)).decode()


def is_built(publisher):
    packages = publisher.xml(DUMP).iter("{*}url")
    return all(package.find("{*}md").get("length") for package in packages)


def is_one_page(publisher):
    page = publisher.xml("/oai", verb="ListRecords", metadataPrefix="mods")
    return not page.findtext(".//{*}resumptionToken")


@heavy
@pytest.mark.parametrize(("n", "within"), [(50_000, True), (50_001, False)])
def test_entries_in_a_list(n, within, publisher):
    publisher.add(*range(1, n + 1))
    assert (len(publisher.locs("/published/resourcelist.xml")) == n) == within


@heavy
@pytest.mark.parametrize("dump", [DUMP, "/published/changedump.xml"])
@pytest.mark.parametrize(("n", "within"), [(5000, True), (5001, False)])
def test_entries_in_a_package(n, within, dump, publisher):
    publisher.add(*range(1, n + 1))
    assert (len(publisher.locs(dump)) == 1) == within


@heavy
@pytest.mark.parametrize(("n", "within"), [(25_000, True), (25_001, False)])
def test_records_built_before_a_dump_is_listed(n, within, publisher):
    publisher.add(*range(1, n + 1))
    assert bool(is_built(publisher)) == within


@heavy
@pytest.mark.parametrize(
    "holds", [is_built, lambda it: len(it.locs(DUMP)) == 1], ids=["built", "one"]
)
@pytest.mark.parametrize(("n", "within"), [(256 * MB, True), (256 * MB + 1, False)])
def test_size_of_a_package(n, within, holds, publisher):
    publisher.approve({1: SHORT_RECORD}, pdf=bytes(n - 2 * len(SHORT_RECORD)))
    publisher.approve({2: SHORT_RECORD})
    assert bool(holds(publisher)) == within


@pytest.mark.parametrize(("n", "within"), [(HOUR - 5, True), (HOUR + 5, False)])
def test_an_outdated_package(n, within, publisher):
    publisher.add(1)
    assert is_built(publisher)
    publisher.add(1, version=2)
    with publisher.database.writing() as tx:
        assert (not dumps._outdated(tx, time.time() + n)) == within


@pytest.mark.parametrize(("n", "within"), [(500, True), (501, False)])
def test_records_on_an_oai_page(n, within, publisher):
    publisher.add(*range(1, n + 1))
    assert bool(is_one_page(publisher)) == within


@pytest.mark.parametrize(("n", "within"), [(8 * MB - 1000, True), (8 * MB, False)])
def test_size_after_which_an_oai_page_ends(n, within, publisher):
    publisher.approve({1: of_size(n), 2: SHORT_RECORD})
    assert bool(is_one_page(publisher)) == within
