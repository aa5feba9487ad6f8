"""The pipeline on Postgres, RabbitMQ and S3: against a serial script, and with more workers."""

import asyncio
import hashlib
import multiprocessing
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial

import httpx
import psycopg
import sqlalchemy as sa
import uvloop

from accessio.shared.db.database import Database
from accessio.shared.db.tables.records import versions
from accessio.shared.settings import Settings
from accessio.shared.storage.store import store_at
from benchmarks.harness import Ratio, in_turns
from benchmarks.peers import serial_ingest
from tests.support.installation import Installation, eventually
from tests.support.servers import S3, Postgres, RabbitMQ, free_port, listens
from tests.system.cluster.publications import add_source, document, finished_run, row
from tests.system.cluster.replicas import PIPELINE, Replica, start_all

PUBLICATIONS = 600
DOCUMENT_BYTES = 200_000
# Seconds before the publisher answers: one on this machine, and one a short way off.
DELAYS = (0, 0.03)
# Slow enough that waiting, and not two cores shared with the servers, sets the pace.
SLOW_HOSTS = 192
SLOW_SECONDS = 5


@contextmanager
def publisher(documents, delay, hosts=("127.0.0.1",)):
    """Serves `/NUMBER.pdf` from another process, and yields the port."""
    port = free_port()

    async def answer(reader, writer):
        with closing(writer), suppress(asyncio.IncompleteReadError, ConnectionError):
            while request := await reader.readuntil(b"\r\n\r\n"):
                content = documents[int(request.split()[1][1:-4])]
                await asyncio.sleep(delay)
                head = b"HTTP/1.1 200 OK\r\nContent-Type: application/pdf\r\nContent-Length: %d"
                writer.writelines([head % len(content), b"\r\n\r\n", content])

    async def serve():
        for host in {*hosts} - {"127.0.0.1"}:
            await asyncio.start_server(answer, host, port)
        await (await asyncio.start_server(answer, "127.0.0.1", port)).serve_forever()

    process = multiprocessing.get_context("fork").Process(target=lambda: uvloop.run(serve()))
    process.start()
    try:
        eventually(lambda: listens(port))
        yield port
    finally:
        process.kill()
        process.join()


def verify(documents, recorded, store_url):
    """Every document is recorded, and in the store with its own bytes. Then it is removed."""

    async def stored():
        store, digests = store_at(store_url), []
        for key in [key async for key in store.keys("") if key.endswith(".pdf")]:
            digests.append(await store.sha256(key))
            await store.delete(key)
        return digests

    expected = sorted(hashlib.sha256(content).hexdigest() for content in documents)
    assert sorted(recorded) == sorted(asyncio.run(stored())) == expected


def serial(servers, rows, documents):
    database_url, store_url = servers["database_url"].fresh_url(), servers["store_url"].fresh_url()
    began = time.perf_counter()
    serial_ingest.ingest(rows, database_url, store_url)
    seconds = time.perf_counter() - began
    with psycopg.connect(database_url) as database:
        verify(
            documents, [sha for (sha,) in database.execute("SELECT sha256 FROM held")], store_url
        )
    return seconds


def cluster(scratch, servers, rows, documents, renderers=1):
    """From the webhook's call to the end of its run, on services that have just started."""
    urls = {name: server.fresh_url() for name, server in servers.items()}
    installation = Installation(tempfile.mkdtemp(dir=scratch), **urls)
    add_source(installation)
    bearer = {"Authorization": f"Bearer {installation.token()}"}
    replicas = [
        Replica(installation, name) for name in (*PIPELINE, *["renderer"] * (renderers - 1))
    ]
    webhook, runs = (replicas[PIPELINE.index(name)] for name in ("webhook", "harvester"))
    with ExitStack() as stack, httpx.Client(base_url=runs.origin, headers=bearer) as client:
        start_all(stack, replicas)
        began = time.perf_counter()
        finished_run(
            client, client.post(f"{webhook.origin}/api/v1/sources/reports/rows", json=rows)
        )
        seconds = time.perf_counter() - began
    database = Database(Settings.load(**installation.settings))
    with closing(database), database.reading() as connection:
        verify(documents, connection.scalars(sa.select(versions.c.sha256)), urls["store_url"])
    return seconds


def against_serial(scratch, servers, rounds, delay):
    documents = [document(number, DOCUMENT_BYTES) for number in range(PUBLICATIONS)]
    with publisher(documents, delay) as port:
        job = [row(f"http://127.0.0.1:{port}", number) for number in range(PUBLICATIONS)], documents
        contenders = {
            "serial": partial(serial, servers, *job),
            "cluster": partial(cluster, scratch, servers, *job),
        }
        seconds = in_turns(contenders, rounds)
    rates = [f"{name} {PUBLICATIONS / taken:.0f}" for name, taken in seconds.items()]
    return Ratio(
        f"cluster against a serial script, publisher {delay * 1000:.0f} ms away",
        seconds["serial"] / seconds["cluster"],
        3,
        f"{', '.join(rates)} publications a second",
    )


def more_workers(scratch, servers, rounds):
    documents = [document(number) for number in range(SLOW_HOSTS)]
    hosts = [f"127.0.1.{1 + number}" for number in range(SLOW_HOSTS)]
    with publisher(documents, SLOW_SECONDS, hosts) as port:
        rows = [row(f"http://{host}:{port}", number) for number, host in enumerate(hosts)]
        run = partial(cluster, scratch, servers, rows, documents)
        seconds = in_turns({count: partial(run, count) for count in (1, 4)}, rounds)
    detail = f"{seconds[1]:.1f} s and {seconds[4]:.1f} s for {SLOW_HOSTS} hosts of {SLOW_SECONDS} s"
    return Ratio("four renderers against one", seconds[1] / seconds[4], 3.5, detail)


def measure(scratch, rounds):
    with Postgres() as postgres, RabbitMQ() as rabbitmq, S3() as s3:
        servers = {"database_url": postgres, "broker_url": rabbitmq, "store_url": s3}
        for delay in DELAYS:
            yield against_serial(scratch, servers, rounds, delay)
        yield more_workers(scratch, servers, rounds)
