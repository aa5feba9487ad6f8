"""Crawls through the REST API: embedded, and on a cluster of two workers."""

import asyncio
import re
import threading
import time
import zipfile
from contextlib import closing

from accessio.services.crawler.crawls import control
from accessio.services.crawler.crawls import state as crawl_state
from accessio.services.crawler.crawls.state import share_of
from accessio.services.crawler.frontier import entries
from accessio.services.crawler.scope.plans import Plan
from accessio.services.crawler.scope.seed_lists import read_seed_list
from accessio.shared.db.database import Database
from accessio.shared.queue.table import messages
from accessio.shared.storage.store import store_at
from tests.services.crawler.crawling import captured_urls
from tests.services.crawler.test_crawling import tree
from tests.support.installation import eventually
from tests.support.wire_site import message, redirect

PLAN = "/api/v1/crawl-plans/agencies"


def call(client, method, path, **options):
    answer = client.request(method, path, **options)
    assert answer.is_success, answer.text
    return answer.json()


def start(client):
    return f"/api/v1/crawls/{call(client, 'POST', f'{PLAN}/crawls')['id']}"


def finished(client, crawl):
    def settled():
        state = call(client, "GET", crawl)
        busy = any(delivery["status"] == "working" for delivery in state["deliveries"].values())
        return state["status"] == "finished" and not busy and state

    return eventually(settled, 180)


def has_crawled(client):
    return re.search(
        r'accessio_messages_total\{kind="CrawlShare".* [1-9]', client.get("/metrics").text
    )


def warcs_of(client, crawl, folder):
    files = [f for f in call(client, "GET", f"{crawl}/files")["items"] if f.startswith("warcs/")]
    for file in files:
        (folder / file[6:]).write_bytes(client.get(f"{crawl}/files/{file}").content)
    return [folder / file[6:] for file in files]


def test_pause_resume_schedule_compare_and_open(installation, settings, sites, tmp_path):
    (site,) = sites(1)
    expected = tree(site, 200, 0.02)
    site["/"] = "<a href=0>.</a><a href=moved>.</a><img src=a.png><script>alert(1)</script>"
    site["/a.png"], site["/moved"] = message("PNG", kind="image/png"), redirect("/lost")
    site["/lost"] = message(status=404)
    expected += [site.url(path) for path in ("/0", "/a.png", "/moved", "/lost")]
    with installation.serve("crawler") as client:
        refused = client.put(PLAN, json={"seed_list": "+https://(org,\na b"})
        assert refused.status_code == 422
        assert "line 1" in refused.text and "line 2" in refused.text
        plan = {"seed_list": site.url(), "cron": "weekly", "limits": {"warc_bytes": "50KB"}}
        call(client, "PUT", PLAN, json=plan)
        crawl = start(client)
        assert client.post(f"{PLAN}/crawls").status_code == 409
        eventually(lambda: call(client, "GET", crawl)["totals"].get("urls", 0) > 5)
        call(client, "POST", f"{crawl}/pause")
        eventually(lambda: time.time() - site.log[-1].at > 2.5)
        assert len(site.log) < len(expected)
        assert client.get(f"{crawl}/capture", params={"url": site.url("/a.png")}).text == "PNG"
        call(client, "POST", f"{crawl}/resume")
        assert finished(client, crawl)["summary"]["documents"] == len(expected)
        assert captured_urls(warcs_of(client, crawl, tmp_path)) == sorted(expected)
        assert call(client, "GET", f"{crawl}/seeds?problems=true")["items"][0]["errors"] == 1
        (lost,) = call(client, "GET", f"{crawl}/captures?problems=true")["items"]
        assert (lost["url"], lost["via"]) == (site.url("/lost"), site.url("/moved"))

        site["/0"] = "Nothing here any more"
        with closing(Database(settings)) as database:
            for _ in range(2):
                with database.writing() as tx:
                    control.fire_schedules(tx, time.time() + 30 * 86_400)
        latest, _ = call(client, "GET", "/api/v1/crawls")["items"]
        crawl = f"/api/v1/crawls/{latest['id']}"
        finished(client, crawl)
        counts = call(client, "GET", f"{crawl}/changes")["counts"]
        assert counts == {"new": 0, "changed": 1, "broken": 0, "gone": 199, "unchanged": 5}
        page = client.get(f"{crawl}/capture", params={"url": site.url()})
        assert page.headers["content-security-policy"].startswith("sandbox;")
        assert "data:image/png;base64,UE5H" in page.text and "alert" not in page.text
        assert 'href="capture?url=http%3A' in page.text

        assert client.post(f"{crawl}/deliveries/transfer").status_code == 422
        call(client, "POST", f"{crawl}/deliveries/wacz")
        name = finished(client, crawl)["name"]
        (tmp_path / "a.wacz").write_bytes(client.get(f"{crawl}/files/{name}.wacz").content)
        assert (
            len(zipfile.ZipFile(tmp_path / "a.wacz").read("indexes/index.cdx").splitlines()) == 211
        )

        site["/0"] = "".join(f"<a href={n}>.</a>" for n in range(1, 5000))
        crawl = start(client)
        call(client, "POST", f"{crawl}/stop")
        assert finished(client, crawl)["summary"]["status"] == "Finished - Ended by operator"

        site["/"] = message("Not packed", Content_Encoding="gzip")
        finished(client, crawl := start(client))
        served = client.get(f"{crawl}/capture", params={"url": site.url(), "original": True})
        assert served.content == b"Not packed"


def test_a_cluster_shares_hosts_and_outlives_a_worker(
    installation, postgres_url, broker_url, s3_url, sites, tmp_path
):
    hosts = sites(8)
    assert len({share_of(site.origin) for site in hosts}) > 1
    expected = [url for site in hosts for url in tree(site, 60, 0.15)]
    # Only the first host is a seed, so the other shares are woken by its links.
    hosts[0]["/0"] = "".join(f"<a href={site.url()}>.</a>" for site in hosts)
    hosts[0]["/1"] = "<a href=0>.</a><a href=4>.</a><a href=5>.</a><a href=6>.</a>"
    bags = s3_url.replace("?", "/bags?", 1)
    installation.settings |= {
        "database_url": postgres_url, "broker_url": broker_url, "store_url": s3_url,
        "crawl_transfer_url": bags, "crawl_slice_seconds": 1.5, "lease_seconds": 4,
        "host_connections": 1,
    }  # fmt: skip
    with installation.serve("crawler") as first, installation.serve("crawler") as second:
        plan = {"seed_list": f"{hosts[0].url()}\n+http://(127.0.0.", "deliveries": ["transfer"]}
        call(first, "PUT", PLAN, json=plan)
        crawl = start(first)
        for worker in (first, second):
            eventually(lambda: has_crawled(worker))  # noqa: B023
        assert call(first, "GET", crawl)["status"] == "running"
        second.server.kill()
        state = finished(first, crawl)
        warcs = warcs_of(first, crawl, tmp_path)
    assert captured_urls(warcs) == sorted([*expected, hosts[0].url("/0")])
    assert state["summary"]["documents"] == state["totals"]["urls"] == len(expected) + 1
    assert state["deliveries"]["transfer"]["status"] == "done"
    sent = asyncio.run(store_at(bags).get(f"{state['name']}/data/warcs/{warcs[0].name}"))
    assert sent == warcs[0].read_bytes()


def test_a_crawl_that_is_ending_is_not_paused(installation, sites):
    (site,) = sites(1)
    with installation.serve("crawler") as client:
        unchecked = {"seed_list": site.url(), "exclude": ["("]}
        assert client.post("/api/v1/crawl-plans/check", json=unchecked).status_code == 422
        stopped = threading.Event()
        site["/"] = lambda _: stopped.wait(60) and "<a href=next>"
        call(client, "PUT", PLAN, json={"seed_list": site.url()})
        crawl = start(client)
        call(client, "POST", f"{crawl}/stop")
        refused = client.post(f"{crawl}/pause")
        stopped.set()
        assert refused.status_code == 409
        assert finished(client, crawl)["ending"] == "Ended by operator"


def test_a_crawl_can_be_stopped_after_its_parked_work_was_given_up(settings):
    plan = Plan(b"http://127.0.0.1/")
    with closing(Database(settings)) as database, database.writing() as tx:
        crawl = crawl_state.begin(tx, "agencies", plan, read_seed_list(plan))
        entries.queue_seeds(tx, crawl)
        crawl_state.keep_moving(tx, crawl.id)
        control.steer(tx, crawl.id, "resume")
        assert tx.execute(messages.delete()).rowcount == 1
        control.steer(tx, crawl.id, "stop")
        assert crawl_state.state(tx, crawl.id).status == "finishing"


def test_given_up_work_pauses_a_crawl_and_fails_a_delivery(either_database, settings):
    def given_up():
        before = crawl_state.state(tx, crawl.id)
        control.notice_lost_work(tx)
        assert crawl_state.state(tx, crawl.id) == before
        tx.execute(messages.delete())
        control.notice_lost_work(tx)
        return crawl_state.state(tx, crawl.id)

    plan = Plan(b"http://127.0.0.1/")
    with closing(Database(settings)) as database, database.writing() as tx:
        crawl = crawl_state.begin(tx, "agencies", plan, read_seed_list(plan))
        entries.queue_seeds(tx, crawl)
        crawl_state.keep_moving(tx, crawl.id)
        for action in ("stop", "resume"):
            assert given_up().status == "paused"
            control.steer(tx, crawl.id, action)
            assert crawl_state.state(tx, crawl.id).status == "finishing"
        control.close(tx, crawl.id, {})
        control.order_delivery(tx, crawl.id, "wacz")
        assert given_up().deliveries["wacz"]["status"] == "failed"
