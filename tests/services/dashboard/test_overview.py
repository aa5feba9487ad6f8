"""The first page, the collection, and what a browser gets wherever it strays."""

import re
import threading

import pytest
from playwright.sync_api import expect

from accessio.services.dashboard.plain_words import plain
from tests.support.sample_publisher import Publisher, papers
from tests.support.site import Reply, Site
from tests.support.staff import check, logged_in, press

API = "/api/v1"
PHONE = {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def publisher(client):
    with Site() as site:
        (publisher := Publisher(site, papers())).add_as_source(client)
        yield site, publisher


@pytest.fixture(scope="module")
def page(browser, client, publisher):
    with logged_in(browser, client) as page:
        yield page


def test_the_overview_and_the_collection(page, client, publisher):
    client.post(f"{API}/sources", json={"id": "unfinished", "feed": publisher[1].url})
    for approved in (1, 2):
        client.post(f"{API}/records/{approved}/approve").raise_for_status()
    client.patch(f"{API}/records/1", json={"title": "A revision that waits"})
    client.patch(f"{API}/records/3", json={"title": "W" * 300})
    page.goto("/")
    expect(page.locator("#waiting dd")).to_have_text(["4", "0", "2"])
    expect(page.locator("#arrived li")).to_have_count(5)
    page.wait_for_function("() => document.querySelector('#arrived img').naturalWidth > 0")
    check(page, "overview")
    assert "1 page</extent>" in client.get(f"{API}/records/2/mods").text
    page.get_by_role("link", name="Collection", exact=True).click()
    expect(page.locator(".tally")).to_have_text("2 records")
    expect(page.locator("tbody")).not_to_contain_text("A revision that waits")
    check(page, "collection")
    assert client.get(f"{API}/records/matches?status=pending&q=revision").json()["count"] == 1

    page.goto("/review")
    for size in (PHONE, {"width": 1280, "height": 800}):
        page.set_viewport_size(size)
        assert page.locator(".table").evaluate("e => e.scrollWidth <= e.clientWidth")
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


def test_run_now_during_a_run_follows_that_run_to_its_end(page, client, publisher):
    site, released = publisher[0], threading.Event()
    site["/bulletins"] = lambda request: released.wait(60) and Reply("Gone", 404)
    client.post(f"{API}/sources/bulletins/runs").raise_for_status()
    page.goto("/sources/bulletins")
    press(page, "Run now")
    expect(page.get_by_role("status")).to_contain_text("under way already")
    released.set()
    expect(page.locator("#run .badge").first).to_have_text("Failed")
    page.goto("/")
    expect(page.locator("#broken a")).to_contain_text(["Statistical Bulletins"])


def test_a_reload_leaves_a_new_password_link_alive(page, client):
    client.post(f"{API}/users", json={"username": "new"}).raise_for_status()
    page.goto("/accounts")
    press(page, "New password link new")
    link = page.get_by_label("One-time link").input_value().partition("=")[2]
    page.reload()
    assert client.post(f"{API}/account-links/check", json={"link": link}).is_success


def test_a_browser_never_gets_json(page, client):
    for form, above in (("/sources/bulletins/run", "/sources/bulletins"), ("/logout", "/")):
        page.goto(form)
        assert page.url == str(client.base_url.join(above))
    for path, words in (
        (f"{API}/records/99/file", "There is no record 99"),
        (f"{API}/records/1/approve", "no page at this address"),
        ("/review?status=done", "Status: it should be"),
        ("/review?after=x", "no such page"),
    ):
        page.goto(path)
        expect(page.get_by_role("alert")).to_contain_text(words)
    assert client.get(f"{API}/records/1/approve").json()["error"]["code"] == "method_not_allowed"
    page.context.clear_cookies()
    page.goto(f"{API}/records/1/mods")
    expect(page).to_have_url(re.compile("/login.next=.*mods"))


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("body.name: String should have at most 9 characters",
         "Name: it takes at most 9 characters."),
        ("body.records.0.id: Field required", "Id: fill it in."),
        ("recheck: Input should be a valid string", "recheck: it should be text"),
        ("The body of the page: empty", "The body of the page: empty"),
    ],
)  # fmt: skip
def test_a_validators_words_become_plain(said, shown):
    assert plain(said) == shown
