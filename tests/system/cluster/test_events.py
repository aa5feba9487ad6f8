"""Another system hears of records through RabbitMQ, as a webhook does."""

import json

import pika
import pytest

from accessio import assembly
from accessio.services.ingest.alerts import subscribers
from accessio.services.ingest.review import decisions
from accessio.shared.context import Context
from accessio.shared.queue import inspection, outbox
from accessio.shared.queue.rabbitmq import Address, BrokerWorker
from accessio.shared.settings import Settings
from tests.support.documents import make_pdf
from tests.support.office import Library
from tests.support.pdfs import citing
from tests.system.cluster.test_messages import until

pytestmark = pytest.mark.anyio


class Listener:
    def __init__(self, url):
        address = Address.parse(url)
        self.exchange = f"{address.queue_prefix}.events"
        self.connection = pika.BlockingConnection(address.parameters)
        self.channel = self.connection.channel()

    def bind(self, pattern, **arguments):
        queue = self.channel.queue_declare("", exclusive=True, arguments=arguments).method.queue
        self.channel.queue_bind(queue, self.exchange, pattern)
        return queue

    def drain(self, queue):
        heard = []
        while (got := self.channel.basic_get(queue, auto_ack=True))[0]:
            how, properties, body = got
            assert how.routing_key == properties.type == json.loads(body)["type"]
            assert (properties.content_type, properties.delivery_mode) == ("application/json", 2)
            heard.append((properties.message_id, json.loads(body)))
        return heard


@pytest.fixture
async def library(installation, broker_url):
    async with Context(Settings.load(**installation.settings, broker_url=broker_url)) as context:
        handlers = assembly.handlers([*assembly.PIPELINE, "linkrobust"])
        async with BrokerWorker(context, handlers) as worker:
            await until(lambda: worker.outage is None)
            library = Library(context)
            library.listener = Listener(broker_url)
            with library.listener.connection:
                yield library


def is_idle(library, *kinds):
    with library.context.database.reading() as connection:
        depths = [depth for depth in inspection.depths(connection) if depth["kind"] in kinds]
    return not any(depth[state] for depth in depths for state in ("waiting", "running", "delayed"))


async def test_a_record_s_whole_life_is_heard_once_and_as_webhooks_hear_it(library, office, site):
    listener = library.listener
    every, approvals = listener.bind("#"), listener.bind("record.approved")
    site["/hook"], site["/cited.txt"] = "", "Cited."
    await library.write(
        subscribers.subscribe, "webhook", site.url("/hook"), None, "0 7 * * *", "UTC"
    )
    await library.watch(office.source(robustify=True))
    office.publish("a", date="May 1, 2023")
    office.publish("b", date="May 2, 2023", body=citing(site.url("/cited.txt")))
    await library.run()
    first, second = (record["id"] for record in await library.records())
    await library.staff(decisions.approve, first)
    site["/a.pdf"] = make_pdf(figure="corrected")
    await library.run(recheck=True)
    await library.staff(decisions.withdraw, first)
    office.items.pop()
    await library.run(whole=True)
    work = (
        "DocumentHeld",
        "FindLinks",
        "ArchiveLink",
        "LinksArchived",
        "PublishEvents",
        "SendNotice",
    )
    await until(lambda: is_idle(library, *work))

    heard = listener.drain(every)
    bodies = [body for _, body in heard]
    assert len({key for key, _ in heard}) == len(heard)
    assert sorted((body["data"]["id"], body["type"]) for body in bodies) == sorted(
        [(first, f"record.{what}") for what in ("created", "approved", "revised", "withdrawn")]
        + [(second, f"record.{what}") for what in ("created", "links_archived", "gone")]
    )
    [links] = (body["data"]["links"] for body in bodies if "links" in body["data"])
    assert links == {"archived": 1}
    hooked = [json.loads(seen.body) for seen in site.requests if seen.path == "/hook"]
    assert sorted(hooked, key=str) == sorted(bodies, key=str)
    assert [body["type"] for _, body in listener.drain(approvals)] == ["record.approved"]


async def test_a_full_queue_of_one_listener_parks_the_event(library, office, monkeypatch):
    """Waiting would send it to every other listener again and again."""
    monkeypatch.setattr(outbox, "RETRY_SECONDS", (0,) * 5)
    library.listener.bind("#", **{"x-max-length": 0, "x-overflow": "reject-publish"})
    other = library.listener.bind("#")
    await library.watch(office.source())
    office.publish("a")
    await library.run()
    await until(lambda: is_idle(library, "PublishEvents"))
    [parked] = await library.read(inspection.parked)
    assert "may be full" in parked["error"]
    assert len({key for key, _ in library.listener.drain(other)}) == 1
