"""What the servers beside a cluster demand of it."""

import asyncio
import os
import socket
from contextlib import closing
from types import SimpleNamespace

import httpx
import pytest
import sqlalchemy as sa

from accessio.server.application import create_app
from accessio.shared.context import Context
from accessio.shared.db.database import Database
from accessio.shared.errors import Unavailable
from accessio.shared.queue.rabbitmq import consumer
from accessio.shared.settings import Settings
from accessio.shared.storage.s3_store import S3Store
from tests.support.operator import Operator
from tests.support.servers import PgBouncer, RabbitMQ
from tests.support.site import Reply
from tests.system.cluster.errands import Errand, finished, note, rows, send, worker
from tests.system.cluster.test_messages import until


@pytest.mark.anyio
@pytest.mark.parametrize("first", ["size", "get", "put", "keys"])
async def test_a_bucket_in_another_region_is_followed(site, first):
    def there(page):
        moved = Reply(status=301, headers={"x-amz-bucket-region": "eu-west-1"})
        headers = {"ETag": '"1"', "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}
        answer = Reply(page, headers=headers)
        return lambda seen: answer if "/eu-west-1/" in str(seen.headers["Authorization"]) else moved

    async def keys():
        return [key async for key in store.keys("")]

    entry = "<Key>a</Key><Size>4</Size><LastModified>2024-01-01T00:00:00Z</LastModified>"
    site["/shelf"] = there(f"<ListBucketResult><Contents>{entry}</Contents></ListBucketResult>")
    site["/shelf/a"] = there(b"tide")
    store = S3Store(f"s3://key:secret@shelf?endpoint={site.origin}")
    calls = {
        "size": (lambda: store.size("a"), 4),
        "get": (lambda: store.get("a"), b"tide"),
        "put": (lambda: store.put("a", b"tide"), True),
        "keys": (keys, ["a"]),
    }
    for call, expected in (calls[first], *calls.values()):
        assert await call() == expected
    assert sum(not seen.headers["Authorization"] for seen in site.requests) == 1


def test_a_region_that_cannot_be_followed_is_named_as_the_cause(site):
    site["/shelf"] = site["/shelf/a"] = Reply(status=301, headers={"x-amz-bucket-region": "eu-1"})
    store = S3Store(f"s3://key:secret@shelf?endpoint={site.origin}")
    with pytest.raises(Unavailable, match="another region"):
        asyncio.run(store.size("a"))


def test_an_installation_works_behind_pgbouncer(tmp_path, postgres, office):
    for day in range(1, 13):
        office.publish(str(day), date=f"May {day}, 2023")
    with PgBouncer(postgres) as bouncer:
        operator = Operator(tmp_path, database_url=bouncer.fresh_url())
        [run] = operator.json("run", office.source_file(tmp_path))
        assert (run["new"], run["failed"]) == (12, 0)
        assert len(operator.json("records", "approve", "--all")) == 12
        operator.run("backup", "backup")
        assert operator.json("parked", "list") == []


@pytest.mark.anyio
async def test_calls_are_answered_while_the_broker_is_down(installation):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        broker = f"amqp://127.0.0.1:{closed.getsockname()[1]}"
        app = create_app(Settings.load(**installation.settings, broker_url=broker), ["publisher"])
        client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://here")
        async with app.router.lifespan_context(app), client:
            ready = (await client.get("/readyz")).raise_for_status().json()
            assert (ready["status"], ready["broker"]) == ("degraded", "down")
            assert (await client.get("/readyz?strict=true")).status_code == 503


@pytest.mark.anyio
@pytest.mark.skipif(not os.environ.get("LONG_PROPERTY_TESTS"), reason="it starts another broker")
async def test_work_outlasts_a_real_consumer_timeout(installation, monkeypatch, caplog):
    async def slowly(context, batch):
        begun.append(batch[0].name)
        await asyncio.sleep(7)
        return await note(context, batch)

    broker, begun, closed = RabbitMQ(), [], {}
    broker.more_arguments = "-rabbit consumer_timeout 3000 -rabbit channel_tick_interval 300"
    with broker:
        settings = Settings.load(**installation.settings, broker_url=broker.fresh_url())
        async with Context(settings) as context:
            for name, seconds in {"acknowledged early": 0.5, "held": 300}.items():
                monkeypatch.setattr(consumer, "LONGEST_HELD_SECONDS", seconds)
                send(context.database, [Errand(name=name)])
                async with worker(context, slowly):
                    await until(lambda: not rows(context.database))
                closed[name] = "timed out" in caplog.text
            assert finished(context.database) == begun == list(closed)
    assert closed == {"acknowledged early": False, "held": True}


def test_postgres_is_left_no_prepared_statement(tmp_path, postgres_url):
    settings = Settings.load(data=str(tmp_path), database_url=postgres_url)
    prepared = sa.text("SELECT count(*) FROM pg_prepared_statements WHERE name != :name")
    with closing(Database(settings)) as database, database.reading() as connection:
        assert [connection.scalar(prepared, {"name": ""}) for _ in range(10)] == [0] * 10


def test_a_delivery_that_is_held_long_is_acknowledged_once(monkeypatch):
    deliveries, acknowledged = consumer.Deliveries(asyncio.Event()), []
    deliveries.channel = SimpleNamespace(is_open=True, basic_ack=acknowledged.append)
    deliveries.receive(1, b"70")
    running = deliveries.take([70])
    deliveries.acknowledge_old()
    assert acknowledged == []
    monkeypatch.setattr(consumer, "LONGEST_HELD_SECONDS", -1)
    deliveries.acknowledge_old()
    assert acknowledged == [1]
    deliveries.acknowledge(running)
    assert acknowledged == [1]
