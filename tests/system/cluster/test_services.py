"""The nine services as separate processes on the three servers, behind the gateway."""

import subprocess
import time
from contextlib import ExitStack, closing
from types import SimpleNamespace

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from accessio.assembly import SERVICES
from accessio.shared.db.database import Database
from accessio.shared.db.tables.sources import sources
from accessio.shared.settings import Settings
from tests.support.installation import ACCESSIO, Installation, eventually
from tests.support.servers import free_port, listens
from tests.support.site import Site
from tests.system.cluster.publications import (
    SOURCE,
    add_source,
    document,
    finished_run,
    publish,
    row,
)
from tests.system.cluster.replicas import Replica, start_all

HOST_RATE = 5
SITEMAP = {
    "_id": "listing",
    "selectors": [
        {"id": "item", "type": "SelectorLink", "selector": "a", "multiple": True}
        | {"parentSelectors": ["_root"]}
    ],
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, postgres, rabbitmq, s3):
    """Two of the services have three replicas."""
    port = free_port()
    installation = Installation(
        tmp_path_factory.mktemp("cluster"),
        database_url=postgres.fresh_url(),
        broker_url=rabbitmq.fresh_url(),
        store_url=s3.fresh_url(),
        api_url=f"http://127.0.0.1:{port}",
        host_rate=HOST_RATE,
        host_connections=2,
    )
    replicas = [Replica(installation, n) for n in (*SERVICES, *["harvester", "renderer"] * 2)]
    first = dict(zip(SERVICES, replicas, strict=False))
    upstreams = [f"--upstream={name}=127.0.0.1:{replica.port}" for name, replica in first.items()]
    with ExitStack() as stack:
        start_all(stack, replicas)
        command = [ACCESSIO, "gateway", "--port", str(port), *upstreams]
        environment = installation.environment | {"TMPDIR": "/tmp"}
        stack.callback(stack.enter_context(subprocess.Popen(command, env=environment)).terminate)
        eventually(lambda: listens(port))
        token = installation.token()
        bearer = {"Authorization": f"Bearer {token}"}
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=bearer, timeout=60)
        stack.enter_context(client)
        yield SimpleNamespace(installation=installation, replicas=replicas, client=client, **first)
    logs = "".join(replica.log.read_text() for replica in replicas)
    assert not [s for s in (token, postgres.password, rabbitmq.password, s3.password) if s in logs]


def listing_source(site, source_id, numbers):
    site[f"/{source_id}"] = "".join(f'<a href="/{n}.pdf">Report {n}</a>' for n in numbers)
    return SOURCE | {
        "id": source_id,
        "sitemap": SITEMAP | {"startUrl": [site.url(f"/{source_id}")]},
        "document": "{item-href}",
        "filenames": {},
        "metadata": {"titleInfo": [{"title": "{item}"}]},
    }


def test_one_id_follows_a_publication_through_the_services(cluster, site):
    client = cluster.client
    publish(site, 1)
    add_source(cluster.installation, review=False, robustify=True)
    run = finished_run(
        client, client.post("/api/v1/sources/reports/rows", json=row(site.origin, 0))
    )
    [record] = client.get("/api/v1/records", params={"source": "reports"}).json()["items"]
    assert client.get(f"/api/v1/records/{record['id']}/file").content == document(0)

    def services_that_logged_it():
        lines = [line for replica in cluster.replicas for line in replica.lines()]
        return {line["service"] for line in lines if run["id"] in line.get("traces", ())}

    eventually(
        lambda: services_that_logged_it() == set(SERVICES) - {"crawler", "dashboard", "search"}
    )


def test_the_gateway_reaches_every_described_route(cluster):
    """A call that reached the wrong service would get 404, or a page, and not a refusal."""
    described = cluster.client.get("/openapi.json").json()["paths"]
    with httpx.Client(base_url=cluster.client.base_url) as stranger:
        for path, operations in described.items():
            for method, operation in operations.items():
                if operation.get("security"):
                    assert stranger.request(method, path).status_code in (401, 422), (method, path)
        assert "<form" in stranger.get("/", follow_redirects=True).text


def test_the_run_command_hands_over_and_waits(cluster, site, tmp_path):
    publish(site, 3)
    add_source(cluster.installation, **listing_source(site, "by-hand", range(3)))
    [outcome] = cluster.installation.json("run", "by-hand")
    assert (outcome["new"], outcome["failed"]) == (3, 0)
    assert any("Handled 1 WalkListing" in replica.log.read_text() for replica in cluster.replicas)


def test_three_replicas_fire_a_schedule_once(cluster, site):
    publish(site, 1)
    add_source(cluster.installation, **listing_source(site, "yearly", [0]), cron="0 0 1 1 *")
    settings = Settings.load(**cluster.installation.settings)
    with closing(Database(settings)) as database, database.writing() as tx:
        tx.execute(sources.update().filter_by(id="yearly").values(next_due_at=time.time()))

    def runs():
        listed = cluster.client.get("/api/v1/runs", params={"source": "yearly"}).json()["items"]
        return [(run["trigger"], run["status"]) for run in listed]

    eventually(lambda: ("schedule", "done") in runs())
    time.sleep(2.5)  # for each replica to look again
    assert runs() == [("schedule", "done")]
    assert site.paths().count("/yearly") == 1


def test_three_replicas_keep_to_a_hosts_one_limit(cluster):
    count, open_now, most_open = 30, [], []

    def slowly(seen):
        open_now.append(seen)
        most_open.append(len(open_now))
        time.sleep(0.3)
        open_now.remove(seen)
        return document(int(seen.path[1:-4]))

    def batches():
        return [r.log.read_text().count("CaptureDocument") for r in cluster.replicas]

    add_source(cluster.installation, id="paced", s3_path="/paced/")
    before = batches()
    with Site("127.0.0.3") as site:
        site.pages = {f"/{number}.pdf": slowly for number in range(count)}
        rows = [row(site.origin, number) for number in range(count)]
        run = finished_run(
            cluster.client, cluster.client.post("/api/v1/sources/paced/rows", json=rows)
        )
    assert run["new"] == count
    assert sum(now > then for now, then in zip(batches(), before, strict=True)) > 1
    assert max(most_open) <= 2
    # Load can delay the first request's arrival, and so shorten the span a little.
    assert site.requests[-1].at - site.requests[0].at >= 0.85 * (count - 1) / HOST_RATE


def test_metrics_need_a_token_and_show_queues_and_failures(cluster):
    client, url = cluster.client, f"{cluster.ingest.origin}/metrics"
    add_source(cluster.installation, id="broken")
    for _ in range(2):
        finished_run(client, client.post("/api/v1/sources/broken/rows", json=[]))
    assert httpx.get(url).status_code == 401
    families = text_string_to_metric_families(client.get(url).text)
    values = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    assert values["accessio_source_failed_runs", "broken"] == 2
    assert values["accessio_source_failures", "broken"] == 1
    assert values["accessio_queue_depth", "ingest", "DraftsMade"] == 0
    assert values["accessio_queue_oldest_seconds", "ingest", "DraftsMade"] == 0
    assert values["accessio_messages_total", "DraftsMade", "done"] >= 2


def test_an_outage_ends_readiness_but_not_health_nor_the_taking_of_calls(cluster, s3):
    s3.stop()
    try:
        assert httpx.get(f"{cluster.ingest.origin}/readyz", timeout=60).json()["store"] == "down"
        assert not cluster.ingest.answers("/readyz")
        assert cluster.ingest.answers("/healthz")
        assert cluster.webhook.answers("/readyz")
    finally:
        s3.start()
    eventually(cluster.ingest.answers)


def test_sigterm_stops_a_service_cleanly(cluster):
    replica = cluster.replicas[-1]
    logged = len(replica.lines())
    replica.process.terminate()
    assert replica.process.wait(60) == 0
    assert [line for line in replica.lines()[logged:] if line["level"] != "info"] == []
