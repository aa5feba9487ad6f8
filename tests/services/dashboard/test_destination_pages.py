"""A librarian sets up destinations in Chromium, and a schedule fills a folder."""

import json
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.installation import Installation, eventually
from tests.support.staff import check, logged_in, press


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("destinations")
    installation = Installation(
        folder, destinations_folder=folder / "share", public_url="https://library.example"
    )
    with installation.serve() as client:
        client.share = folder / "share"
        yield client


def test_batches_are_downloaded_or_go_to_a_folder(browser, client, office):
    def call(path):
        return client.get(f"/api/v1/{path}").raise_for_status().json()

    def add(name, **choices):
        page.goto("/exchange/destinations")
        page.get_by_role("link", name="Add a destination").click()
        page.get_by_label("Name", exact=True).fill(name)
        for label, choice in choices.items():
            page.get_by_label(label).select_option(label=choice)

    office.publish("a", "<b>Tides</b> & currents of the northern harbours", "May 1, 2023")
    office.publish("b", date="May 2, 2023")
    client.post("/api/v1/sources", content=json.dumps(office.source(review=False)))
    client.post("/api/v1/sources/reports/runs").raise_for_status()
    eventually(lambda: len(call("records?status=approved")["items"]) == 2)
    with logged_in(browser, client) as page:
        add("Main catalogue")
        page.get_by_label("MARC organization code").fill("not a code")
        press(page, "Add the destination")
        expect(page.get_by_role("alert")).to_contain_text("such as DLC")
        check(page, "destination-form")
        page.get_by_label("MARC organization code").fill("XxU")
        press(page, "Add the destination")
        expect(page.get_by_role("link", name="<b>Tides</b> & currents")).to_be_visible()
        press(page, "Make a batch")
        check(page, "destination-batch")
        assert call("destinations/main-catalogue/changes")["new"] == 2
        page.go_back()
        page.reload()
        check(page, "destination")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download batch 1").click()
        with zipfile.ZipFile(download.value.path()) as batch:
            assert batch.namelist() == ["contents.csv", "new/records.mrc"]
            assert batch.read("new/records.mrc").count(b"(XxU)accessio-") == 2
        page.reload()
        expect(page.get_by_text("This destination is up to date")).to_be_visible()
        assert client.post("/api/v1/destinations/main-catalogue/batches").status_code == 409

        add("Repository", Format="DSpace", Write="Every night at 4:00")
        press(page, "Add the destination")
        press(page, "Send to the folder now")
        [alert] = eventually(lambda: call("alerts?state=open")["items"])
        assert alert["title"] == "Records did not reach Repository"
        client.share.mkdir()
        page.goto(alert["path"])
        press(page, "Send to the folder now")
        eventually(lambda: not call("alerts?state=open")["items"])
        assert len(list(client.share.glob("repository/00001-*/new/*/*.pdf"))) == 2

        page.goto("/exchange/destinations/repository/edit")
        page.get_by_label("Name", exact=True).fill("Institutional repository")
        press(page, "Save")
        assert call("destinations/repository")["cron"] == "0 4 * * *"
        page.goto("/exchange/destinations")
        check(page, "destinations")
