"""The fault run: publications arrive by webhook while processes and servers are killed.

    python -m tests.system.cluster.faults [--embedded] [--publications N] [--kills N] [--seed N]

The seed fixes the order of the faults and the pauses between them, not the machine's timing.
"""

import argparse
import asyncio
import hashlib
import itertools
import queue
import random
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress

import httpx
import sqlalchemy as sa

from accessio.assembly import SERVICES, handlers
from accessio.shared.db.database import Database
from accessio.shared.db.tables.records import records, versions
from accessio.shared.db.tables.sources import runs
from accessio.shared.processes.batching import each_at_once
from accessio.shared.queue import inspection
from accessio.shared.records.captures import document_key
from accessio.shared.settings import Settings
from accessio.shared.storage.store import open_store
from tests.support.installation import Installation, eventually
from tests.support.servers import S3, Postgres, RabbitMQ
from tests.support.site import Site
from tests.system.cluster.publications import SOURCE, add_source, document, publish, row
from tests.system.cluster.replicas import PIPELINE, Replica, start_all

CALLERS = 4
PATIENCE_SECONDS = 240


class Scraper:
    """Sends each publication in a call of its own, again and again until one is acknowledged."""

    def __init__(self, origins, token, publisher):
        self.unsent = queue.Queue()
        self.run_ids = {}
        self.unanswered = 0
        self._origins, self._token, self._publisher = origins, token, publisher
        self._stopped = False
        for _ in range(CALLERS):
            threading.Thread(target=self._call, daemon=True).start()

    def close(self):
        self._stopped = True
        for _ in range(CALLERS):
            self.unsent.put(None)

    def _call(self):
        origins = itertools.cycle(self._origins)
        with httpx.Client(params={"token": self._token}, timeout=60) as client:
            for number in iter(self.unsent.get, None):
                while number not in self.run_ids and not self._stopped:
                    url = f"{next(origins)}/api/v1/sources/{SOURCE['id']}/rows"
                    with suppress(httpx.HTTPError):
                        answer = client.post(url, json=[row(self._publisher, number)])
                        self.run_ids[number] = answer.raise_for_status().json()["run_id"]
                        break
                    self.unanswered += 1
                    time.sleep(0.1)


def fault_run(folder, *, publications, kills, seed, servers=None, services=PIPELINE):
    """`servers` are Postgres, RabbitMQ and S3; without them the run is embedded."""
    chance = random.Random(seed)
    installation = Installation(folder, lease_seconds=5)
    faults = [None] * kills
    if servers:
        postgres, rabbitmq, s3 = servers
        urls = zip(("database_url", "broker_url", "store_url"), servers, strict=True)
        installation.settings |= {name: server.fresh_url() for name, server in urls}
        replicas = [Replica(installation, name) for name in services for _ in range(2)]
        faults += [postgres.kill, rabbitmq.kill, rabbitmq.wipe, s3.kill]
    else:
        replicas = [Replica(installation)]
    chance.shuffle(faults)
    workers = [r for r in replicas if not r.services or r.services[0] in PIPELINE]
    add_source(installation, review=False)
    settings = Settings.load(**installation.settings)

    with ExitStack() as stack:
        site = stack.enter_context(Site())
        publish(site, publications)
        start_all(stack, replicas)
        doors = [r.origin for r in replicas if r.services in ((), ("webhook",))]
        scraper = Scraper(doors, installation.token("push"), site.origin)
        stack.enter_context(closing(scraper))
        for step, fault in enumerate(faults):
            victim = chance.choice(workers)
            eventually(victim.answers, PATIENCE_SECONDS)
            share = range(
                step * publications // len(faults), (step + 1) * publications // len(faults)
            )
            eventually(lambda share=share: scraper.unsent.qsize() <= len(share), PATIENCE_SECONDS)
            for number in share:
                scraper.unsent.put(number)
            time.sleep(chance.uniform(0.05, 1))
            if fault:
                fault()
                time.sleep(chance.uniform(1, 3))
                fault.__self__.start()
            else:
                victim.kill()
                victim.start()
            print(f"fault {step + 1} of {len(faults)}, {len(scraper.run_ids)} calls", flush=True)
        eventually(lambda: len(scraper.run_ids) == publications, PATIENCE_SECONDS)
        with closing(Database(settings)) as database:
            _wait_until_idle(database, {handler.kind for handler in handlers(services)})
            _check_records(database, scraper.run_ids)
        asyncio.run(_check_files(settings, publications))
    logs = "".join(replica.log.read_text() for replica in replicas)
    assert not [server for server in servers or () if server.password in logs]
    return {"calls repeated": scraper.unanswered, "downloads": len(site.requests)}


def _wait_until_idle(database, kinds):
    """Gives up only when the queues have stood still for long."""

    def left():
        with database.reading() as connection:
            depths = [depth for depth in inspection.depths(connection) if depth["kind"] in kinds]
            assert not (parked := inspection.parked(connection)), parked
        return {d["kind"]: d["waiting"] + d["running"] + d["delayed"] for d in depths}

    before, moved_at = None, 0
    while now := left():
        if now != before:
            before, moved_at = now, time.monotonic()
            print("left:", now, flush=True)
        assert time.monotonic() - moved_at < PATIENCE_SECONDS, f"stuck: {now}"
        time.sleep(1)


def _check_records(database, run_ids):
    held = sa.select(records.c.filename, versions.c.sha256).outerjoin_from(
        records, versions, versions.c.record_id == records.c.id
    )
    with database.reading() as connection:
        found = Counter(map(tuple, connection.execute(held)))
        done = set(connection.scalars(sa.select(runs.c.id).where(runs.c.status == "done")))
    expected = Counter((f"report_{number}.pdf", _sha256(number)) for number in run_ids)
    assert found == expected, f"missing: {expected - found}, extra: {found - expected}"
    assert done >= set(run_ids.values()), f"runs not done: {set(run_ids.values()) - done}"


async def _check_files(settings, publications):
    store = open_store(settings)

    async def check(number):
        content = document(number)
        assert await store.get(document_key(_sha256(number))) == content
        if settings.store_url:
            assert await store.get(f"delivered/library/reports/report_{number}.pdf") == content

    await each_at_once(check, range(publications))


def _sha256(number):
    return hashlib.sha256(document(number)).hexdigest()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--embedded", action="store_true")
    for name, default in {"publications": 10_000, "kills": 200, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = vars(parser.parse_args())
    folder = tempfile.mkdtemp(prefix="accessio-faults-")
    print("Logs are in", folder)
    began = time.monotonic()
    with ExitStack() as stack:
        kinds = () if options.pop("embedded") else (Postgres, RabbitMQ, S3)
        servers = [stack.enter_context(kind()) for kind in kinds]
        figures = fault_run(folder, servers=servers, services=SERVICES, **options)
    print(f"Passed in {time.monotonic() - began:.0f} s:", options | figures)


if __name__ == "__main__":
    main()
