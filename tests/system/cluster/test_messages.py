"""One contract for messages, on each database with and without RabbitMQ."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pika
import pytest

from accessio.shared.context import Context
from accessio.shared.db.database import Database
from accessio.shared.errors import AccessioError, Unavailable
from accessio.shared.queue import outbox
from accessio.shared.queue.rabbitmq.connection import Address, BrokerConnection
from accessio.shared.queue.table import messages
from accessio.shared.service import Wait
from accessio.shared.settings import Settings
from tests.support.paths import ROOT
from tests.system.cluster.errands import Errand, finished, note, rows, send, worker

pytestmark = pytest.mark.anyio

BACK_ENDS = ["sqlite", "postgres", "sqlite+rabbitmq", "postgres+rabbitmq"]
on_the_cluster = pytest.mark.parametrize("context", ["postgres+rabbitmq"], indirect=True)


@pytest.fixture(params=BACK_ENDS)
async def context(request, installation, monkeypatch):
    monkeypatch.setattr(outbox, "RETRY_SECONDS", (0,) * 5)
    installation.settings["lease_seconds"] = 1
    if "postgres" in request.param:
        installation.settings["database_url"] = request.getfixturevalue("postgres_url")
    if "rabbitmq" in request.param:
        installation.settings["broker_url"] = request.getfixturevalue("broker_url")
    async with Context(Settings.load(**installation.settings)) as opened:
        yield opened


async def until(check):
    async with asyncio.timeout(90):
        while not check():
            await asyncio.sleep(0.05)


def errands(count, **fields):
    return [Errand(name=f"{number:04}", **fields) for number in range(count)]


def names(count):
    return [errand.name for errand in errands(count)]


async def test_two_workers_handle_each_message_once(context):
    database = context.database
    send(database, errands(400))
    async with worker(context, batch=16, concurrency=2), worker(context, batch=16):
        await until(lambda: not rows(database))
    assert finished(database) == names(400)


async def test_a_failing_message_is_parked_alone_and_can_be_retried(context):
    database, sizes, broken = context.database, [], {"0003"}

    async def handle(context, batch):
        if broken & {errand.name for errand in batch}:
            sizes.append(len(batch))
            raise AccessioError("Cannot read https://example.org/?token=hunter22")
        return await note(context, batch)

    send(database, errands(8))
    async with worker(context, handle, batch=8):
        await until(lambda: [row.due_at for row in rows(database)] == [None])
        assert sizes.count(1) == 5
        assert rows(database)[0].error == "Cannot read https://example.org/?token=***"
        assert len(finished(database)) == 7
        broken.clear()
        assert await database.write(outbox.retry_parked) == 1
        await until(lambda: not rows(database))
    assert finished(database) == names(8)


@pytest.mark.parametrize("context", ["sqlite", "postgres+rabbitmq"], indirect=True)
async def test_a_message_that_kills_its_worker_is_parked(context, installation):
    database = context.database
    send(database, [*errands(12)[:4], Errand(name="poison"), *errands(12)[4:]])
    command = [sys.executable, "-m", "tests.system.cluster.errands"]
    options = {"env": installation.environment, "cwd": ROOT, "text": True}
    crashes = []
    while (run := subprocess.run(command, capture_output=True, **options)).returncode:
        assert run.returncode == -9, run.stderr
        crashes.append(run.stdout)
    assert crashes.count("crash among 1\n") == 5
    assert finished(database) == names(12)

    [parked] = installation.json("parked", "list")
    assert parked["error"] == "Its worker stopped while handling it."
    assert installation.json("parked", "retry", parked["id"]) == [{"retried": 1}]
    async with worker(context):
        await until(lambda: not rows(database))
    assert finished(database) == [*names(12), "poison"]


async def test_waits_count_no_attempt(context):
    waits = [Wait(0)] * 6

    async def handle(context, batch):
        if waits:
            raise waits.pop()
        return await note(context, batch)

    send(context.database, errands(1))
    async with worker(context, handle):
        await until(lambda: finished(context.database))
    assert not rows(context.database)


async def test_a_busy_lane_holds_up_no_other_and_a_stop_gives_its_work_back(context):
    database = context.database

    async def handle(context, batch):
        if batch[0].street == "slow":
            await asyncio.Future()
        return await note(context, batch)

    send(database, [Errand(name="slow", street="slow")] * 100 + errands(20, street="quick"))
    async with worker(context, handle, batch=4, concurrency=2, per_lane=1):
        await until(lambda: finished(database) == names(20))
    assert [(row.claim, row.attempts) for row in rows(database)] == [(None, 0)] * 100


async def test_a_message_that_cannot_be_stored_fails_only_its_sender(context):
    posts = [context.poster.post(Errand(name=name)) for name in ("a", object(), "b")]
    first, second, third = await asyncio.gather(*posts, return_exceptions=True)
    assert (first, type(second), third) == (None, TypeError, None)
    assert len(rows(context.database)) == 2


@on_the_cluster
async def test_a_wiped_broker_costs_only_time(context, rabbitmq):
    database = context.database
    send(database, [])
    async with worker(context, concurrency=1, handle=lambda *_: asyncio.Future()):
        send(database, errands(30))
        await until(lambda: sum(row.published_at is not None for row in rows(database)) >= 29)
    rabbitmq.wipe()
    async with worker(context, batch=8) as survivor:
        await until(lambda: "cannot be used" in survivor.outage)
        rabbitmq.start()
        await until(lambda: not rows(database))
    assert finished(database) == names(30)


@on_the_cluster
async def test_work_outlasts_a_database_crash(context, postgres):
    database, crashed = context.database, asyncio.Event()

    async def handle(context, batch):
        if not crashed.is_set():
            postgres.kill()
            crashed.set()
        return await note(context, batch)

    send(database, errands(30))
    async with worker(context, handle, batch=8):
        await crashed.wait()
        with pytest.raises(Unavailable):
            await context.poster.post(Errand(name="refused"))
        postgres.start()
        await until(lambda: not rows(database))
    assert finished(database) == names(30)


@on_the_cluster
async def test_only_what_cannot_be_decoded_is_dead_lettered(context):
    address = Address.parse(context.settings.broker_url)
    send(context.database, errands(1))
    dead = []
    async with BrokerConnection(address) as link, worker(context):
        await link.publish("Errand", [b"1", b"1", b"999", b"not an id"])
        with pika.Connection(address.parameters) as connection:
            connection.channel().basic_consume(
                address.queue("dead"), lambda *delivery: dead.append(delivery[-1])
            )
            await until(lambda: dead and not rows(context.database))
    assert (dead, finished(context.database)) == ([b"not an id"], names(1))


def test_replicas_that_start_together_make_one_schema(either_database, settings):
    with ThreadPoolExecutor(6) as pool:
        databases = list(pool.map(Database, [settings] * 6))
    for database in databases:
        assert rows(database) == []
        database.close()


def test_staff_see_retry_and_discard_parked_messages(installation, settings):
    with closing(Database(settings)) as database:
        send(database, errands(3))
        with database.writing() as tx:
            tx.execute(messages.update().values(due_at=None, error="It broke."))
    with installation.serve("harvester") as client:
        page = client.get("/api/v1/messages/parked?limit=2").json()
        assert ([item["error"] for item in page["items"]], page["next"]) == (["It broke."] * 2, "2")
        assert client.post("/api/v1/messages/retry", json={"ids": [1]}).json() == {"retried": 1}
        discards = [client.delete(f"/api/v1/messages/parked/{n}").status_code for n in (1, 2)]
        assert discards == [404, 204]
        [queue] = client.get("/api/v1/queues").json()["items"]
        assert (queue["waiting"], queue["parked"]) == (1, 1)


def test_a_damaged_database_file_is_named(installation, settings):
    settings.data_folder.mkdir()
    (settings.data_folder / "accessio.db").write_bytes(b"not a database" * 100)
    assert "file is damaged" in installation.run("parked", "list", status=1).stderr


def test_a_database_that_refuses_its_address_is_named(installation, postgres_url):
    installation.settings["database_url"] = f"{postgres_url}?sslmod=require"
    assert '"sslmod"' in installation.run("parked", "list", status=2).stderr
