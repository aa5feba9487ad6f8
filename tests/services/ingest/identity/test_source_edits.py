"""An edit of a source reaches the records that are already held."""

import time

import pytest

from tests.support.documents import make_pdf, page
from tests.support.office import codes

pytestmark = [
    pytest.mark.anyio,
    pytest.mark.parametrize("either_database", ["sqlite"], indirect=True),
]


@pytest.mark.parametrize(
    ("before", "after", "hours"),
    [("never", "hourly", 1), ("yearly", "hourly", 1), ("hourly", "never", None)],
)
async def test_a_new_rhythm_of_rechecks(library, office, before, after, hours):
    await library.watch(office.source(recheck=before))
    office.publish("listed"), office.publish("unlisted")
    await library.run()
    office.items.pop()
    await library.watch(office.source(recheck=after))
    await library.run()
    for record_id in (1, 2):
        due = (await library.record(record_id))["next_check_at"]
        assert due is None if hours is None else due - time.time() <= 1.5 * 3600 * hours


async def test_the_sites_own_changes_are_still_held_after_an_edit(library, office):
    items = [office.publish(f"n{number}") for number in range(10)]
    await library.run()
    await library.watch(office.source(cron="daily"))
    await library.run()
    for item in items:
        item.title = "Read more"
    assert await library.run() == {"on_hold": 10}


@pytest.mark.parametrize("edit", ["follow", "document"])
async def test_other_documents_that_follow_from_an_edit_are_not_held(
    library, office, monkeypatch, edit
):
    monkeypatch.setattr("accessio.services.ingest.identity.rules.FEWEST_IN_BULK", 1)
    office.publish("a.html", body=page("<a href='/a.html.pdf'>PDF</a>"))
    office.site["/a.html.pdf"] = make_pdf()
    await library.watch(office.source(key="{title}"))
    await library.run()
    edits = {"follow": "main a", "document": "{title-href}.pdf"}
    await library.watch(office.source(key="{title}", **{edit: edits[edit]}))
    await library.run()
    await library.run(recheck=True)
    assert (await library.record())["version"] == 2


async def test_another_way_to_read_the_pdf(library, office):
    office.publish("a")
    for filters, title in (("after('a ')", "percent"), ("before('was')", "Growth")):
        await library.watch(office.source(metadata={"titleInfo": f"{{pdf.first_page|{filters}}}"}))
        await library.run()
        assert (await library.record())["title"] == title
    office.site.requests.clear()
    assert await library.run() == {"unchanged": 1} and office.site.paths() == ["/"]


async def test_a_date_read_another_way_announces_no_next_issue(library, office):
    office.publish("a", date="1/2/2024")
    await library.run()
    await library.watch(office.source(date_order="dmy"))
    assert await library.run() == {"revised": 1}
    office.site["/a.pdf"] = make_pdf("corrected")
    assert await library.run(recheck=True) == {"revised": 1}
    assert (await library.record())["date"] == "2024-02-01"


async def test_a_record_that_lacks_its_document_still_follows_its_row(library, office):
    office.publish("a", body=b"no PDF")
    await library.run()
    await library.watch(office.source(metadata={"titleInfo": "{title | upper}"}))
    assert await library.run() == {"failed": 1, "revised": 1}
    record = await library.record()
    assert (record["title"], codes(record)) == ("REPORT A", ["no_document"])
    assert await library.run() == {"failed": 1}
