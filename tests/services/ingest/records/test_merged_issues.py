"""A merged issue keeps its parts as they were served."""

from pathlib import Path

import pytest

from accessio.adding.additions import start_addition
from accessio.adding.items import item_of_file
from accessio.preservation.deleting import delete_source
from accessio.preservation.verifying import audit
from accessio.running import drain, run_source
from accessio.services.ingest.exports.folders import Export
from accessio.services.ingest.preservation.takedowns import take_down
from accessio.services.ingest.review.decisions import approve, upload
from accessio.services.publisher import reading
from accessio.services.renderer.documents import _fingerprint_of
from accessio.shared.db.tables.records import record_files, records, versions
from accessio.shared.derivatives.texts import text_of
from accessio.shared.records.captures import PDF, Document, document_key
from tests.support.documents import make_pdf, saved_again

pytestmark = [
    pytest.mark.anyio,
    pytest.mark.parametrize("either_database", ["sqlite"], indirect=True),
]


@pytest.fixture
async def issue(library, office):
    office.site.etags = True
    office.publish("a"), office.publish("b")
    await library.watch(office.source(key="{date}", metadata={"titleInfo": "Issue of {date}"}))
    assert await library.run() == {"new": 1}
    return await library.record()


async def stored(library):
    return {key async for key in library.context.store.keys("documents")}


async def offered(library):
    await drain(library.context, ["ingest", "publisher"], {"AccessChanged", "PublicationChanged"})
    return [resource.member for resource in await library.read(reading.listed, "", 1, 1)][2:]


async def test_parts_go_wherever_the_issue_goes(library, office, issue, tmp_path):
    first = office.site.pages["/a.pdf"]
    office.site["/a.pdf"] = saved_again(first)
    assert await library.run(recheck=True) == {"unchanged": 1}
    office.site["/b.pdf"] = corrected = make_pdf("corrected")
    assert await library.run(recheck=True) == {"revised": 1}
    await library.staff(approve)
    (exported,) = [each async for each in Export(library.context, tmp_path, False, None).run()]
    assert [Path(file.path).read_bytes() for file in exported.files[1:]] == [first, corrected]
    assert f"Downloaded from {office.site.url('/b.pdf')}" in Path(exported.mods).read_text()
    assert await offered(library) == ["records/1/files/2.pdf", "records/1/files/3.pdf"]
    assert len(await stored(library)) == 5

    key = document_key(issue["files"][1]["sha256"])
    await library.context.store.delete(key)
    assert [fault.file.key for fault in (await audit(library.context, bool)).faults] == [key]
    # Staff replace an issue to take something out of it.
    redacted = Document(sha256="0" * 64, size=1, pages=1)
    assert len((await library.staff(upload, document=redacted))["files"]) == 1
    await library.write(take_down, [1], "admin", "A court's order")
    await drain(library.context, ["ingest"], {"WriteManifest", "PurgeRecord"})
    assert await stored(library) == set()


async def test_an_issue_of_format_1_gains_its_parts_without_a_revision(library, office, issue):
    def forget_parts(tx):
        origin = tx.execute(records.select()).one().origin
        del origin["keeps_parts"]
        origin["fingerprint"] = _fingerprint_of(
            [Document(sha256="", size=0, pages=0, fingerprint=f) for f in "01"]
        )
        for part, older in zip(origin["parts"], "01", strict=True):
            part["fingerprint"] = older
        tx.execute(records.update().values(origin=origin))
        tx.execute(versions.update().values(files=[]))
        tx.execute(record_files.delete().where(record_files.c.sha256 != issue["sha256"]))

    await library.write(forget_parts)
    for part in issue["files"][1:]:
        await library.context.store.delete(document_key(part["sha256"]))
    await library.staff(approve)
    assert await offered(library) == []
    for _ in range(2):
        assert await library.run(recheck=True) == {"unchanged": 1}
    record = await library.record()
    assert (record["status"], record["version"]) == ("approved", 1)
    assert await stored(library) == {document_key(file["sha256"]) for file in record["files"]}
    assert len(await offered(library)) == 2


async def test_a_deleted_source_leaves_only_the_files_that_others_hold(library, office, issue):
    office.items.pop()
    await library.watch(office.source(id="others"))
    await run_source(library.context, "others")
    await text_of(library.context, library.context.pool, issue["sha256"], PDF)
    await delete_source(library.context, "reports")
    await drain(library.context, ["renderer"], {"DropFiles"})
    assert await stored(library) == {document_key(issue["files"][1]["sha256"])}
    assert not [key async for key in library.context.store.keys("derivatives")]


async def test_a_file_that_is_being_added_is_not_dropped_with_its_old_source(library, issue):
    context = library.context
    with context.store.spool() as path:
        await context.store.download(key := document_key(issue["sha256"]), path)
        await delete_source(context, "reports")
        await library.write(start_addition, await item_of_file(context, path, "a.pdf", "ann"))
    await drain(context, ["renderer"], {"DropFiles"})
    assert key in await stored(library)
