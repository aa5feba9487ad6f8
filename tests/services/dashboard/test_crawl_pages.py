import io

import pikepdf
from playwright.sync_api import expect

from tests.support.installation import eventually
from tests.support.staff import check, logged_in


def blank_pdf():
    document, file = pikepdf.new(), io.BytesIO()
    document.add_blank_page()
    document.save(file)
    return file.getvalue()


def test_from_a_seed_list_to_captures_and_records(browser, installation, site, tmp_path):
    site["/"] = (
        "<link rel=stylesheet href=a.css><h1>Office of Examples</h1><script>alert(1)</script>"
        "<a href=news>News</a> <a href=Annual_report.pdf>Report</a> <a href=lost>Lost</a>"
    )
    site["/a.css"], site["/news"] = "h1 { color: rgb(1, 2, 3) }", "<h1>Old news</h1>"
    site["/Annual_report.pdf"] = blank_pdf()
    seeds = tmp_path / "seeds.txt"
    seeds.write_text(f"{site.url()}\n+https://(org,example,\n{site.url('/closed/')}\n")
    with installation.serve() as client, logged_in(browser, client) as page:

        def tab(name):
            page.get_by_role("navigation", name="Parts of").get_by_role("link", name=name).click()

        page.goto("/crawls")
        page.get_by_role("link", name="Add a seed list").click()
        page.get_by_label("Name", exact=True).fill("Office of Examples")
        page.get_by_label("Seed list file").set_input_files(seeds)
        page.get_by_label("Size in all").fill("2GB")
        page.get_by_label("Schedule").select_option(label="Every Saturday at 02:00")
        page.get_by_role("button", name="Save and crawl now").click()
        expect(page.get_by_role("region", name="Bad lines")).to_contain_text("Write +http://(org,")
        check(page, "crawl-form")
        typed = page.get_by_label("Or type the list")
        typed.fill(typed.input_value().replace("+https", "+http"))
        page.get_by_role("button", name="Save and crawl now").click()
        expect(page.locator("#progress")).to_contain_text("Finished")
        expect(page.get_by_role("region", name="Seeds")).to_contain_text("HTTP 404")
        check(page, "crawl-progress")

        site["/news"] = "<h1>Fresh news</h1>"
        page.get_by_role("link", name="Office of Examples").click()
        page.get_by_label("Address").fill("http://example.net/")
        page.get_by_role("button", name="Explain").click()
        expect(page.get_by_role("status")).to_contain_text("Out of scope")
        check(page, "crawl-list")
        page.get_by_role("link", name="Change", exact=True).click()
        expect(page.get_by_label("Size in all")).to_have_value("2GB")
        page.get_by_role("button", name="Save").click()
        page.get_by_role("button", name="Crawl now").click()
        expect(page.locator("#progress")).to_contain_text("Finished")
        tab("Changes")
        expect(page.get_by_role("region", name="Changes").get_by_role("row")).to_have_count(2)
        check(page, "crawl-changes")
        tab("Seeds")
        check(page, "crawl-seeds")

        tab("Files")
        page.get_by_role("button", name="Send documents").click()
        expect(page.get_by_role("region", name="Deliveries")).to_contain_text("1 sent")
        check(page, "crawl-files")
        (record,) = eventually(lambda: client.get("/api/v1/records").json()["items"])
        assert (record["title"], record["filename"]) == ("Annual report", "Annual_report.pdf")

        tab("Captures")
        check(page, "crawl-captures")
        asked = len(site.requests)
        page.get_by_role("link", name=site.url(), exact=True).click()
        expect(page.get_by_role("heading")).to_have_css("color", "rgb(1, 2, 3)")
        page.get_by_role("link", name="News").click()
        expect(page.get_by_role("heading")).to_have_text("Fresh news")
        assert len(site.requests) == asked
        page.goto("/crawls")
        check(page, "crawls")

        client.delete("/api/v1/crawl-plans/office-of-examples")
        page.reload()
        page.get_by_role("link", name="All crawls").click()
        check(page, "crawls-all")
        page.get_by_role("table").get_by_role("link").last.click()
        page.get_by_role("link", name="office-of-examples").click()
        expect(page.locator("main")).to_contain_text("This seed list has been removed")
        page.goto("/crawls/1/files")
        page.get_by_role("button", name="Send documents").click()
        expect(page.get_by_role("region", name="Deliveries")).to_contain_text("1 already held")
