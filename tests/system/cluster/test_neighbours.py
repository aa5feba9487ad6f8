"""What the servers beside a cluster demand of it."""

import asyncio
from contextlib import closing
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from accessio.shared.db.database import Database
from accessio.shared.errors import Unavailable
from accessio.shared.queue.rabbitmq import consumer
from accessio.shared.settings import Settings
from accessio.shared.storage.s3_store import S3Store
from tests.support.site import Reply


def test_a_bucket_in_another_region_is_named_as_the_cause(site):
    site["/shelf/a"] = Reply(status=301, headers={"x-amz-bucket-region": "eu-west-1"})
    store = S3Store(f"s3://key:secret@shelf?endpoint={site.origin}")
    with pytest.raises(Unavailable, match="another region"):
        asyncio.run(store.size("a"))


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
