"""Against a stand-in that answers as Save Page Now 2 and the Wayback Machine are documented to."""

import json
from contextlib import closing
from urllib.parse import parse_qs

import pytest

from accessio.services.linkrobust.archive.outside import take_turn
from accessio.services.linkrobust.messages import ArchiveLink
from accessio.services.linkrobust.settings import DAY, LinkSettings
from accessio.shared.db.database import Database
from accessio.shared.queue import outbox
from accessio.shared.settings import Settings
from tests.support.cited import archive, article, when
from tests.support.installation import Installation
from tests.support.site import Reply, Site

KEY = "access:not-a-real-secret"
STAMP, DATE = "20190302030405", "Sat, 02 Mar 2019 03:04:05 GMT"


@pytest.fixture(scope="module")
def wayback():
    with Site() as started:
        yield started


@pytest.fixture(scope="module")
def service(tmp_path_factory, wayback):
    installation = Installation(
        tmp_path_factory.mktemp("outside"),
        save_page_now_key=KEY,
        save_page_now_url=wayback.origin,
        save_page_now_per_minute=6000,
        memento_timegate=wayback.url("/web/"),
        link_retry_seconds=0.05,
    )
    with installation.serve("linkrobust") as client:
        client.settings = Settings.load(data=installation.settings["data"])
        yield client


def in_order(*replies):
    left = [reply if isinstance(reply, Reply) else json.dumps(reply) for reply in replies]
    return lambda seen: left.pop(0)


def error(code):
    return {"status": "error", "status_ext": f"error:{code}", "message": "It did not work."}


def hold(wayback, url, status=200):
    memento = f"/web/{STAMP}/{url}"
    wayback[f"/web/{url}"] = Reply(status=302, headers={"Location": memento})
    wayback[memento] = Reply(status=status, headers={"Memento-Datetime": DATE})
    return wayback.url(memento)


def submitted(service, site):
    site["/a"] = article("archives")
    document_id = archive(service, site.url("/a"))["document_id"]
    document = when(
        service,
        document_id,
        lambda d: d["links"][0]["archive_url"] or d["links"][0]["archive_problem"],
    )
    return document["links"][0]


def test_a_job_is_followed_through_limits_to_its_snapshot(service, site, wayback):
    done = {"status": "success", "timestamp": STAMP, "original_url": site.url("/a")}
    wayback["/save"] = in_order(Reply(status=429), error("user-session-limit"), {"job_id": "j-1"})
    wayback["/save/status/j-1"] = in_order({"status": "pending"}, done)
    assert submitted(service, site)["archive_url"] == wayback.url(f"/web/{STAMP}/{site.url('/a')}")
    last = [seen for seen in wayback.requests if seen.method == "POST"][-1]
    assert last.headers["Authorization"] == f"LOW {KEY}"
    assert parse_qs(last.body.decode())["url"] == [site.url("/a")]


def test_the_archives_own_faults_are_tried_again(service, site, wayback):
    done = {"status": "success", "timestamp": STAMP, "original_url": site.url("/a")}
    wayback["/save"] = in_order({"job_id": "j-2"}, error("celery"), done)
    wayback["/save/status/j-2"] = in_order(error("browsing-timeout"))
    assert submitted(service, site)["archive_url"] == wayback.url(f"/web/{STAMP}/{site.url('/a')}")


def test_at_the_daily_cap_the_existing_snapshot_is_used(service, site, wayback):
    wayback["/save"], memento = (
        in_order(error("too-many-daily-captures")),
        hold(wayback, site.url("/a")),
    )
    assert submitted(service, site)["archive_url"] == memento


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(error("blocked-url"), "blocked-url"), (Reply(status=401), "SAVE_PAGE_NOW_KEY")],
)
def test_a_refusal_is_shown_and_our_own_snapshot_stays(service, site, wayback, reply, cause):
    wayback["/save"] = in_order(reply)
    link = submitted(service, site)
    assert cause in link["archive_problem"] and KEY not in link["archive_problem"]
    assert link["snapshot"] and not link["archive_url"]


@pytest.mark.parametrize("status", [200, 404])
def test_a_dead_link_gets_the_memento_nearest_to_publication(service, site, wayback, status):
    memento = hold(wayback, site.url("/gone"), status)
    link = archive(service, site.url("/gone"), date="2019-03")
    assert (link["status"], link["archive_url"]) == ("dead", memento if status == 200 else None)
    assert wayback.requests[-1].headers["Accept-Datetime"] == "Fri, 15 Mar 2019 00:00:00 GMT"


def test_submissions_keep_to_the_limits(either_database, settings):
    limits, database = LinkSettings(save_page_now_per_day=2), Database(settings)
    with database.writing() as tx:
        waits = [take_turn(tx, limits, now) for now in (0, 4, 10, 20, DAY)]
    database.close()
    assert waits == [0, 6, 0, DAY - 20, 0]


def test_a_link_that_is_first_had_on_a_retry_is_submitted(service, site, wayback):
    link = archive(service, site.url("/a"))
    assert link["status"] == "dead"  # as when its host is not found
    site["/a"], wayback["/save"] = article("archives"), in_order(error("blocked-url"))
    with closing(Database(service.settings)) as database, database.writing() as tx:
        outbox.send(tx, [ArchiveLink(link_id=link["id"], edition=1, host="", tries=1)])
    when(service, link["document_id"], lambda d: d["links"][0]["archive_problem"])
