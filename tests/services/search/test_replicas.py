"""Under `serve`, on Postgres: one process with every service, and a second that only searches."""

import os
import time
from contextlib import closing

import httpx
import pytest
import sqlalchemy as sa

from accessio.client import Client
from accessio.shared.db.database import Database
from accessio.shared.db.tables.records import records
from accessio.shared.settings import Settings
from tests.services.search.stock import pages
from tests.services.search.test_copies import scan
from tests.support.installation import Installation, eventually
from tests.support.office import Office
from tests.support.site import Site
from tests.support.staff import check, chromium, logged_in

QUERIES = ("", "harbour", "zander", '"ships fished"', "dues -n9", "n7 OR n12")


@pytest.fixture(scope="module")
def served(postgres, tmp_path_factory):
    folder = tmp_path_factory.mktemp("replicas")
    shared = {"database_url": postgres.fresh_url(), "store_url": (folder / "store").as_uri()}
    first = Installation(folder / "first", campus_networks="127.0.0.0/8", **shared)
    with Site() as site, first.serve() as client:
        client.office, client.second = Office(site), Installation(folder / "second", **shared)
        client.api = Client(str(client.base_url), client.headers["Authorization"].split()[1])
        client.api.save_source(client.office.source(review=False))
        client.settings = Settings.load(**first.settings)
        with client.api:
            yield client


def arrive(served, *numbers):
    for n in numbers:
        body = pages("Contents", f"Ships fished for zander, says <b>paper</b> n{n}")
        served.office.publish(f"n{n}", f"Harbour dues {n}", f"May 5, {2000 + n % 3}", body)
    served.api.wait(served.api.start_run("reports"))


def hits(served, query):
    return list(served.api.search(query))


def answers(client):
    found = [client.get("/api/v1/search", params={"q": q, "limit": 99}).json() for q in QUERIES]
    return not any(answer["waiting"] for answer in found) and found


def test_a_new_record_is_found_within_two_seconds(served):
    def seconds_for(number):
        arrive(served, number)
        (hit,) = eventually(lambda: hits(served, f"n{number}"))
        assert hit.page == 2
        now = time.time()
        with closing(Database(served.settings)) as database, database.reading() as connection:
            return now - connection.scalar(sa.select(records.c.created_at).filter_by(id=hit.id))

    # The best of several, since other tests share the machine.
    assert any(seconds_for(number) < 2 for number in range(90, 99))


def test_replicas_agree_after_kills(served):
    long = [range(50, 70)] * bool(os.environ.get("LONG_PROPERTY_TESTS"))
    for numbers in (range(5, 15), *long):
        with served.second.serve("search") as second:
            arrive(served, *numbers)
            eventually(lambda: second.get("/api/v1/search").json()["total"])
            second.server.kill()
        eventually(lambda: answers(served))
        served.api.withdraw(hits(served, f"n{numbers[1]}")[0].id)
        served.api.edit(hits(served, f"n{numbers[2]}")[0].id, access="description")
        eventually(lambda: answers(served))
    with served.second.serve("search") as second:
        assert eventually(lambda: answers(second)) == eventually(lambda: answers(served))
        record = hits(served, "n8")[0].id
        served.api.edit(record, access="campus")
        assert "Harbour dues 8" not in httpx.get(f"{second.base_url}/published/search?q=n8").text
        eventually(lambda: answers(second) and answers(served))
        on, off = (httpx.get(f"{c.base_url}/published/search?q=n8") for c in (served, second))
    assert "<mark>n8</mark>" in on.text and on.headers["Cache-Control"] == "private, no-store"
    assert "Nothing was found" in off.text


def test_staff_search_from_any_page(served):
    served.office.publish("old", "The keeper’s book", body=scan())
    arrive(served, 41, 42)
    eventually(lambda: hits(served, "lighthouse") and answers(served))
    with chromium() as browser, logged_in(browser, served, "viewer") as page:
        page.goto("/review?status=all&q=zander")
        page.get_by_role("link", name="Look in the files’ text too").click()
        assert "<b>paper</b>" in page.locator(".hits").inner_text()
        check(page, "search")
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.get_by_role("link", name="2002", exact=True).click()
        assert page.get_by_role("link", name="Harbour dues 42", exact=True).count() == 0
        opening = page.get_by_role("link", name="Open page 2 of Harbour dues 41")
        address = opening.get_attribute("href")
        assert address.endswith("#page=2") and page.request.get(address).ok
        page.get_by_label("Words to look for").fill("lighthouse")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="The keeper’s book", exact=True).click()
        copy = page.get_by_role("link", name="Searchable copy of").get_attribute("href")
        assert page.request.get(copy).body().startswith(b"%PDF")
        assert "The file is a scan." in page.inner_text("main")
        for odd in ("q=%22%00%ff&after=x&year=%00", "q=" + "x+" * 3000, "after=999999999"):
            assert page.request.get(f"/search?{odd}").ok
