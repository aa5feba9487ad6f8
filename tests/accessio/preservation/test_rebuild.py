import pytest

from accessio.preservation.rebuilding import rebuild
from accessio.running import drain, follow_up, write_manifests
from accessio.services.crawler.collections.reading import collections
from accessio.services.crawler.crawls.manifests import plan_changed
from accessio.services.harvester.sources.saving import set_paused
from accessio.services.ingest.records import manifests
from accessio.services.ingest.review import decisions
from accessio.shared.db.tables.crawls import crawl_plans
from accessio.shared.db.tables.sources import sources
from accessio.shared.errors import Conflict
from accessio.shared.manifests import keys as manifest_keys
from accessio.shared.records.queries import published_versions
from accessio.shared.sources.saved import load_saved
from tests.accessio.preservation.holdings import (
    collect,
    elsewhere,
    everything,
    flip,
    quietly,
    rows_of,
    stored,
)
from tests.support.documents import make_pdf

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("postgres_too", [False, True])
async def test_records_versions_and_decisions_come_back(
    library, office, tmp_path, request, postgres_too
):
    ids = await collect(library, office)
    url = request.getfixturevalue("postgres_url") if postgres_too else None
    async with elsewhere(library, tmp_path / "new", same_store=True, database_url=url) as rebuilt:
        with pytest.raises(Conflict, match="accessio rebuild"):
            await rebuilt.context.installation.check()
        done = await rebuild(rebuilt.context, quietly)
        assert (done.records, done.sources, done.damaged) == (4, 1, [])
        assert await everything(rebuilt) == await everything(library)
        assert (await rebuild(rebuilt.context, quietly)).records == 0

        office.publish("e")
        assert await rebuilt.run(recheck=True) == {"new": 1, "unchanged": 4}
        assert (await rebuilt.record(5))["title"] == "Report e"
        assert (await rebuilt.staff(decisions.undo, ids["c"]))["status"] == "pending"


async def test_a_source_comes_back_paused_and_without_its_secrets(library, office, tmp_path):
    await library.watch(office.source(headers={"X-Key": "hunter2-hunter2"}, cron="0 6 * * *"))
    await library.write(set_paused, "reports", True)
    await manifests.write_source_manifests(library.context)
    for key in await stored(library):
        assert b"hunter2" not in await library.context.store.get(key)
    async with elsewhere(library, tmp_path / "new", same_store=True) as rebuilt:
        done = await rebuild(rebuilt.context, quietly)
        assert "'X-Key' is masked" in done.incomplete_sources["reports"]
        (source,) = await rows_of(rebuilt, sources)
        assert (source.version, source.paused, source.next_due_at) == (2, True, None)


async def test_damaged_manifests_are_named_and_cost_only_what_they_held(library, office, tmp_path):
    for name in "ab":
        office.publish(name)
    await library.run()
    await library.staff(decisions.approve, 1)
    await manifests.write_manifests(library.context, [manifests.WriteManifest(record_id=1)])
    keys = [manifest_keys.manifest_key(1, 2), manifest_keys.manifest_key(2, 1)]
    keys.append(manifest_keys.source_key("reports", 1))
    for key in keys:
        flip(library.context.store.root / key)
    async with elsewhere(library, tmp_path / "new", same_store=True) as rebuilt:
        done = await rebuild(rebuilt.context, quietly)
        assert sorted(done.damaged) == keys
        assert "definition is lost" in done.incomplete_sources["reports"]
        assert (await rebuilt.read(load_saved, "reports")).source.access == "staff"
        await rebuilt.watch(office.source())
        assert await rebuilt.run() == {"new": 1, "unchanged": 1}
        # The lost record's number is not given again.
        assert [(r["id"], r["status"]) for r in await rebuilt.records()] == [
            (1, "pending"),
            (3, "pending"),
        ]


@pytest.mark.parametrize("lost", ["source", "record"])
async def test_a_lost_restriction_opens_nothing(library, office, tmp_path, lost):
    office.publish("a")
    await library.run()
    await library.staff(decisions.approve)
    await follow_up(library.context)
    if lost == "source":
        await library.watch(office.source(access="staff"))
    else:
        await library.staff(decisions.withdraw)
    await write_manifests(library.context), await follow_up(library.context)
    keys = {"source": manifest_keys.source_key("reports", 2)}
    flip(library.context.store.root / keys.get(lost, manifest_keys.manifest_key(1, 3)))
    async with elsewhere(library, tmp_path / "new", same_store=True) as rebuilt:
        done = await rebuild(rebuilt.context, quietly)
        assert [*done.incomplete_sources, *done.closed] == ["reports" if lost == "source" else 1]
        await rebuild(rebuilt.context, quietly)
        assert await rebuilt.read(published_versions, [1]) == {}
        await rebuilt.watch(office.source())
        if lost == "record":
            await rebuilt.staff(decisions.edit, changes={"access": ""})
        assert list(await rebuilt.read(published_versions, [1])) == [1]


@pytest.mark.parametrize("keys", [{}, {"key": "{date}"}])
async def test_issues_that_shared_an_address_stay_apart(library, office, tmp_path, keys):
    await library.watch(office.source(**keys))
    item = office.publish("current")
    await library.run()
    item.date, office.site["/current.pdf"] = "June 5, 2023", make_pdf(figure="June")
    assert (await library.run())["new"] == 1
    async with elsewhere(library, tmp_path / "new", same_store=True) as rebuilt:
        await rebuild(rebuilt.context, quietly)
        assert "revised" not in await rebuilt.run(recheck=True)
        assert [record["version"] for record in await rebuilt.records()] == [1, 1]


async def test_a_collection_whose_last_change_is_lost_comes_back_closed(library, tmp_path):
    async def publish(access):
        await library.write(lambda tx: tx.execute(crawl_plans.update().values(access=access)))
        await library.write(plan_changed, "port")
        await drain(library.context, ["crawler"], {"WriteCrawlManifest"})

    plan = {"id": "port", "plan": b"", "seeds": 1, "timezone": "UTC", "after": {}}
    await library.write(lambda tx: tx.execute(crawl_plans.insert(), plan))
    await publish("public")
    async with elsewhere(library, tmp_path / "older", same_store=True) as older:
        await rebuild(older.context, quietly)
    await rebuild(library.context, quietly)
    await publish("campus")
    flip(library.context.store.root / manifest_keys.tables_key("crawls", "plan-port", 2))
    async with elsewhere(library, tmp_path / "older", same_store=True) as older:
        assert len(await older.read(collections)) == 1
        assert len((await rebuild(older.context, quietly)).damaged) == 1
        assert await older.read(collections) == []
