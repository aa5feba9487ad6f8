"""Web Scraper Cloud's calls and its API."""

import time
from contextlib import closing

import httpx
import pytest

from accessio.services.webhook.cloud import allowance
from accessio.shared.db.database import Database
from tests.services.webhook.cloud import API_TOKEN, StandInCloud
from tests.support.installation import eventually
from tests.support.site import Reply
from tests.system.cluster.publications import add_source, finished_run, row
from tests.system.cluster.replicas import PIPELINE

HOOK = "/api/v1/webhooks/webscraper"


@pytest.fixture
def call(served):
    url = served.base_url.join(f"{HOOK}?token={served.push_token}")
    return lambda form: httpx.post(url, data=form)


def rows(publisher, count):
    return [row(publisher.origin, number) for number in range(count)]


def test_a_job_that_comes_again_with_more_rows(served, source_id, cloud, publisher, call):
    first = finished_run(served, call(cloud.end_job(1, source_id, rows(publisher, 1), "stopped")))
    again = finished_run(served, call(cloud.end_job(1, source_id, rows(publisher, 3))))
    assert (first["new"], first["complete"]) == (1, False)
    assert (again["new"], again["unchanged"], again["complete"]) == (2, 1, True)


def test_the_rate_limit_and_an_outage_are_waited_out(served, source_id, cloud, publisher, call):
    cloud.site.requests.clear()
    cloud.mishaps += [
        Reply("", 429, {"Retry-After": "1"}),
        Reply("{", 200, {"Content-Length": 99}),
    ]
    run = finished_run(served, call(cloud.end_job(2, source_id, rows(publisher, 1))))
    assert run["new"] == 1
    limited, following = cloud.site.requests[:2]
    assert following.at - limited.at >= 1


def test_pages_without_values_make_a_job_partial(served, source_id, cloud, publisher, call):
    form = cloud.end_job(33, source_id, rows(publisher, 1), "finished", jobs_no_value=4)
    run = finished_run(served, call(form))
    assert (run["new"], run["complete"]) == (1, False)
    assert "4 on which no selector found a value" in run["reasons"]


def test_a_failed_job_fails_its_run_and_keeps_its_rows(served, source_id, cloud, publisher, call):
    form = cloud.end_job(3, source_id, rows(publisher, 1), "failed", jobs_failed=9)
    run = finished_run(served, call(form))
    assert (run["status"], run["new"], run["complete"]) == ("failed", 1, False)
    assert "job 3 failed" in run["error"]
    assert "https://publisher.example/page-2 (failed)" in run["reasons"]


def test_missing_rows_prove_nothing_gone(served, source_id, cloud, publisher, call):
    form = cloud.end_job(4, source_id, rows(publisher, 1), stored_record_count=5)
    run = finished_run(served, call(form))
    assert not run["complete"]
    assert "1 of its 5 rows" in run["reasons"]


def test_a_refused_token_fails_the_run(served, source_id, cloud, call):
    cloud.mishaps.append(Reply("", 401))
    run = finished_run(served, call(cloud.end_job(5, source_id, [])))
    assert "refused ACCESSIO_CLOUD_TOKEN" in run["error"]


def test_a_call_for_no_source_is_kept_until_there_is_one(served, cloud, publisher, call):
    answer = call(cloud.end_job(6, "late", rows(publisher, 1)))
    log = served.installation.folder / "serve.log"
    eventually(lambda: "`cloud_sitemap: 7006`" in log.read_text())
    add_source(served.installation, id="other", cloud_sitemap="7006")
    served.post("/api/v1/messages/retry", json={}).raise_for_status()
    assert finished_run(served, answer)["new"] == 1


def test_bad_calls_are_refused(served, call):
    assert "`scrapingjob_id`" in call({"scrapingjob_id": "1/../2"}).json()["error"]["message"]
    assert "`sitemap_id`" in call({"scrapingjob_id": "1"}).json()["error"]["message"]
    assert httpx.post(served.base_url.join(HOOK), data={"scrapingjob_id": 1}).status_code == 401


def test_polling_takes_each_missed_job_once(installation, site, publisher):
    cloud = StandInCloud(site)
    installation.settings |= {
        "cloud_token": API_TOKEN,
        "cloud_url": cloud.url,
        "cloud_poll_seconds": 1,
    }
    add_source(installation)
    cloud.end_job(1, "reports", rows(publisher, 9), time_created=int(time.time()) - 3600)
    cloud.end_job(2, "reports", rows(publisher, 9), "started")
    cloud.end_job(3, "unrelated", rows(publisher, 9))
    with installation.serve(*PIPELINE) as client:
        for count in (1, 2):
            cloud.end_job(4, "reports", rows(publisher, count))
            eventually(lambda n=count: len(client.get("/api/v1/records").json()["items"]) == n)
        polls = len(site.requests)
        eventually(lambda: len(site.requests) >= polls + 4)
    fetched = [path.partition("?")[0] for path in site.paths() if "/json" in path]
    assert fetched == ["/api/v1/scraping-job/4/json"] * 2


def test_replicas_share_one_allowance(either_database, settings):
    with closing(Database(settings)) as database:

        def change(function, *arguments):
            with database.writing() as tx:
                return function(tx, *arguments)

        assert change(allowance.reserve_calls, 199) == 0
        assert change(allowance.reserve_calls, 2) > 600
        assert change(allowance.reserve_calls, 1) == 0
        assert [change(allowance.take_poll, 900) for _ in range(2)] == [True, False]
