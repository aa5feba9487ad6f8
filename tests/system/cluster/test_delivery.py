"""Approved files under their `s3_path`, and the move from embedded to Postgres and S3."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from accessio.shared.records.captures import document_key
from accessio.shared.storage.store import store_at
from tests.support.installation import eventually
from tests.support.office import Office
from tests.system.cluster.publications import add_source, document, finished_run, publish, row
from tests.system.cluster.replicas import PIPELINE


def folder_at(url):
    """Within the store itself, delivery has a folder of its own."""
    return "delivered/library/reports" if url.startswith("s3:") else "library/reports"


def delivered(url):
    async def read():
        store = store_at(url)
        keys = [key async for key in store.keys(folder_at(url))]
        return {key.removeprefix(f"{folder_at(url)}/"): await store.get(key) for key in keys}

    return asyncio.run(read())


def push(client, site, *numbers):
    rows = [row(site.origin, number) for number in numbers]
    finished_run(client, client.post("/api/v1/sources/reports/rows", json=rows))
    return {r["filename"]: r["id"] for r in client.get("/api/v1/records").json()["items"]}


def decide(client, record_id, action):
    client.post(f"/api/v1/records/{record_id}/{action}").raise_for_status()
    settle(client)


def settle(client):
    def is_delivering():
        queues = {queue["kind"]: queue for queue in client.get("/api/v1/queues").json()["items"]}
        queue = queues.get("DeliverRecord", {})
        return any(queue.get(state) for state in ("waiting", "running"))

    eventually(lambda: not is_delivering())


@pytest.mark.parametrize("place", ["store_url", "delivery_url"])
def test_delivery_follows_approval_and_spares_the_librarys_files(
    installation, site, request, tmp_path, place
):
    url = request.getfixturevalue("s3_url") if place == "store_url" else tmp_path.as_uri()
    installation.settings[place] = url
    theirs = {"report_1.pdf": b"the library's own", "report_2.pdf": document(2)}
    asyncio.run(store_at(url).put_many({f"{folder_at(url)}/{k}": v for k, v in theirs.items()}))
    publish(site, 3)
    add_source(installation)
    with installation.serve(*PIPELINE) as client:
        ids = push(client, site, 0, 1, 2)
        record = f"/api/v1/records/{ids['report_0.pdf']}"
        assert delivered(url) == theirs

        decide(client, ids["report_0.pdf"], "approve")
        first = {"report_0.pdf": document(0), "report_0.xml": client.get(f"{record}/mods").content}
        assert delivered(url) == theirs | first

        client.put(f"{record}/file", content=document(7)).raise_for_status()
        settle(client)
        assert delivered(url) == theirs | first
        decide(client, ids["report_0.pdf"], "approve")
        assert delivered(url)["report_0.pdf"] == document(7)

        for name in ids:
            if name != "report_0.pdf":
                decide(client, ids[name], "approve")
        assert delivered(url).keys() == {*theirs, *first, "report_2.xml"}
        with closing(sqlite3.connect(f"{installation.settings['data']}/accessio.db")) as database:
            errors = "SELECT error FROM messages WHERE kind = 'DeliverRecord'"
            [(error,)] = database.execute(errors)
        assert "library/reports/report_1.pdf is taken" in error

        for record_id in ids.values():
            decide(client, record_id, "reject")
        assert delivered(url) == theirs


def test_deliver_removes_a_copy_whose_removal_was_missed(installation, site, tmp_path):
    url = installation.settings["delivery_url"] = tmp_path.as_uri()
    office = Office(site)
    office.publish("a")
    installation.run("run", office.source_file(tmp_path, s3_path="/library/reports/"))
    installation.run("records", "approve", 1)
    installation.settings["delivery_url"] = None
    installation.run("takedown", 1, "--reason", "By order", "--yes")
    assert len(delivered(url)) == 2
    installation.settings["delivery_url"] = url
    assert installation.json("deliver") == [{"queued": 1}]
    with installation.serve("ingest"):
        eventually(lambda: not any(tmp_path.glob("library/reports/*")))


def test_an_embedded_installation_moves_and_carries_on(installation, site, postgres_url, s3_url):
    publish(site, 3)
    add_source(installation)
    cluster = {"database_url": postgres_url, "store_url": s3_url}
    with installation.serve(*PIPELINE) as client:
        ids = push(client, site, 0, 1)
        decide(client, ids["report_0.pdf"], "approve")
        before = client.get("/api/v1/records").json()
        installation.settings |= cluster
        assert "in use" in installation.run("migrate", status=2).stderr

    store, spoiled = store_at(s3_url), document_key(before["items"][0]["sha256"])
    asyncio.run(store.put(spoiled, b"cut off"))
    assert spoiled in installation.run("migrate", status=1).stderr
    asyncio.run(store.delete(spoiled))
    [copied] = installation.json("migrate")
    assert copied["files"] >= 4
    assert "already has rows" in installation.run("migrate", status=2).stderr

    installation.settings["data"] += "-unused"
    with installation.serve(*PIPELINE) as client:
        assert client.get("/api/v1/records").json() == before
        assert client.get(f"/api/v1/records/{ids['report_1.pdf']}/file").content == document(1)
        assert push(client, site, 0, 1, 2) == ids | {"report_2.pdf": 3}
        settle(client)
    assert delivered(s3_url)["report_0.pdf"] == document(0)
