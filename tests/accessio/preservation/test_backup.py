import asyncio
from unittest.mock import ANY

import pytest

from accessio.preservation import backups, verifying
from accessio.services.harvester.sources.saving import set_paused
from accessio.services.ingest.preservation import takedowns
from accessio.services.ingest.records import manifests
from accessio.services.ingest.review import decisions
from accessio.shared.errors import AccessioError, BadInput, Conflict
from accessio.shared.records.captures import document_key
from accessio.shared.sources import queries
from tests.accessio.preservation.holdings import (
    collect,
    elsewhere,
    everything,
    flip,
    quietly,
    settle,
    stored,
)

pytestmark = pytest.mark.anyio


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "night's backup #1 100%?"


async def back_up(library, folder):
    return (await backups.back_up(library.context, folder, quietly))[1]


async def restore(library, folder):
    return await backups.restore(library.context, folder, quietly)


async def test_a_backup_moves_between_embedded_and_cluster(
    library, office, tmp_path, folder, postgres_url, s3_url
):
    await collect(library, office)
    assert not (await back_up(library, folder)).faults
    places = {"database_url": postgres_url, "store_url": s3_url}
    async with elsewhere(library, tmp_path / "cluster", **places) as cluster:
        assert not (await restore(cluster, folder))[2].faults
        assert await everything(cluster) == await everything(library)
        office.publish("e")
        assert (await cluster.run())["new"] == 1
        await back_up(cluster, folder)
        async with elsewhere(library, tmp_path / "embedded") as embedded:
            await restore(embedded, folder)
            assert await everything(embedded) == await everything(cluster)


async def test_backups_made_during_a_run_are_whole(either_database, library, office, tmp_path):
    for number in range(60):
        office.publish(f"n{number}")
    running = asyncio.create_task(library.run())
    while not await library.records():
        await asyncio.sleep(0.005)
    assert not (await back_up(library, tmp_path / "backup")).faults
    await running
    async with elsewhere(library, tmp_path / "new", lease_seconds=1) as restored:
        assert not (await restore(restored, tmp_path / "backup"))[2].faults
        await restored.run()
        assert sorted(r["title"] for r in await restored.records()) == sorted(
            item.title for item in office.items
        )
        assert not (await verifying.audit(restored.context, quietly)).faults


async def test_a_restore_catches_up_with_a_store_that_survived(library, office, tmp_path, folder):
    ids = await collect(library, office)
    await back_up(library, folder)
    office.publish("e")
    await library.run()
    await library.staff(decisions.approve, ids["d"])
    await library.write(takedowns.take_down, [ids["a"]], "staff", "By order")
    await settle(library)
    before = await stored(library)
    async with elsewhere(library, tmp_path / "new", same_store=True) as restored:
        _, rebuilt, done = await restore(restored, folder)
        assert (rebuilt.records, done.faults) == (3, [])
        assert await everything(restored) == await everything(library)
        assert await stored(restored) == before
        assert not rebuilt.is_store_lost


async def test_a_number_that_was_lost_with_the_store_is_not_given_again(
    library, office, tmp_path, folder
):
    await collect(library, office)
    await back_up(library, folder)
    office.publish("e")
    await library.run()
    cited = max(record["id"] for record in await library.records())
    async with elsewhere(library, tmp_path / "new") as restored:
        with pytest.raises(ZeroDivisionError):
            await backups.restore(restored.context, folder, lambda _: 1 / 0)
        await restore(restored, folder)
        assert (await restored.run())["new"] == 1
        assert cited not in [record["id"] for record in await restored.records()]


async def test_an_update_keeps_good_copies_and_drops_what_was_taken_down(library, office, folder):
    ids = await collect(library, office)
    await back_up(library, folder)
    b, c, d = [document_key((await library.record(ids[name]))["sha256"]) for name in "bcd"]
    root = library.context.store.root
    flip(root / b)
    (root / c).unlink()
    flip(folder / "store" / d)
    await library.write(takedowns.take_down, [ids["a"]], "staff", "By order")
    await settle(library)

    label = backups.read_label(folder)
    with pytest.raises(ZeroDivisionError):
        await backups.back_up(library.context, folder, lambda _: 1 / 0)
    async with backups.opened(folder):
        assert backups.read_label(folder) == label

    done = await back_up(library, folder)
    assert (done.faults, [found.file.key for found in done.repaired]) == ([], [d])
    assert len(list(folder.glob("store/documents/*/*"))) == 3
    assert len(list(folder.glob("database-*"))) == 1
    assert not any(b"on zebrafish" in path.read_bytes() for path in folder.rglob("*.json"))

    live = await verifying.audit(library.context, quietly)
    await verifying.mend(library.context, live, backups.files_of(folder))
    assert {found.file.key for found in live.repaired} == {b, c}
    assert not (await verifying.audit(library.context, quietly)).faults


async def test_nothing_is_overwritten_and_damage_is_refused(library, office, tmp_path, folder):
    office.publish("a")
    await library.run()
    await back_up(library, folder)
    with pytest.raises(BadInput, match="holds other files"):
        await back_up(library, tmp_path)
    with pytest.raises(BadInput, match="inside the store"):
        await back_up(library, library.context.store.root / "backup")
    with pytest.raises(Conflict, match="already has rows"):
        await restore(library, folder)
    async with elsewhere(library, tmp_path / "other") as other:
        await other.watch(office.source())
        await other.run()
        async with elsewhere(other, tmp_path / "lost", same_store=True) as lost:
            with pytest.raises(Conflict, match="another installation's files"):
                await restore(lost, folder)
    async with elsewhere(library, tmp_path / "new") as empty:
        with pytest.raises(Conflict, match="has what this installation lacks"):
            await back_up(empty, folder)
        flip(next(folder.glob("database-*")))
        with pytest.raises(AccessioError, match="missing or damaged"):
            await restore(empty, folder)
        assert await stored(empty) == []


async def test_a_restore_keeps_a_later_pause(library, tmp_path, folder):
    await back_up(library, folder)
    await library.write(set_paused, "reports", True)
    await manifests.write_source_manifests(library.context)
    async with elsewhere(library, tmp_path / "new", same_store=True) as restored:
        await restore(restored, folder)
        assert await restored.read(queries.source_states) == [("reports", 1, True, False, ANY)]
