import csv
import io
import re
import zipfile
from datetime import date

import pytest
from playwright.sync_api import expect

from tests.support.sample_publisher import Paper, Publisher, papers, pdf_of
from tests.support.site import Reply
from tests.support.staff import check, logged_in, press

SCRIPT = "<script>alert(document.cookie)</script><img src=x onerror=alert(1)>"


def statuses(client, source):
    found = client.get("/api/v1/records", params={"source": source}).json()["items"]
    return [record["status"] for record in found]


def record_of(client, source, words):
    [record] = client.get("/api/v1/records", params={"source": source, "q": words}).json()["items"]
    return client.get(f"/api/v1/records/{record['id']}").json()


def test_review_by_keyboard_alone(browser, client, site):
    Publisher(site).add_as_source(client, "keys")
    with logged_in(browser, client, "reviewer") as page:

        def type_keys(keys, notice):
            page.wait_for_load_state()
            for key in keys:
                page.keyboard.press(key)
            expect(page.locator("main")).to_contain_text(notice)

        page.goto("/review?source=keys")
        type_keys("jxjxa", "Approved 2 records")
        assert statuses(client, "keys") == ["approved"] * 2 + ["pending"] * 3
        type_keys("u", "Took back the decision on 2 records")
        type_keys("jjr", "Rejected 1 record")
        type_keys(["j", "Enter"], "Description")
        first = page.url
        type_keys("a", "Approved “")
        assert page.url != first
        type_keys("u", "Took back the decision on 1 record")
        assert page.url == first

        # In a field, letters are letters and Enter only saves.
        type_keys(["e", "End", *" rare", "Tab", "Enter"], "Saved.")
        assert statuses(client, "keys") == ["pending", "rejected", *["pending"] * 3]
        assert record_of(client, "keys", "rare")["edited"] == ["title"]


def test_two_reviewers_cannot_overwrite_each_other(browser, client, site):
    Publisher(site).add_as_source(client, "both")
    path = f"/review/{record_of(client, 'both', 'harbour')['id']}"
    with (
        logged_in(browser, client, "reviewer", "first desk") as one,
        logged_in(browser, client, "reviewer", "second desk") as two,
    ):
        one.goto(path), two.goto(path)
        one.get_by_label("Title").fill("Harbour traffic in the first quarter")
        press(one, "Save changes")
        expect(one.get_by_role("status")).to_have_text("Saved.")

        two.get_by_label("Abstract").fill("Vessels and cargo.")
        press(two, "Approve")
        expect(two.get_by_role("alert")).to_contain_text("edited by first desk")
        expect(two.get_by_label("Title")).to_have_value("Harbour traffic in the first quarter")
        expect(two.get_by_label("Abstract")).to_have_value("Vessels and cargo.")
        check(two, "record-conflict")
        assert record_of(client, "both", "harbour")["status"] == "pending"

        press(two, "Approve")
        expect(two.get_by_role("status")).to_contain_text("Approved")
        two.goto(path)
        expect(two.locator("main")).to_contain_text(
            re.compile("Approved by second desk.*Edited by first desk", re.S)
        )
    record = record_of(client, "both", "harbour")
    assert (record["title"], record["abstract"]) == (
        "Harbour traffic in the first quarter",
        "Vessels and cargo.",
    )


def test_a_file_that_could_not_be_captured_is_uploaded(browser, client, site):
    publisher = Publisher(site)
    missing = publisher.papers[2]
    site[missing.path] = Reply("Forbidden", 403)
    publisher.add_as_source(client, "locked")
    with logged_in(browser, client, "reviewer") as page:
        page.goto("/review?source=locked")
        page.get_by_label("Flag").select_option("No file")
        press(page, "Show")
        expect(page.locator("tbody tr")).to_have_count(1)
        page.get_by_role("link", name=missing.title).click()
        for content, outcome in (
            (b"<html>Log in</html>", "not a PDF"),
            (pdf_of(missing), "The file is added"),
        ):
            check(page, "record-no-file")
            page.get_by_label("PDF file").set_input_files(
                {"name": "a.pdf", "mimeType": "application/pdf", "buffer": content}
            )
            press(page, "Upload")
            expect(page.locator("main")).to_contain_text(outcome)
        expect(page.get_by_role("img", name="Page 1")).to_be_visible()
    record = record_of(client, "locked", "winter")
    assert client.get(f"/api/v1/records/{record['id']}/file").content == pdf_of(missing)


def test_search_and_dates_narrow_the_queue_and_a_viewer_only_looks(browser, client, site):
    Publisher(site).add_as_source(client, "narrow")
    with logged_in(browser, client, "viewer") as page:
        page.goto("/review?source=narrow&date_from=2024-03-01&date_to=2024-03-31")
        expect(page.locator("tbody tr")).to_have_count(2)
        page.get_by_label("Search").fill("no such words")
        press(page, "Show")
        check(page, "queue-no-match")
        page.get_by_label("Search").fill("SPECIMEN")
        press(page, "Show")
        page.get_by_role("link", name="Housing starts").click()
        expect(page.get_by_role("button", name="Approve")).to_have_count(0)
        check(page, "record-viewer")
        for path, status in (
            ("/review?date_from=soon", 422),
            ("/review/999999", 404),
            ("/review/x", 404),
        ):
            assert page.goto(path).status == status
        check(page, "not-found")


def test_a_record_without_a_title_can_be_opened_and_the_order_chosen(browser, client, site):
    Publisher(site).add_as_source(client, "untitled")
    record = record_of(client, "untitled", "housing")
    client.patch(f"/api/v1/records/{record['id']}", json={"title": ""}).raise_for_status()
    with logged_in(browser, client, "reviewer") as page:
        page.goto("/review?source=untitled&date_from=2024-03-01")
        page.get_by_label("Order").select_option("Last to arrive")
        press(page, "Show")
        page.wait_for_url(re.compile("order=newest"))
        check(page, "queue-untitled")
        page.get_by_role("link", name="No title").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("No title")


def test_scraped_markup_stays_text(browser, client, site):
    listed = [
        Paper(1, f"Notice {SCRIPT}", date(2024, 5, 1), f'"><svg onload=alert(2)>{SCRIPT}'),
        *papers(),
    ]
    listed[1].title = '=HYPERLINK("http://127.0.0.1/","Prices in March")'
    run = Publisher(site, listed).add_as_source(client, "markup", name=SCRIPT)
    record = record_of(client, "markup", "notice")
    # The page fails the test on any dialog, and on anything that its policy has to refuse.
    with logged_in(browser, client) as page:
        for path in (
            "/review",
            f"/review/{record['id']}",
            f"/runs/{run['id']}",
            "/sources",
            "/sources/markup",
            "/sources/markup/mend",
        ):
            page.goto(path)
            expect(page.locator("main")).to_contain_text(SCRIPT)
            assert not page.locator("main script, main img[src=x], main svg[onload]").count()
        exported = page.request.get("/review.csv?source=markup").text()
        page.goto("/review?source=markup")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the files").click()
        with zipfile.ZipFile(download.value.path()) as archive:
            assert sum(name.endswith(".xml") for name in archive.namelist()) == 6
    titles = [row["title"] for row in csv.DictReader(io.StringIO(exported))]
    assert len(titles) == 6
    assert f"'{listed[1].title}" in titles


@pytest.mark.parametrize("field", ["Date", "File name"])
def test_a_refused_edit_is_explained_and_kept(browser, client, site, field):
    source = field.replace(" ", "-")
    Publisher(site, papers()[:2]).add_as_source(client, source)
    with logged_in(browser, client, "reviewer") as page:
        page.goto(f"/review/{record_of(client, source, 'harbour')['id']}")
        page.get_by_label(field, exact=True).fill("some/time")
        press(page, "Approve")
        expect(page.get_by_role("alert")).to_contain_text("some/time")
        expect(page.get_by_label(field, exact=True)).to_have_value("some/time")
    assert statuses(client, source) == ["pending"] * 2
