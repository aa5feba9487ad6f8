"""A harvest hands each change over only once, so what befalls its records must reach it."""

import pytest

from accessio.preservation import backups
from accessio.preservation.rebuilding import rebuild
from accessio.services.ingest.preservation import takedowns
from tests.accessio.preservation.holdings import elsewhere, quietly, settle
from tests.support.published import mods_of
from tests.support.repositories import Repository, Source, day

pytestmark = pytest.mark.anyio


async def test_a_lifted_takedown_is_harvested_again(either_database, library, site):
    source = Source(site)
    source.put(a=mods_of("First").encode(), b=mods_of("Second").encode())
    await library.watch({"id": "reports", "harvest": site.url()})
    await library.run()
    await library.write(takedowns.take_down, [1], "admin", "By order")
    assert await library.run() == {}
    await library.write(takedowns.lift, [1], "admin")
    assert await library.run() == {"new": 1}
    assert await library.run() == {}


@pytest.mark.parametrize("protocol", ["resourcesync", "oai"])
async def test_a_rebuilt_record_still_follows_its_origin(library, office, tmp_path, protocol):
    office.publish("scraped")
    await library.run()
    if protocol == "oai":
        repository = Repository(office.site, count=2)
    else:
        source = Source(office.site)
        source.put(a=mods_of("First").encode(), b=mods_of("Second").encode())
    await library.watch({"id": "reports", "harvest": office.site.url()})
    await library.run()
    await settle(library)
    if protocol == "oai":
        repository.records[0] = ("r0", day(20), None)
    else:
        source.delete("a")
    async with elsewhere(library, tmp_path / "new", same_store=True) as rebuilt:
        await rebuild(rebuilt.context, quietly)
        assert await rebuilt.run() == {"unchanged": 1, "withdrawn": 1}
        assert (await rebuilt.record(1))["status"] == "pending"


async def test_a_restored_harvest_sees_its_origin_undo_later_changes(library, site, tmp_path):
    source, first = Source(site), {name: mods_of(name).encode() for name in "abc"}
    source.put(**first)
    await library.watch({"id": "reports", "harvest": site.url()})
    await library.run()
    await backups.back_up(library.context, tmp_path / "backup", quietly)
    source.put(a=mods_of("Mistaken").encode())
    source.delete("b")
    source.delete("c")
    await library.run()
    await settle(library)
    source.put(a=first["a"], b=first["b"])
    async with elsewhere(library, tmp_path / "new", same_store=True) as restored:
        await backups.restore(restored.context, tmp_path / "backup", quietly)
        assert "failed" not in await restored.run()
        held = {r["title"]: r["status"] for r in await restored.records()}
        assert held == {"a": "pending", "b": "pending", "c": "withdrawn"}
