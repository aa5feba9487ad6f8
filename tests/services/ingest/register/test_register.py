"""What publishers removed or changed, as staff and the public are told it."""

import csv
import time

import pytest
from lxml import etree

from accessio.preservation.rebuilding import rebuild
from accessio.services.ingest.preservation import takedowns
from accessio.services.ingest.register.presence import Presence, after_miss
from accessio.services.ingest.review import decisions
from accessio.services.renderer.absences import absence_in_page
from accessio.shared.db.tables.finding_aids import DERIVED, presences
from accessio.shared.records.captures import Absence, document_key
from tests.accessio.preservation.holdings import elsewhere, quietly, rows_of
from tests.support.documents import make_pdf
from tests.support.public_face import catch_up, move_clock, visitor_of
from tests.support.site import Reply

pytestmark = pytest.mark.anyio
HOUR = 3600


@pytest.fixture(autouse=True)
def _switched_on(monkeypatch):
    monkeypatch.setenv("ACCESSIO_PUBLIC_REGISTER", "true")


def table(text):
    return Reply(f"Port,Calls\n{text}\n", headers={"Content-Type": "text/csv"})


async def listed(library, part, **query):
    await catch_up(library)
    async with visitor_of(library, staff=True) as staff:
        return (await staff.get(f"/api/v1/register/{part}", params=query)).json()["items"]


async def in_public(library, part):
    await catch_up(library)
    async with visitor_of(library) as public:
        page = (await public.get(f"/published/register/{part}")).raise_for_status()
        feed = await public.get(f"/published/register/{part}.atom?source=reports")
    return page.text + "".join(etree.fromstring(feed.content).itertext() if feed.is_success else "")


@pytest.mark.parametrize(
    ("absence", "hours", "is_gone"),
    [
        (Absence.CERTAIN, [1, 2, 23], False),
        (Absence.CERTAIN, [23.9, 24.1], False),
        (Absence.CERTAIN, [10, 34], True),
        (Absence.LIKELY, [10, 34, 58], False),
        (Absence.LIKELY, [10, 200], False),
        (Absence.LIKELY, [10, 34, 200], True),
    ],
)
def test_gone_takes_separate_days(absence, hours, is_gone):
    state = Presence(record_id=1, digest="", source_id="", number=1, seen_at=1)
    for hour in hours:
        state = after_miss(state, absence, "", hour * HOUR)
    assert bool(state.gone_at) is is_gone


@pytest.mark.parametrize(
    ("body", "absence"),
    [
        ("<h1>Page not found</h1>", Absence.CERTAIN),
        ("<h1>Our publications</h1><p>All our new reports are here.", Absence.LIKELY),
        ("<h1>Members</h1><input type=password>", None),
        ("<title>Just a moment</title>", None),
        ("<script>check()</script>", None),
    ],
)
def test_a_barrier_in_place_of_a_file_is_no_absence(tmp_path, body, absence):
    (page := tmp_path / "page").write_text(body)
    assert absence_in_page(page, "text/html") is absence


async def test_only_a_file_that_no_longer_answers_is_gone(library, office, monkeypatch, tmp_path):
    for name in ("removed", "delisted", "barred", "moved", "back"):
        office.publish(name)
    await library.watch(office.source(review=False))
    await library.run()
    site, before = office.site, dict(office.site.pages)
    office.items[:2] = []
    site["/removed.pdf"] = site["/moved.pdf"] = Reply(status=404)
    site["/back.pdf"] = "<!doctype html><title>Page not found</title><p>Try our search."
    site["/barred.pdf"] = Reply(status=403)
    await library.run(recheck=True)
    assert await listed(library, "gone") == []

    move_clock(monkeypatch, 1)
    await library.run(recheck=True)
    assert {e["title"][7:] for e in await listed(library, "gone")} == {"removed", "moved", "back"}

    site["/back.pdf"], site["/new.pdf"] = before["/back.pdf"], before["/moved.pdf"]
    office.items[1].path = "/new.pdf"
    await library.run(recheck=True)
    (entry,) = await listed(library, "gone")
    assert (entry["title"], entry["url"]) == ("Report removed", site.url("/removed.pdf"))
    assert entry["last_seen_at"] <= entry["first_missed_at"] < entry["noticed_at"]
    assert "404" in entry["answer"]
    assert await listed(library, "changed") == []
    shown = await in_public(library, "gone")
    assert shown.count("Report removed") == 2 and "Report back" not in shown

    async with visitor_of(library, staff=True) as staff:
        assert (await staff.get(entry["our_copy"])).content == before["/removed.pdf"]
        for address in ("/moved.pdf", "/new.pdf"):
            assert (
                "Report moved" in (await staff.get(f"/published/find?url={site.url(address)}")).text
            )
        report = (await staff.get("/api/v1/reports/collection")).json()
        assert (report["total"]["records"], report["total"]["only_here"]) == (5, 1)
    async with elsewhere(library, tmp_path / "new", same_store=True) as rebuilt:
        await rebuild(rebuilt.context, quietly)
        assert await listed(rebuilt, "gone") == [entry]


async def test_the_publishers_changes_appear_and_ours_never(library, office):
    item, site = office.publish("a", body=make_pdf("4.2")), office.site
    site["/t.csv"], site["/more.csv"] = table("North,1204"), table("South,7")
    files = [{"url": site.url("/t.csv"), "label": "Table"}]
    await library.watch(office.source(files=files))
    await library.run()
    await library.staff(decisions.approve)
    await library.staff(decisions.edit, changes={"abstract": "By staff"})
    await library.staff(decisions.approve)
    files.append({"url": site.url("/more.csv"), "label": "Ours"})
    metadata = {"titleInfo": [{"title": "{title}"}], "subject": [{"topic": "Ours"}]}
    await library.watch(office.source(files=files, metadata=metadata))
    assert (await library.run(recheck=True))["revised"] == 1
    await library.staff(decisions.approve)
    assert await listed(library, "changed") == []

    site["/a.pdf"], site["/t.csv"] = make_pdf("4.7"), table("East,5\nNorth,1240")
    item.title = "Report a, corrected"
    await library.run(recheck=True)
    (entry,) = await listed(library, "changed")
    assert (entry["before_version"], entry["version"], entry["status"]) == (3, 4, "pending")
    assert entry["fields"] == [{"field": "Title", "before": "Report a", "after": item.title}]
    words, cells = ([(p["removed"], p["added"]) for p in f["passages"]] for f in entry["files"])
    assert (words, cells) == ([("4.2", "4.7")], [("", "East"), ("", "5"), ("1204", "1240")])
    assert entry["files"][1]["passages"][-1]["leading"] == "B3 (North, Calls):"
    assert "Report a" not in await in_public(library, "changed"), "it waits for review"

    site["/a.pdf"] = make_pdf("4.9")
    await library.run(recheck=True)
    await library.staff(decisions.approve)
    assert [entry["version"] for entry in await listed(library, "changed")] == [5, 4]
    shown = await in_public(library, "changed")
    assert "4.2</del>" in shown and "4.9</ins>" in shown and "4.7<" not in shown
    async with visitor_of(library, staff=True) as staff:
        first = (await staff.get("/api/v1/register/changed?limit=1")).json()
        assert (await listed(library, "changed", after=first["next"]))[0]["version"] == 4
        assert (await staff.get("/api/v1/register/changed?after=x")).status_code == 422
        assert (await staff.get("/api/v1/register/changed.atom")).text.count("<entry>") == 2
        assert (await staff.get("/api/v1/reports/collection")).json()["total"]["revisions"] == 2

    await library.staff(decisions.edit, changes={"embargo": "2999-01-01"})
    shown = await in_public(library, "changed")
    assert item.title in shown and not any(text in shown for text in ("4.9<", "1240", "5.pdf"))
    await library.staff(decisions.edit, changes={"access": "staff"})
    assert "Report a" not in await in_public(library, "changed")
    await library.write(takedowns.take_down, [1], "A. Example", "A court's order")
    assert [await rows_of(library, table) for table in (presences, *DERIVED)] == [[]] * 6
    assert await listed(library, "changed") == []


@pytest.mark.parametrize("either_database", ["sqlite"], indirect=True)
async def test_the_next_issue_at_one_address_is_no_change(library, office):
    item = office.publish("current")
    await library.watch(office.source(review=False))
    await library.run()
    office.site["/current.pdf"] = make_pdf("June")
    await library.run(recheck=True)
    first = (await library.record())["versions"][0]["sha256"]
    (library.context.store.root / document_key(first)).write_bytes(b"Damaged")
    (entry,) = await listed(library, "changed")
    assert entry["files"][0]["remark"] == "The two could not be compared."
    item.date = "June 5, 2023"
    assert (await library.run(recheck=True))["new"] == 1
    assert await listed(library, "changed") == []
    assert "Report current" not in await in_public(library, "changed")


async def test_the_report_counts_by_the_day_of_accession(library, office, monkeypatch):
    await library.watch(office.source(name="=Harbours"))
    for days, names in ((-40, "ab"), (0, "cd")):
        move_clock(monkeypatch, days)
        for name in names:
            office.publish(name, body=make_pdf(name, pages=3))
        await library.run()
    await library.staff(decisions.approve, 1)
    await library.staff(decisions.reject, 4)
    sizes = [record["size"] for record in await library.records()]
    today = time.strftime("%Y-%m-%d", time.gmtime())
    async with visitor_of(library, staff=True) as staff:
        whole = (await staff.get("/api/v1/reports/collection")).json()
        expected = {"records": 3, "waiting": 2, "pages": 9, "bytes": sum(sizes[:3])}
        assert whole["total"].items() >= expected.items()
        assert [step["records"] for step in whole["timeline"]] == [2, *[0] * 39, 1]
        sheet = await staff.get(f"/api/v1/reports/collection.csv?since={today}&until={today}")
        _, own, total = csv.reader(sheet.text.splitlines())
        assert (own[0], own[4:8], total[4]) == ("'=Harbours", ["1", "1", "3", str(sizes[2])], "1")
        ages = await staff.get("/api/v1/reports/collection?since=0001-01-01&until=9999-12-31")
        assert ages.json()["total"] == whole["total"]
        for period, cause in (
            ("since=July", "not a day"),
            (f"since={today}&until=2001-01-01", "after"),
        ):
            assert cause in (await staff.get(f"/api/v1/reports/collection?{period}")).text
