import pytest

from accessio.preservation import verifying
from accessio.preservation.rebuilding import rebuild
from accessio.services.ingest.preservation import takedowns
from accessio.services.ingest.review import decisions
from accessio.shared.db.tables import whole_schema
from accessio.shared.errors import BadInput, Conflict, NotFound
from tests.accessio.preservation.holdings import (
    collect,
    elsewhere,
    quietly,
    rows_of,
    settle,
    stored,
)
from tests.support.documents import make_pdf

pytestmark = pytest.mark.anyio


async def take_down(library, *ids):
    await library.write(takedowns.take_down, ids, "A. Example", "A court's order")
    await settle(library)


async def test_nothing_is_left_but_the_log_and_it_stays_down(either_database, library, office):
    record_id = (await collect(library, office))["a"]
    files = {version["sha256"] for version in (await library.record(record_id))["versions"]}
    await take_down(library, record_id)

    async def assert_gone():
        for key in await stored(library):
            assert not any(sha256 in key for sha256 in files)
            assert b"ebrafish" not in await library.context.store.get(key), key
        # Samples are rows of the publisher's own page.
        for table in whole_schema().sorted_tables:
            if table.name != "source_samples":
                assert "ebrafish" not in repr([*map(tuple, await rows_of(library, table))]), table

    await assert_gone()
    (entry,) = await library.read(takedowns.log_page, 0, None)
    assert (entry["actor"], entry["reason"]) == ("A. Example", "A court's order")
    assert set(entry["files"]) == files and entry["purged_at"]
    for act in (decisions.approve, decisions.undo):
        with pytest.raises(Conflict, match="taken down"):
            await library.staff(act, record_id)

    office.site.requests.clear()
    assert await library.run(recheck=True) == {"unchanged": 4}
    assert "/a.pdf" not in office.site.paths()

    office.items[0].path, office.site["/moved.pdf"] = "/moved.pdf", office.site.pages["/a.pdf"]
    for _ in range(2):
        assert await library.run() == {"unchanged": 4}
    assert office.site.paths().count("/moved.pdf") == 1
    await assert_gone()
    assert not (await verifying.audit(library.context, quietly)).faults


async def test_it_outlasts_the_database_until_it_is_lifted(library, office, tmp_path):
    office.publish("a")
    await library.run()
    await take_down(library, 1)
    async with elsewhere(library, tmp_path / "new", same_store=True) as rebuilt:
        await rebuild(rebuilt.context, quietly)
        assert await rebuilt.run() == {"unchanged": 1}
        await rebuilt.write(takedowns.lift, [1], "A. Example")
        assert await rebuilt.run() == {"new": 1}
        await settle(rebuilt)
        assert len(await stored(rebuilt, "documents")) == 1


async def test_a_shared_file_goes_only_with_all_its_records(library, office):
    for name in "ab":
        office.publish(name, body=make_pdf() if name == "a" else office.site.pages["/a.pdf"])
    await library.run()
    with pytest.raises(Conflict, match="also held by record 2"):
        await take_down(library, 1)
    with pytest.raises(NotFound, match="no record 9"):
        await take_down(library, 1, 2, 9)
    with pytest.raises(BadInput, match="needs a reason"):
        await library.write(takedowns.take_down, [1, 2], "staff", " ")
    assert len(await stored(library, "documents")) == 1
    await take_down(library, 1, 2)
    await take_down(library, 1, 2)
    assert await stored(library, "documents") == []
