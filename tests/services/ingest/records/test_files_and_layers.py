"""A record's files, and the layers of its description."""

from pathlib import Path

import pytest

from accessio.running import drain
from accessio.services.ingest.exports.folders import Export
from accessio.services.ingest.preservation.takedowns import take_down
from accessio.services.ingest.review.decisions import approve, edit, reject, undo, withdraw
from accessio.services.publisher import reading
from accessio.services.publisher.handlers import end_embargoes
from accessio.services.publisher.tables import publications
from accessio.shared.db.tables.records import records
from accessio.shared.db.tables.sources import sources
from accessio.shared.records.captures import document_key
from accessio.shared.records.mods import apply_edits, check_mods, describe
from accessio.shared.records.mods.layers import difference, laid_over, rebased
from accessio.shared.records.queries import published_versions
from tests.support.office import codes
from tests.support.published import mods_of
from tests.support.site import Reply

pytestmark = pytest.mark.anyio


def table(figure):
    return Reply(f"port,calls\nNorth,{figure}\n".encode(), headers={"Content-Type": "text/csv"})


async def test_a_further_file_fails_alone_joins_later_and_is_watched(library, office, tmp_path):
    office.publish("a")
    further = [{"url": office.site.url("/t.csv"), "label": "Table"}]
    await library.watch(office.source(files=further))
    assert await library.run() == {"new": 1}
    assert "“Table” could not be had" in (await library.log("note"))[0]["reason"]
    record = await library.staff(approve)
    assert (codes(record), len(record["files"])) == (["missing_file"], 1)

    office.site["/t.csv"] = table(1204)
    assert await library.run() == {"revised": 1}
    record = await library.staff(approve)
    assert (codes(record), record["cause"]) == ([], "content")
    assert await library.run(recheck=True) == {"unchanged": 1}
    office.site["/t.csv"] = Reply("Gone", 404)
    assert await library.run(recheck=True) == {"unchanged": 1}
    office.site["/t.csv"] = table(1240)
    assert await library.run(recheck=True) == {"revised": 1}

    await library.staff(approve)
    (exported,) = [each async for each in Export(library.context, tmp_path, False, None).run()]
    assert exported.files[1].path.endswith("report_20230505_file2.csv")
    assert "1240" in Path(exported.files[1].path).read_text()
    check_mods(mods := Path(exported.mods).read_text())
    assert describe(mods).urls == [office.site.url("/a.pdf"), office.site.url("/t.csv")]

    versions = (await library.record())["versions"]
    keys = {document_key(file["sha256"]) for version in versions for file in version["files"]}
    await library.write(take_down, [1], "admin", "A court's order")
    await drain(library.context, ["ingest"], {"WriteManifest", "PurgeRecord"})
    assert [await library.context.store.size(key) for key in keys] == [None] * 3


async def test_a_new_name_waits_for_approval_and_history_names_the_version(library, office):
    async def public_name():
        return (await library.read(published_versions, [1]))[1].filename

    office.publish("a")
    await library.run()
    await library.staff(approve)
    assert (await library.staff(edit, changes={"filename": "new"}))["filename"] == "new.pdf"
    assert await public_name() == "report_20230505.pdf"
    record = await library.staff(reject)
    assert (record["filename"], record["history"][-1]["version"]) == ("report_20230505.pdf", 2)
    await library.staff(undo), await library.staff(approve)
    assert await public_name() == "new.pdf"
    await library.staff(undo)
    assert await public_name() == "report_20230505.pdf"


async def test_no_run_brings_back_what_staff_withdrew(library, office):
    item = office.publish("a")
    await library.watch(office.source(review=False))
    await library.run()
    await library.staff(withdraw)
    item.title = "Another title"
    assert await library.run(recheck=True) == {"unchanged": 1}
    assert await library.read(published_versions, [1]) == {}


async def test_a_date_is_confirmed_and_an_edit_of_the_source_is_named(library, office):
    office.publish("a", date="03/04/2023")
    await library.run()
    record = await library.record()
    assert codes(record) == ["ambiguous_date"]
    record = await library.staff(edit, changes={"date": record["date"]})
    assert codes(record) == [] and "questionable" not in record["mods"]
    await library.watch(office.source(metadata={"titleInfo": {"title": "{title}"}, "genre": "map"}))
    assert await library.run() == {"revised": 1}
    assert (await library.record())["cause"] == "source"


def test_a_corrected_name_keeps_its_role():
    role = "<role><roleTerm>author</roleTerm></role>"
    given = mods_of("A").replace("</namePart>", f"</namePart>{role}")
    assert f"Exemple, A.</namePart>{role}" in apply_edits(given, {"names": ["Exemple, A."]})


@pytest.mark.parametrize("is_of_format_1", [False, True])
def test_an_edit_within_an_element_leaves_the_rest_to_the_publisher(is_of_format_1):
    given = mods_of("A")
    typed = given.replace("</originInfo>", "<publisher>Ours</publisher></originInfo>")
    edits = (
        rebased({"mods": typed}, given) if is_of_format_1 else {"steps": [difference(given, typed)]}
    )
    mods = laid_over(mods_of("B").replace("2024-05", "2024-06"), edits)
    said = describe(mods)
    assert (said.title, said.date, said.publisher) == ("B", "2024-06", "Ours")
    assert mods.count("<originInfo") == 1


@pytest.mark.parametrize("either_database", ["sqlite"], indirect=True)
async def test_a_fix_of_the_history_reaches_records_whose_list_is_gone(library, office):
    def history(expression):
        step = {"op": "core/text-transform", "columnName": "title", "expression": expression}
        order = {"criteria": [{"column": "title", "valueType": "string", "reverse": True}]}
        return [step, {"op": "core/row-reorder", "mode": "row-based", "sorting": order}]

    # Only its neighbour shows that the first date is in April.
    office.publish("a", date="03/04/2023"), office.publish("b", date="25/04/2023")
    await library.watch(office.source(refine=history("grel:value.toUppercase()")))
    await library.run()
    office.site["/"] = Reply("Gone", 404)
    for mark in "!?":
        await library.watch(office.source(refine=history(f'grel:value + "{mark}"')))
        office.site.requests.clear()
        assert await library.run() == {"failed": 1, "revised": 2}
        assert office.site.paths() == ["/"]
        assert sorted(
            (r["title"], r["date"], r["cause"], r["flags"]) for r in await library.records()
        ) == [
            (f"Report a{mark}", "2023-04-03", "source", []),
            (f"Report b{mark}", "2023-04-25", "source", []),
        ]
    assert await library.run() == {"failed": 1}


@pytest.mark.parametrize("either_database", ["sqlite"], indirect=True)
async def test_an_edit_of_the_source_brings_back_no_rejected_title_and_blanks_none(library, office):
    item, _ = office.publish("a"), office.publish("b")
    await library.run()
    ids = {record["title"]: record["id"] for record in await library.records()}
    await library.staff(approve, ids["Report a"])
    item.title = "Read more"
    await library.run()
    await library.staff(reject, ids["Report a"])
    await library.watch(office.source(metadata={"titleInfo": "{title}", "genre": "report"}))
    assert await library.run() == {"revised": 2}
    office.items.pop()
    assert {record["title"] for record in await library.records()} == set(ids)
    source = office.source(metadata={"titleInfo": "{heading}", "genre": "report"})
    source["sitemap"]["selectors"].append(source["sitemap"]["selectors"][1] | {"id": "heading"})
    await library.watch(source)
    await library.run()
    assert (await library.record(ids["Report b"]))["title"] == "Report b"


@pytest.mark.parametrize("keeps_row", [True, False])
async def test_a_fix_of_the_template_reaches_a_delisted_record(library, office, keeps_row):
    def as_in_format_1(tx):
        for row in tx.execute(records.select()).all():
            tx.execute(records.update().filter_by(id=row.id).values(draft=row.draft | {"rows": ""}))

    office.publish("a", date="May 1, 2020"), office.publish("b")
    await library.run()
    del office.items[0]
    if not keeps_row:
        await library.write(as_in_format_1)
    await library.run()
    metadata = {"titleInfo": {"title": "{title}"}, "abstract": "On {title}"}
    metadata |= {"originInfo": {"publisher": "The Office"}, "accessCondition": "Free to use"}
    await library.watch(office.source(metadata=metadata))
    assert await library.run() == {"revised": 2}
    (record,) = await library.records(q="a")
    said = describe((await library.record(record["id"]))["mods"])
    assert (said.rights, said.publisher) == ("Free to use", "The Office")
    assert (said.title, said.date, said.abstract) == (
        "Report a",
        "2020-05-01",
        "On Report a" * keeps_row,
    )
    assert await library.run() == {"unchanged": 1}


async def test_a_main_file_keeps_its_format_and_opens_when_the_embargo_ends(
    library, office, tmp_path
):
    async def offered():
        await end_embargoes(library.context)
        await drain(
            library.context, ["ingest", "publisher"], {"AccessChanged", "PublicationChanged"}
        )
        return [resource.member for resource in await library.read(reading.listed, "", 1, 1)]

    office.publish("a.csv", body=table(1204))
    await library.watch(office.source(review=False, embargo="2999-01-01"))
    assert await library.run() == {"new": 1}
    assert (await library.record())["filename"] == "report_20230505.csv"
    (exported,) = [each async for each in Export(library.context, tmp_path, False, None).run()]
    assert exported.pdf.endswith("report_20230505.csv")
    assert "Under embargo until 2999-01-01" in Path(exported.mods).read_text()
    assert await offered() == ["records/1.xml"]

    def let_the_day_come(tx):
        tx.execute(sources.update().values(embargo="2001-01-01"))
        tx.execute(publications.update().values(opens_on="2001-01-01"))

    await library.write(let_the_day_come)
    assert await offered() == ["records/1.xml", "records/1/files/1.csv"]
