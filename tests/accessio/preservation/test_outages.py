import subprocess
from contextlib import suppress

import pytest

from accessio import assembly
from accessio.preservation import verifying
from accessio.shared.errors import Unavailable
from accessio.shared.queue.table import messages
from tests.accessio.preservation.holdings import elsewhere, quietly, rows_of
from tests.system.cluster.publications import add_source, document, finished_run, publish, row

pytestmark = pytest.mark.anyio


@pytest.fixture
def small_disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=6m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a tmpfs cannot be mounted here")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def resize(disk, size):
    subprocess.run(["mount", "-o", f"remount,size={size}", disk], check=True)


async def assert_nothing_lost(library, count):
    assert await library.run() == {"unchanged": count}
    records = await library.records()
    assert [(bool(r["sha256"]), r["revision"]) for r in records] == [(True, 1)] * count
    assert not [task for task in await rows_of(library, messages) if task.due_at is None]
    assert not (await verifying.audit(library.context, quietly)).faults


@pytest.mark.parametrize("on_it", ["everything", "the store"])
async def test_a_full_disk_stops_the_run_and_loses_nothing(
    library, office, tmp_path, small_disk, on_it
):
    for number in range(24):
        office.publish(f"n{number}", body=document(number, 400_000))
    folder, store = (small_disk, None) if on_it == "everything" else (tmp_path, small_disk.as_uri())
    async with elsewhere(library, folder, store_url=store, lease_seconds=1) as cramped:
        await cramped.watch(office.source())
        with pytest.raises(Unavailable, match=r"(No space|disk is full).*Nothing is lost"):
            await cramped.run()
        resize(small_disk, "64m")
        await assert_nothing_lost(cramped, 24)


async def test_a_store_outage_stops_the_run_and_loses_nothing(
    library, office, tmp_path, small_disk
):
    for name in "abc":
        office.publish(name)
    async with elsewhere(library, tmp_path, store_url=small_disk.as_uri(), lease_seconds=1) as cut:
        await cut.watch(office.source())
        await cut.context.store.check()
        resize(small_disk, "6m,ro")
        with pytest.raises(Unavailable, match="Read-only"):
            await cut.run()
        resize(small_disk, "6m,rw")
        await assert_nothing_lost(cut, 3)


def test_a_server_refuses_work_on_a_full_disk_and_goes_on_by_itself(installation, site, small_disk):
    installation.settings["data"] = str(small_disk)
    add_source(installation)
    publish(site, 2)
    rows = "/api/v1/sources/reports/rows"
    with installation.serve("webhook", *assembly.PIPELINE) as client:
        finished_run(client, client.post(rows, json=[row(site.origin, 0)]))
        with suppress(OSError):
            (small_disk / "filler").write_bytes(bytes(7 << 20))
        # More than the database has room for in its own files.
        large = [row(site.origin, 1) | {"padding": "x" * 5_000_000}]
        upload = client.put("/api/v1/records/1/file", content=document(5))
        for refused in (upload, client.post(rows, json=large)):
            assert (refused.status_code, refused.json()["error"]["code"]) == (503, "unavailable")
        assert client.get("/api/v1/records/1/file").content == document(0)
        resize(small_disk, "64m")
        assert finished_run(client, client.post(rows, json=large))["new"] == 1
