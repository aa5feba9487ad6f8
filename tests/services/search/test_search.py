"""Search on real files, from a publisher's page to the answer."""

import shutil
import tarfile

import httpx
import pytest
import sqlalchemy as sa

from accessio.services.ingest.preservation.takedowns import take_down
from accessio.services.search.copying import Copier
from accessio.services.search.entries import Facet, entries_of
from accessio.services.search.following import follower_of
from accessio.services.search.snippets import snippet
from accessio.shared.db.tables.records import records, versions
from accessio.shared.db.tables.search import search_journal
from accessio.shared.records.access import Audience
from accessio.shared.records.files import files_of
from accessio.shared.search.words import parse, tidied
from tests.services.search.stock import ask, pages, stocked, titles
from tests.support.installation import Installation, eventually
from tests.support.office import Office
from tests.support.paths import FIXTURES
from tests.support.pdfs import scan_of
from tests.support.site import Reply

ODD = [
    '"',
    '"open',
    "-",
    "OR",
    "a OR",
    "title:(",
    "*",
    "\0",
    "\ud800",
    "x" * 5000,
    "a " * 900,
    "\\",
]


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        ("Él vio el CAFÉ, ya", "cafe", ["CAFÉ"]),
        ("これは東京都の統計です", "東京", ["東京"]),
        ("รายงานประจำปี", "ประจำ", [tidied("ประจำ")]),
        ("the ﬁshing of in\ufffeland seas", "fish inland", ["fishing", "inland"]),
        ("dues " + "x " * 99 + "harbour dues", '"harbour dues" dues', ["harbour dues"]),
    ],
)
def test_a_snippet_marks_what_was_asked(text, query, marked):
    passage, marks = snippet(tidied(text), parse(query).phrases)
    assert [passage[start:end] for start, end in marks] == marked


@pytest.mark.anyio
async def test_queries(context, office, site):
    site["/t.csv"] = Reply(b"port,calls\nNarvik,7\n", headers={"Content-Type": "text/csv"})
    await stocked(context, office, files=[{"url": site.url("/t.csv"), "label": "Table"}])
    expected = {
        "harbour": ["Har", "東京都"],
        '"harbour dues"': ["Har"],
        '"contents ships"': ["Har"],
        "ship -zander": ["東京都"],
        "京都": ["東京都"],
        "都京": [],
        "zander OR nothing": ["Har"],
        "zander nothing": [],
        "1,204": ["Har"],
        "?": [],
    }
    assert {query: await titles(context, query) for query in expected} == expected
    (hit,) = (await ask(context, "fishing")).hits
    assert (hit.page, hit.snippet) == (2, "Ships fished for zander in 1,204")
    hit = (await ask(context, "narvik")).hits[0]
    assert (hit.file.number, hit.page) == (2, None)
    answer = await ask(context, "ships", limit=1)
    assert (answer.total, answer.facets[Facet.YEAR]) == (2, {"2023": 1, "2024": 1})
    assert await titles(context, "ships", filters={Facet.YEAR: "2024"}) == ["東京都"]
    for query in ODD:
        assert (await ask(context, query, offset=10**9)).hits == []


@pytest.mark.anyio
async def test_access_holds_before_and_after_the_index_follows(context, office):
    library, follower = await stocked(context, office), follower_of(context)
    await library.watch(office.source(review=False, access="description"))
    assert (await ask(context, "zander")).total == 0
    await follower.catch_up()
    assert (await ask(context, "zander")).total == 0
    (hit,) = (await ask(context, "harbour -zander")).hits
    assert (hit.title, hit.snippet, hit.page) == ("Harbour dues", "Harbour dues", None)
    await library.watch(office.source(review=False, access="staff"))
    for _ in range(2):
        answer = await ask(context, "")
        assert (answer.total, answer.waiting, answer.facets[Facet.SOURCE]) == (0, 0, {})
        await follower.catch_up()
    assert await titles(context, "zander", Audience.STAFF) == ["Har"]


@pytest.mark.anyio
async def test_the_public_does_not_find_a_revision_that_waits(context, office, site):
    library = await stocked(context, office)
    await library.watch(office.source())
    site["/a.pdf"] = pages("Contents", "Ships fished for perch")
    await library.run(recheck=True)
    await follower_of(context).catch_up()
    found = [await titles(context, word, who) for who in Audience for word in ("zander", "perch")]
    assert found == [[], ["Har"], ["Har"], [], ["Har"], []]


@pytest.mark.anyio
async def test_a_takedown_leaves_no_text(context, office):
    library, follower = await stocked(context, office), follower_of(context)
    folder = context.settings.data_folder / "search" / "index"
    before = set(folder.glob("*.store"))
    await library.write(take_down, [(await ask(context, "zander")).hits[0].id], "test", "Libel")
    assert await titles(context, "zander", Audience.STAFF) == []
    await follower.erase()
    searcher = follower.tracker.index.snapshot().searcher
    assert [searcher.doc_freq(name, "zander") for name in ("page", "text")] == [0, 0]
    assert before and not before & set(folder.glob("*.store"))
    await follower.catch_up()
    answer = await ask(context, "ships", Audience.STAFF)
    assert ([hit.page for hit in answer.hits], answer.waiting) == ([2], 0)


@pytest.mark.anyio
async def test_the_index_mends_itself_and_follows_another_database(context, office):
    library, follower = await stocked(context, office), follower_of(context)
    folder = context.settings.data_folder / "search"
    for harm in (
        lambda: shutil.rmtree(folder),
        lambda: (folder / "index/meta.json").write_text(""),
    ):
        harm()
        assert (await ask(context, "zander")).waiting == 2
        await follower.catch_up()
        assert await titles(context, "zander") == ["Har"]

    def put_back(tx):
        """As after a restore and a change: the same revision, with other contents."""
        tx.execute(records.delete().filter_by(id=2))
        tx.execute(records.update().values(updated_at=records.c.updated_at + 1))
        tx.execute(sa.update(versions).values(title="Other", mods="<damaged"))
        tx.execute(search_journal.update().values(token="another"))

    await library.write(put_back)
    await follower.catch_up()
    assert await titles(context, "") == ["Oth"]


@pytest.mark.anyio
@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
async def test_a_scan_is_read(context, site):
    office = Office(site)
    office.publish("a", "Old", body=scan_of(pages("The lighthouse keeper reported fog")))
    await stocked(context, office)
    assert (await ask(context, "lighthouse", Audience.STAFF)).unread == 1
    await Copier(context).finish()
    await follower_of(context).catch_up()
    answer = await ask(context, "lighthouse", Audience.STAFF)
    assert ([hit.page for hit in answer.hits], answer.unread) == ([1], 0)


def test_the_command_the_api_and_the_page(office, tmp_path):
    installation = Installation(tmp_path)
    installation.run("run", str(office.source_file(tmp_path, review=False)))
    (hit,) = installation.json("search", "zander")
    assert (hit["title"], hit["page"]) == ("Harbour dues", 2)
    shutil.rmtree(next(tmp_path.rglob("search")))
    with (
        installation.serve("ingest", "publisher", "search") as staff,
        httpx.Client(base_url=staff.base_url) as public,
    ):
        eventually(lambda: staff.get("/api/v1/search?q=zander").json()["items"] == [hit])
        eventually(lambda: staff.get("/api/v1/search?q=ships&limit=1").json()["next"] == "1")
        assert public.get("/api/v1/search?q=zander").status_code == 401
        page = public.get("/published/search?q=ships&after=x&source=reports").text
        assert f'href="records/{hit["id"]}.pdf#page=2"' in page and "<mark>Ships</mark>" in page
        assert "&lt;b&gt;" in page and "<b>" not in page
        assert public.get("/published/search?q=%00%ff%22&year=%00").status_code == 200
        staff.patch(f"/api/v1/records/{hit['id']}", json={"access": "staff"}).raise_for_status()
        assert "Harbour dues" not in public.get("/published/search?q=ships").text


def test_a_format_1_installation_is_indexed(installation):
    with tarfile.open(FIXTURES / "format-1.tar.xz") as archive:
        archive.extractall(installation.settings["data"])
    record = installation.json("records", "list")[0]
    with installation.serve("search") as staff:
        eventually(lambda: staff.get("/api/v1/search").json()["total"] == 4)
        answer = staff.get("/api/v1/search", params={"q": record["title"]}).json()
    assert record["id"] in [hit["id"] for hit in answer["items"]] and answer["unread"] == 0


@pytest.mark.anyio
async def test_a_merged_issue_is_read_once(context, office):
    for item in office.items:
        item.date = "2024"
    await stocked(context, office, key="{date}")
    (hit,) = (await ask(context, "zander")).hits
    (entry,) = (await context.database.read(entries_of, [hit.id])).values()
    (version,) = await context.database.read(lambda db: db.execute(versions.select()).all())
    assert sum(file.is_part for file in files_of(version)) >= 2
    assert (hit.file.number, entry.views[0].text_keys) == (1, [version.sha256])
