from contextlib import closing
from datetime import date

from playwright.sync_api import expect

from accessio.shared.db.database import Database
from accessio.shared.queue import outbox
from accessio.shared.queue.messages import RunDrained
from accessio.shared.queue.table import messages
from tests.support.installation import Installation
from tests.support.sample_publisher import Paper, Publisher, page_of, run
from tests.support.site import Reply
from tests.support.staff import check, logged_in, press, upload


def test_a_log_is_filtered_and_a_failure_tried_again(browser, client, site):
    publisher = Publisher(site)
    site[publisher.papers[1].path] = Reply("Forbidden", 403)
    first = publisher.add_as_source(client, "retried")
    with logged_in(browser, client, "reviewer") as page:
        page.goto("/runs?source=retried")
        name = client.get("/api/v1/sources/retried").json()["name"]
        expect(page.locator("tbody tr")).to_contain_text([name])
        page.goto(f"/runs/{first['id']}")
        page.get_by_role("link", name="Failed (1)").click()
        expect(page.locator("tbody tr")).to_contain_text(["403"])
        publisher.serve(publisher.papers[1])
        press(page, "Try again")
        expect(page.get_by_text("Finished")).to_be_visible()
    assert not client.get("/api/v1/records?source=retried&flag=no_document").json()["items"]


def test_changes_on_hold_are_accepted(browser, client, site):
    listed = [Paper(n, f"Weekly figures {n}", date(2024, 1, n), "") for n in range(1, 11)]
    Publisher(site, listed).add_as_source(client, "held")
    for paper in listed:
        paper.title += " (restated)"
    assert run(client, "held")["on_hold"] == 10
    with logged_in(browser, client, "reviewer") as page:
        page.goto("/sources/held")
        check(page, "source-on-hold")
        press(page, "Accept the changes")
        expect(page.get_by_role("status")).to_contain_text("Accepted 10 changes")


def test_holdings_and_rows_are_uploaded(browser, client, site):
    publisher = Publisher(site)
    source = {"id": "sent", "document": "{link}", "metadata": {"titleInfo": "{title}"}}
    client.post("/api/v1/sources", json=source).raise_for_status()
    lines = [f'"{paper.title}",{site.url(paper.path)}' for paper in publisher.papers]
    with logged_in(browser, client) as page:
        page.goto("/sources/sent")
        page.get_by_role("link", name="What the library already holds").click()
        upload(page, "List of holdings", "held.txt", "bulletin-42.pdf\nbulletin-43.pdf\nA leaflet")
        press(page, "Read the list")
        expect(page.get_by_role("region", name="What was left")).to_contain_text("A leaflet")
        assert client.get("/api/v1/holdings").json()["items"] == []
        press(page, "Keep these holdings")
        expect(page.get_by_text("2 holdings in all")).to_be_visible()
        check(page, "holdings")
        press(page, "Remove bulletin-43.pdf")
        counts = client.get("/api/v1/holdings/counts").json()["items"]
        assert counts == [{"source": "sent", "count": 1, "matched": 0}]
        page.goto("/sources/sent")
        page.get_by_text("Take in rows").click()
        upload(page, "Rows", "rows.csv", "\n".join(["title,link", *lines]))
        press(page, "Upload Rows")
        expect(page.get_by_text("Read: 5 rows")).to_be_visible()
        press(page, "Take in these rows")
        expect(page.get_by_role("link", name="New (4)")).to_be_visible()
        expect(page.get_by_role("link", name="Already held (1)")).to_be_visible()


def test_a_page_without_the_known_values_is_not_mended(browser, client, site):
    Publisher(site).add_as_source(client, "moved")
    site["/bulletins"] = page_of("<p>Our bulletins have moved.</p>")
    with logged_in(browser, client) as page:
        page.goto("/sources/moved/mend")
        expect(page.get_by_text("None of the known values")).to_be_visible()
        expect(page.get_by_role("button", name="Accept")).to_have_count(0)
        check(page, "mend-nothing")


def test_parked_work_is_retried_from_a_dashboard_that_runs_alone(browser, installation, settings):
    with closing(Database(settings)) as database, database.writing() as tx:
        outbox.send(tx, [RunDrained(run_id="earlier")])
        tx.execute(messages.update().values(due_at=None, error="The disk was full."))
    with installation.serve() as services:
        alone = Installation(installation.folder, api_url=str(services.base_url))
        with alone.serve("dashboard") as dashboard, logged_in(browser, dashboard) as page:
            page.goto("/runs/parked")
            expect(page.get_by_text("The disk was full.")).to_be_visible()
            check(page, "parked")
            press(page, "Try all again")
            expect(page.get_by_text("Nothing is parked")).to_be_visible()

            services.server.terminate()
            services.server.wait()
            assert page.goto("/review").status == 503
            check(page, "services-down")
