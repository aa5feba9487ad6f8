"""One record for each publication, and one version for each change."""

import pytest

from accessio.running import run_source
from accessio.services.harvester.runs.lifecycle import start_run
from accessio.services.ingest.holdings.matching import add_holdings
from accessio.services.ingest.identity.listed import compare_drafts
from accessio.services.ingest.identity.quarantine import end_quarantine
from accessio.services.ingest.review import decisions as review
from accessio.shared.db.tables.records import quarantines, records
from accessio.shared.queue.messages.pipeline import DraftsMade, new_run_id
from tests.support.documents import make_pdf, saved_again
from tests.support.office import Item, codes
from tests.support.site import Reply

pytestmark = pytest.mark.anyio


async def holds(library):
    return await library.read(lambda db: [hold.kind for hold in db.execute(quarantines.select())])


def with_pager(source):
    selectors, parents = source["sitemap"]["selectors"], ["_root", "next"]
    selectors[0]["parentSelectors"] = parents
    selectors.append(
        {"id": "next", "type": "SelectorPagination", "selector": ".next"}
        | {"paginationType": "linkFromHref", "parentSelectors": parents}
    )
    return source


async def test_a_run_with_nothing_new_asks_only_for_the_listing(library, office):
    for name in "abc":
        office.publish(name)
    assert await library.run() == {"new": 3}
    names = [record["filename"] for record in await library.records()]
    assert names == ["report_20230505.pdf", "report_20230505_2.pdf", "report_20230505_3.pdf"]
    office.site.requests.clear()
    assert await library.run() == {"unchanged": 3}
    assert office.site.paths() == ["/"]


async def test_what_an_unfinished_run_brings_is_reported_with_the_next(library, office):
    office.publish("a")
    await library.write(start_run, "reports", "manual")
    assert await library.run() == {"unchanged": 1}
    assert [run["new"] for run in library.last_run["earlier_runs"]] == [1]


async def test_a_to_b_to_a_is_three_versions_and_leaves_nothing_to_review(library, office):
    office.publish("a")
    await library.run()
    await library.staff(review.approve)
    for body, outcome in (
        (make_pdf(figure="b"), "revised"),
        (office.site.pages["/a.pdf"], "unchanged"),
    ):
        office.site["/a.pdf"] = body
        assert await library.run(recheck=True) == {outcome: 1}
    record = await library.record()
    assert [v["status"] for v in record["versions"]] == ["approved", "superseded", "superseded"]
    assert (record["published_version"], record["status"]) == (1, "approved")
    assert record["sha256"] == record["versions"][0]["sha256"] != record["versions"][1]["sha256"]


async def test_a_due_document_is_rechecked_even_after_it_has_left_the_listing(library, office):
    office.publish("a"), office.publish("b")
    await library.run()
    del office.items[0]
    assert await library.run() == {"unchanged": 1, "gone": 1}
    office.site["/a.pdf"] = make_pdf(figure="corrected")
    assert await library.run() == {"unchanged": 1}
    await library.write(lambda tx: tx.execute(records.update().values(next_check_at=1)))
    assert await library.run() == {"unchanged": 1, "revised": 1}
    assert await library.run() == {"unchanged": 1}


async def test_a_corrected_title_is_a_revision_and_staff_edits_outlast_it(library, office):
    item = office.publish("a")
    await library.run()
    await library.staff(review.edit, changes={"names": ["Example, A."], "title": "Report a"})
    item.title = "Report a, corrected"
    assert await library.run() == {"revised": 1}
    record = await library.record()
    assert (record["title"], record["names"]) == ("Report a, corrected", ["Example, A."])
    await library.staff(review.edit, changes={"title": "Our title"})
    office.site["/a.pdf"] = make_pdf(figure="new")
    assert await library.run(recheck=True) == {"revised": 1}
    assert "Our title" in (await library.record())["mods"]


async def test_a_rejected_item_stays_rejected(library, office):
    item = office.publish("a?v=1", body=make_pdf())
    item.path = "/a?v=1"
    await library.run()
    await library.staff(review.reject)
    item.path = "/a?v=2"
    assert await library.run() == {"unchanged": 1}
    item.title, office.site["/a"] = "Other", make_pdf(figure="other")
    assert await library.run(recheck=True) == {"unchanged": 1}
    assert [record["status"] for record in await library.records()] == ["rejected"]


async def test_a_rejected_revision_leaves_the_approved_version_and_does_not_return(library, office):
    office.publish("a")
    await library.run()
    await library.staff(review.approve)
    office.site["/a.pdf"] = make_pdf(figure="worse")
    await library.run(recheck=True)
    record = await library.staff(review.reject)
    assert (record["status"], record["version"], record["published_version"]) == ("approved", 1, 1)
    assert await library.run(recheck=True) == {"unchanged": 1}
    record = await library.staff(review.undo)
    assert (record["status"], record["version"], record["published_version"]) == ("pending", 2, 1)


@pytest.mark.parametrize("saved", [bytes, saved_again], ids=["same bytes", "saved again"])
async def test_documents_that_move_stay_the_same_records(library, office, saved):
    metadata = {"titleInfo": "{title}", "location": {"url": "{title-href}"}}
    await library.watch(office.source(metadata=metadata))
    items = [office.publish(f"n{number}") for number in range(12)]
    await library.run()
    for item in items:
        office.site[item.path] = saved(office.site.pages[item.path])
        item.path += "?ver=2&x=y"
    assert await library.run() == {"unchanged": 12}
    held = await library.records()
    assert [(r["version"], r["url"][-10:]) for r in held] == [(1, "?ver=2&x=y")] * 12
    assert await library.run() == {"unchanged": 12}


async def test_a_failure_at_a_new_address_does_not_split_a_record(library, office):
    item = office.publish("a")
    await library.run()
    item.path, office.site["/a.pdf?v=2"] = "/a.pdf?v=2", Reply("", 404)
    assert (await library.run())["failed"] == 1
    del office.site.pages["/a.pdf?v=2"]
    assert await library.run() == {"unchanged": 1}
    assert len(await library.records()) == 1


async def test_the_same_file_at_two_listed_addresses_is_two_records(library, office):
    office.publish("a")
    await library.run()
    office.publish("b", body=office.site.pages["/a.pdf"])
    assert await library.run() == {"new": 1, "unchanged": 1}
    assert codes(await library.record(2)) == ["possible_duplicate"]


@pytest.mark.parametrize("keys", [{}, {"key": "{yyyy}-{mm}"}], ids=["by address", "by key"])
async def test_each_issue_at_one_address_is_its_own_record(library, office, keys):
    await library.watch(office.source(**keys))
    for month in ("May", "June", "July"):
        office.items.clear()
        office.publish("current", "Bulletin", f"{month} 5, 2023", make_pdf(figure=month))
        assert (await library.run())["new"] == 1
    assert await library.run(recheck=True) == {"unchanged": 1}
    held = await library.records()
    assert [(r["date"][:7], r["version"]) for r in held] == [(f"2023-0{m}", 1) for m in "567"]
    assert codes(held[2]) == ([] if keys else ["possible_revision"])


@pytest.mark.parametrize("first", ["file", "row"])
@pytest.mark.parametrize("decisions", ["--", "a-", "aa", "ar"])
async def test_an_issue_whose_file_and_row_change_apart_leaves_the_last_one_as_it_was(
    library, office, first, decisions
):
    async def decide(letter):
        if letter != "-":
            await library.staff({"a": review.approve, "r": review.reject}[letter])

    def publish(row, file):
        office.items.clear()
        office.publish("current", f"{row} bulletin", f"{row} 5, 2023", files[file])

    files = {month: make_pdf(figure=month) for month in ("May", "June")}
    publish("May", "May")
    await library.run()
    await decide(decisions[0])
    may = await library.record()
    publish(*(("May", "June") if first == "file" else ("June", "May")))
    assert await library.run(recheck=True) == {"revised": 1}
    await decide(decisions[1])
    publish("June", "June")
    assert await library.run(recheck=True) == {"new": 1}
    old, new = await library.record(1), await library.record(2)
    assert all(old[name] == may[name] for name in ("title", "date", "sha256", "mods"))
    assert old["status"] == ("approved" if decisions in ("a-", "ar") else "pending")
    assert new["date"] == "2023-06-05" and new["sha256"] != may["sha256"]
    assert await library.run(recheck=True) == {"unchanged": 1}


@pytest.mark.parametrize("fate", ["rejected", "rejected without a file", "address", "name"])
async def test_an_issue_that_is_not_wanted_does_not_hide_the_next(library, office, fate):
    body = Reply("", 404) if fate == "rejected without a file" else make_pdf(figure="May")
    office.publish("current", "Bulletin", "May 5, 2023", body)
    held = {"address": office.site.url("/current.pdf"), "name": "current.pdf"}.get(fate)
    if held:
        await library.write(lambda tx: add_holdings(tx, [held], "reports"))
    await library.run()
    if not held:
        await library.staff(review.reject)
    assert await library.run() == {"already_held" if held else "unchanged": 1}
    office.items.clear()
    office.publish("current", "Bulletin", "June 5, 2023", make_pdf(figure="June"))
    assert await library.run() == {"new": 1}
    assert [r["date"] for r in await library.records(status="pending")] == ["2023-06-05"]


async def test_a_document_that_cannot_be_had_is_flagged_and_tried_again(library, office):
    office.publish("a"), office.publish("b", body=make_pdf()[:-400])
    assert await library.run() == {"new": 1, "failed": 1}
    (entry,) = await library.log("failed")
    assert entry["row_number"] == 2 and "/b.pdf" in entry["reason"]
    (flagged,) = await library.records(flag="no_document")
    office.site["/b.pdf"] = make_pdf()
    assert await library.run() == {"new": 1, "unchanged": 1}
    record = await library.record(flagged["id"])
    assert (record["version"], record["flags"], record["pages"]) == (1, [], 1)
    assert await library.records(flag="any") == []


@pytest.mark.parametrize("page", ["<p>We have moved", "<ul><li></ul>", Reply("", 404)])
async def test_a_listing_with_nothing_is_a_failed_run_and_loses_nothing(library, office, page):
    office.publish("a")
    await library.run()
    office.site["/"] = page
    assert await library.run() == {"failed": 1}
    assert library.last_run["status"] == "failed"
    assert (await library.record())["gone_at"] is None


@pytest.mark.parametrize(("ending", "versions"), [("accept", 2), ("discard", 1), ("mended", 1)])
async def test_a_change_to_most_of_a_source_is_held(library, office, ending, versions):
    items = [office.publish(f"n{number}") for number in range(12)]
    await library.run()
    before = dict(office.site.pages)
    for item in items:
        office.site[item.path] = make_pdf(figure="Closed for maintenance")
    for _ in range(2):
        assert await library.run(recheck=True) == {"on_hold": 12}
        assert await holds(library) == ["changed"]
    if ending == "mended":
        office.site.pages = before
    else:
        assert await library.write(end_quarantine, "reports", ending == "accept") == 12
    assert await library.run(recheck=True) == {"unchanged": 12}
    assert await holds(library) == []
    assert {record["version"] for record in await library.records()} == {versions}


async def test_an_edit_of_the_template_is_not_held(library, office):
    for number in range(12):
        office.publish(f"n{number}")
    await library.run()
    await library.watch(office.source(metadata={"titleInfo": "{title}", "genre": "report"}))
    assert await library.run() == {"revised": 12}


async def test_most_of_a_listing_vanishing_is_held_until_it_returns(library, office):
    items = [office.publish(f"n{number}") for number in range(12)]
    await library.run()
    office.items = items[:1]
    assert await library.run() == {"unchanged": 1}
    assert await holds(library) == ["vanished"]
    office.items = items
    assert await library.run() == {"unchanged": 12}
    assert await holds(library) == []


async def test_what_the_library_holds_is_passed_over_only_where_that_is_certain(library, office):
    by_address = office.publish("a", date="May 1, 2023")
    office.publish("b", date="May 2, 2023")
    office.publish("c", date="May 3, 2023")
    office.publish("d", date="May 4, 2023"), office.publish("e", date="May 4, 2023")
    held = [office.site.url(by_address.path), r"C:\docs\REPORT_20230502.PDF", "c.pdf"]
    await library.write(add_holdings, [*held, "report_20230504.pdf"], "reports")
    assert await library.run() == {"already_held": 3, "new": 2}
    office.publish("f", date="May 2, 2023")
    assert await library.run() == {"already_held": 3, "unchanged": 2, "new": 1}
    names = [record["filename"] for record in await library.records(flag="maybe_already_held")]
    assert names == ["report_20230504_2.pdf", "report_20230504_3.pdf", "report_20230502_2.pdf"]


async def test_two_sources_may_each_hold_a_file_of_one_name(library, office):
    office.publish("annual")
    await library.watch(office.source(id="others"))
    for source_id in ("others", "reports"):
        await library.write(add_holdings, ["annual.pdf"], source_id)
    assert (await run_source(library.context, "others"))["already_held"] == 1
    assert await library.run() == {"already_held": 1}


@pytest.mark.parametrize(("newest_first", "pages_read"), [(True, 1), (False, 3)])
async def test_a_routine_run_stops_paging_once_past_the_newest(
    library, office, newest_first, pages_read
):
    items = [office.publish(f"n{day}", date=f"May {day}, 2023") for day in range(1, 7)]
    items = items[:: -1 if newest_first else 1]
    for number, path in enumerate(["/", "/2", "/3"]):
        more = f'<p><a class="next" href="/{number + 2}">next</a>' * (number < 2)
        office.site[path] = office.listing(items[2 * number :][:2], more)
    await library.watch(with_pager(office.source()))
    assert await library.run() == {"new": 6}
    assert await library.run() == {"unchanged": 2 * pages_read}
    assert await library.run(whole=True) == {"unchanged": 6}


@pytest.mark.parametrize(("newest_first", "pages_read"), [(True, 1), (False, 3)])
async def test_a_routine_run_stops_paging_at_holdings_too(
    library, office, newest_first, pages_read
):
    items = [office.publish(f"n{day}", date=f"May {day}, 2023") for day in range(1, 10)]
    items = items[:: -1 if newest_first else 1]
    for number, path in enumerate(["/", "/2", "/3"]):
        more = f'<p><a class="next" href="/{number + 2}">next</a>' * (number < 2)
        office.site[path] = office.listing(items[3 * number :][:3], more)
    await library.watch(with_pager(office.source()))
    held = [office.site.url(f"/n{day}.pdf") for day in range(2, 8)]
    await library.write(add_holdings, [*held, "n8.pdf", "report_20230509.pdf"], "reports")
    assert await library.run() == {"already_held": 8, "new": 1}
    assert sum((await library.run()).values()) == 3 * pages_read


async def test_a_routine_run_pages_on_past_records_that_have_come_back(library, office):
    items = [office.publish(f"n{day}", date=f"May {day}, 2023") for day in (1, 2)]
    await library.watch(with_pager(office.source()))
    await library.run()
    office.items.pop()
    assert await library.run(whole=True) == {"unchanged": 1, "gone": 1}
    office.site["/"] = office.listing(items, '<p><a class="next" href="/2">next</a>')
    office.site["/2"] = office.listing([office.publish("n3", date="May 3, 2023")])
    assert await library.run() == {"unchanged": 2, "new": 1}


async def test_values_from_the_pdf_and_no_review(library, office):
    metadata = {"titleInfo": "{title}", "abstract": "{pdf.first_page | line(1)}"}
    await library.watch(office.source(metadata=metadata, review=False))
    office.publish("a")
    await library.run()
    assert await library.run(recheck=True) == {"unchanged": 1}
    office.site["/a.pdf"] = make_pdf(figure="9.9")
    assert await library.run(recheck=True) == {"revised": 1}
    record = await library.record()
    assert "Growth was 9.9 percent" in record["mods"] and record["published_version"] == 2


async def test_a_deletion_outranks_a_revision_that_waits_for_its_run_to_end(library, office):
    items = [office.publish(f"n{number}") for number in range(12)]
    await library.run()
    for item in items:
        item.title += ", corrected"
    assert await library.run() == {"on_hold": 12}
    key = (await library.record())["key"]
    deletion = DraftsMade(run_id=new_run_id(), source_id="reports", deleted_keys=[key])
    await library.write(compare_drafts, [deletion])
    assert await library.write(end_quarantine, "reports", True) == 11
    assert (await library.record())["status"] == "withdrawn"


@pytest.mark.parametrize("either_database", ["sqlite"], indirect=True)
@pytest.mark.parametrize("unread", ["not turned to", "failing"])
async def test_rows_on_an_unread_page_are_not_taken_out_of_their_record(library, office, unread):
    first = office.publish("a", "First article")
    second = office.publish("a" if unread == "not turned to" else "b", "Second article")
    office.site["/"] = office.listing([first], '<p><a class="next" href="/2">next</a>')
    office.site["/2"] = office.listing([second])
    contents = [{"titleInfo": "{title}"}]
    source = office.source(
        key="{date}", metadata={"titleInfo": "{date}", "tableOfContents": contents}
    )
    await library.watch(with_pager(source))
    assert await library.run() == {"new": 1}
    office.site["/2"] = Reply("Not found", 404)
    assert "revised" not in await library.run()
    office.site["/2"] = office.listing([office.publish("c", "Other", "May 1, 2023")])
    assert await library.run(whole=True) == {"new": 1, "revised": 1}


@pytest.mark.parametrize("either_database", ["sqlite"], indirect=True)
async def test_without_review_a_row_still_waits_for_its_link(library, office):
    await library.watch(office.source(key="{title}", review=False))
    item = office.publish("a")
    for item.path, status in (("javascript:;", "pending"), ("/a.pdf", "approved")):
        await library.run()
        assert (await library.record())["status"] == status


@pytest.mark.parametrize("either_database", ["sqlite"], indirect=True)
async def test_a_teaser_does_not_replace_the_row_on_an_unread_page(library, office):
    item, newest = office.publish("a"), office.publish("b", date="May 9, 2023")
    teaser = Item(item.path, "Featured", date="")
    office.site["/"] = office.listing([teaser, newest], '<p><a class="next" href="/2">next</a>')
    office.site["/2"] = office.listing([item])
    await library.watch(with_pager(office.source()))
    assert await library.run() == {"new": 2}
    assert await library.run() == {"unchanged": 2}
