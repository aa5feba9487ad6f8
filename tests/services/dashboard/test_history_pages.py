import json

from playwright.sync_api import expect

from tests.services.transformer.refine.histories import step, transform
from tests.support.sample_publisher import Publisher
from tests.support.staff import check, logged_in, press


def test_a_librarian_pastes_a_history_and_sees_before_and_after(browser, installation, site):
    with installation.serve() as client, logged_in(browser, client) as page:
        Publisher(site).add_as_source(client)
        page.goto("/sources/bulletins")
        page.get_by_role("link", name="Paste a history").click()
        history = page.get_by_label("OpenRefine history")

        history.fill(json.dumps([transform("title", "jython:return value")]))
        press(page, "Save")
        expect(page.get_by_text("Step 1 (core/text-transform): it is written in")).to_be_visible()
        assert "jython" in history.input_value()

        steps = [transform("title", "'<b>' + value.toUppercase()")]
        history.fill(json.dumps(steps, indent=2))
        press(page, "Show before and after")
        before, after = (page.get_by_role("region", name=name) for name in ("Before", "After"))
        expect(before).to_contain_text("Wages in small firms")
        expect(after.locator("mark").last).to_have_text("<b>WAGES IN SMALL FIRMS")
        check(page, "history")

        upload = {"name": "rows.csv", "mimeType": "text/csv", "buffer": b"name,n\nAtlas,1\n"}
        page.get_by_label("Rows to try it on").set_input_files(upload)
        press(page, "Show before and after")
        expect(page.get_by_text("is left out: there is no column 'title'")).to_be_visible()

        # The records name the old column, so the form opens with the new ones to choose from.
        steps.append(step("column-rename", oldColumnName="title", newColumnName="heading"))
        history.fill(json.dumps(steps))
        press(page, "Save")
        expect(page.get_by_text("Not saved yet")).to_be_visible()
        page.locator("select[name=slot-title]").select_option("{heading}")
        check(page, "history-columns")
        press(page, "Save")
        expect(page.get_by_text("An OpenRefine history of 2 steps")).to_be_visible()
        check(page, "history-saved")
        assert client.get("/api/v1/sources/bulletins").json()["definition"]["refine"] == steps
