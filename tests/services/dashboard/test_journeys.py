"""A librarian's work from end to end, in Chromium."""

import re
from datetime import date

from playwright.sync_api import expect

from tests.support.sample_publisher import Paper, Publisher, run, table
from tests.support.staff import PASSWORD, check, logged_in, press, visitor


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def test_from_an_empty_installation_to_an_approved_record(browser, installation, site):
    publisher = Publisher(site)
    with installation.serve() as client, visitor(browser, client) as page:
        page.goto(
            re.search(r"http\S+/welcome\S+", (installation.folder / "serve.log").read_text())[0]
        )
        check(page, "first-account")
        page.get_by_label("User name").fill("a.example")
        page.get_by_label("New password").fill(PASSWORD)
        page.get_by_label("The same again").fill(PASSWORD)
        press(page, "Make the account")
        for path in ("/sources", "/runs", "/runs/parked", "/review"):
            page.goto(path)
            check(page, f"empty{path.replace('/', '-')}")

        follow(page, "Add your first source")
        page.get_by_label("Address of the page").fill(site.url("/nowhere"))
        press(page, "Find the publications")
        expect(page.get_by_role("alert")).to_contain_text("404")
        check(page, "add-error")
        page.get_by_label("Address of the page").fill(publisher.url)
        press(page, "Find the publications")
        expect(page.get_by_text("5 publications found")).to_be_visible()
        copy = page.frame_locator("#copy")
        expect(copy.locator("[data-part~=title]")).to_have_count(5)
        page.get_by_role("radio", name="Number").check()
        copy.get_by_text("No. 44").click()
        expect(copy.locator("[data-part~=number]")).to_have_count(5)
        check(page, "pointing")
        press(page, "Continue")

        page.get_by_label("File name").fill("bulletin_{yyyy}{mm}{dd}.pdf")
        page.get_by_label("Publisher").fill("Sample Statistics Office")
        page.get_by_label("How often").select_option("Once a week")
        page.get_by_label("On", exact=True).select_option("Tuesday")
        expect(page.locator("#times")).to_contain_text(re.compile("Tue.*Tue.*Tue"))
        press(page, "Update the preview")
        expect(page.get_by_text("/statistical-bulletins/bulletin_20240409.pdf")).to_be_visible()
        check(page, "editor")
        press(page, "Save and run now")
        expect(page.get_by_role("link", name="New (5)")).to_be_visible()
        expect(page.get_by_text("Finished")).to_be_visible()
        check(page, "run")

        follow(page, "Review the records")
        check(page, "queue")
        follow(page, "Consumer prices in March")
        page.wait_for_function("() => document.getElementById('page-1')?.naturalWidth > 1000")
        check(page, "record")
        press(page, "Approve")
        expect(page.get_by_role("status")).to_contain_text("Approved “Consumer prices in March”")
        for path in ("/sources", "/sources/statistical-bulletins", "/runs"):
            page.goto(path)
            check(page, f"full{path.replace('/', '-')}")

        [approved] = client.get("/api/v1/records?status=approved").json()["items"]
        record = client.get(f"/api/v1/records/{approved['id']}").json()
        assert (record["date"], record["names"]) == ("2024-04-09", ["Example, A.", "Sample, B."])
        assert record["filename"] == "bulletin_20240409.pdf"
        assert "<partNumber>No. 46</partNumber>" in record["mods"]
        assert "<publisher>Sample Statistics Office</publisher>" in record["mods"]
        assert record["history"][-1]["actor"] == "a.example"
        assert client.get("/api/v1/sources/statistical-bulletins").json()["cron"] == "0 6 * * 2"


def test_a_revision_is_reviewed(browser, client, site):
    publisher = Publisher(site)
    publisher.add_as_source(client, "revised")
    with logged_in(browser, client, "reviewer") as page:
        page.goto("/review?source=revised")
        page.get_by_label("Tick all").check()
        press(page, "Approve ticked")
        expect(page.get_by_role("status")).to_contain_text("Approved 5 records")

        paper = publisher.papers[0]
        paper.title, paper.finding = (
            f"{paper.title} (corrected)",
            paper.finding.replace("2.4", "2.7"),
        )
        assert run(client, "revised", recheck=True)["revised"] == 1
        page.reload()
        follow(page, paper.title)
        expect(page.locator("#changes dd del")).to_contain_text("Consumer prices in March")
        expect(page.locator("#changes li del").last).to_have_text("Before: 2.4")
        expect(page.locator("#changes li ins").last).to_have_text("Now: 2.7")
        expect(page.get_by_text("Version 1 stays published")).to_be_visible()
        check(page, "revision")
        record_id = re.search(r"/review/(\d+)", page.url)[1]
        page.keyboard.press("a")
        expect(page.get_by_role("status")).to_contain_text("Approved")
    assert client.get(f"/api/v1/records/{record_id}").json()["published_version"] == 2


def test_a_redesigned_source_is_noticed_and_mended(browser, client, site):
    publisher = Publisher(site)
    publisher.add_as_source(client, "redesigned")
    publisher.design = table
    publisher.papers.insert(0, Paper(47, "Rainfall and reservoirs", date(2024, 4, 16), "B. Sample"))
    publisher.serve(publisher.papers[0])
    with logged_in(browser, client) as page:
        page.goto("/sources/redesigned")
        press(page, "Run now")
        expect(page.get_by_role("link", name="Mend the source")).to_be_visible()
        check(page, "run-failed")
        page.goto("/sources/redesigned")
        check(page, "source-broken")
        page.get_by_role("link", name="Mend the source").first.click()
        expect(page.get_by_text("Rainfall and reservoirs", exact=True)).to_be_visible()
        check(page, "mend")
        press(page, "Accept and run now")
        expect(page.get_by_role("link", name="New (1)")).to_be_visible()
        expect(page.get_by_role("link", name="Unchanged (5)")).to_be_visible()

        page.goto("/sources/redesigned")
        press(page, "Go back to this version 1")
        expect(page.get_by_role("status")).to_contain_text("as it was in version 1")
    assert "div.entry" in client.get("/api/v1/sources/redesigned/file").text
