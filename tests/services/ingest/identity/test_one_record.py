"""A publication stays one record, whatever becomes of its address, and a run says what it saw."""

import itertools
import time

import pytest

from accessio.running import finish_run
from accessio.services.harvester.runs import doubts
from accessio.services.harvester.runs.lifecycle import start_run
from accessio.services.harvester.sources.saving import archive
from accessio.services.ingest.holdings.matching import add_holdings
from accessio.services.ingest.review.decisions import approve
from accessio.shared.db.tables import short_hash
from accessio.shared.db.tables.records import records
from accessio.shared.errors import Conflict
from accessio.shared.fetching.signed_addresses import without_session
from tests.services.ingest.identity.test_identity import with_pager
from tests.support.documents import make_pdf
from tests.support.site import Reply

pytestmark = pytest.mark.anyio
on_sqlite = pytest.mark.parametrize("either_database", ["sqlite"], indirect=True)


@pytest.mark.parametrize(
    ("url", "lasting"),
    [
        ("/a.pdf;jsessionid=07C9.node1?x=1#page=2", "/a.pdf?x=1#page=2"),
        ("/get.php?PHPSESSID=ab12&id=7", "/get.php?id=7"),
        ("/get.cfm?id=7&CFID=1&CFTOKEN=2", "/get.cfm?id=7"),
        ("/(S(lit3py55t21z5v55vlm25s55))/View.ashx?ID=1", "/View.ashx?ID=1"),
        (f"/a.pdf?sid={'a1' * 16}", "/a.pdf"),
        (f"/get?sid={'a1' * 16}", None),
        ("/minutes.pdf?sessionid=12", None),
        ("/a.pdf;version=2?", None),
    ],
)
def test_a_session_is_no_part_of_an_address(url, lasting):
    assert without_session(f"http://h.example{url}") == f"http://h.example{lasting or url}"


@on_sqlite
@pytest.mark.parametrize(
    "token", [";jsessionid=A{n}", "?Expires={soon}&Signature={n}", "?token={n}"]
)
async def test_a_corrected_file_under_a_fresh_token(library, office, token):
    item, visits = office.publish("a", date="2023"), itertools.count()

    async def run():
        item.path = "/a.pdf" + token.format(n=next(visits), soon=int(time.time()) + 60)
        office.site[item.path] = office.site.pages["/a.pdf"]
        return await library.run(recheck=True)

    assert await run() == {"new": 1}
    await library.staff(approve)
    as_in_format_1 = {"key": (url := office.site.url(item.path)), "key_hash": short_hash(url)}
    await library.write(lambda tx: tx.execute(records.update().values(as_in_format_1)))
    office.site["/a.pdf"] = make_pdf("corrected")
    assert [await run(), await run()] == [{"revised": 1}, {"unchanged": 1}]
    assert [(r["version"], r["published_version"]) for r in await library.records()] == [(2, 1)]


@on_sqlite
@pytest.mark.parametrize(
    ("date", "name", "is_same"),
    [("May 5, 2023", "other", True), ("2023", "week-1_v2", True), ("2023", "week-2", False)],
)
async def test_a_corrected_file_under_a_new_name(library, office, date, name, is_same):
    office.publish("week-1", "Bulletin", date)
    await library.run()
    office.items.clear()
    office.publish(name, "Bulletin", date)
    assert await library.run() == ({"revised": 1} if is_same else {"new": 1, "gone": 1})
    assert await library.run(recheck=True) == {"unchanged": 1 if is_same else 2}


async def test_a_routine_run_knows_a_correction_from_a_namesake(library, office):
    items = [office.publish(f"n{day}", date=f"May {day}, 2023") for day in range(8, 0, -1)]
    for number, path in enumerate(["/", "/2", "/3", "/4"]):
        more = f'<p><a class="next" href="/{number + 2}">next</a>' * (number < 3)
        office.site[path] = lambda _, n=number, m=more: office.listing(items[2 * n :][:2], m)
    await library.watch(with_pager(office.source()))
    await library.run()
    items[1] = office.publish("corrected", items[1].title, items[1].date)
    assert await library.run() == {"revised": 1, "unchanged": 3}
    items[1] = office.publish("namesake", items[7].title, items[7].date)
    assert await library.run() == {"new": 1, "unchanged": 3}


@on_sqlite
async def test_run_now_compares_what_is_listed_and_no_other_run_claims_to(library, office):
    async def run_now():
        run_id = await library.write(
            lambda tx: start_run(tx, "reports", "manual", recheck_listed=True)
        )
        library.last_run = await finish_run(library.context, run_id, bool)
        return sorted(entry["outcome"] for entry in await library.log())

    office.site.etags = True
    office.publish("a"), office.publish("b"), office.publish("delisted")
    await library.run()
    office.items.pop()
    office.site["/a.pdf"] = make_pdf("corrected")
    assert await library.run() == {"unchanged": 2, "gone": 1}
    assert (library.last_run["not_compared"], await library.log("unchanged")) == (2, [])
    office.site.requests.clear()
    assert await run_now() == ["revised", "unchanged"]
    assert set(office.site.paths()) == {"/", "/a.pdf", "/b.pdf"}
    assert all(r.headers["If-None-Match"] for r in office.site.requests if r.path == "/b.pdf")
    await library.write(archive, "reports")
    with pytest.raises(Conflict, match="archived"):
        await run_now()


async def test_failures_are_doubts_until_staff_dismiss_them(library, office):
    async def after_a_run():
        await library.run()
        return (await library.read(doubts.doubts_of_sources)).get("reports", [])

    office.publish("a")
    office.banner = '<a class="next" href="/2">next</a>'
    office.site["/2"] = office.listing([office.publish("b", date="May 1, 2023")])
    office.items.pop()
    await library.watch(with_pager(office.source()))
    assert await after_a_run() == []
    office.publish("c", body=Reply("", 404))
    failed = ["One page or document could not be had. The run’s log says why."]
    assert await after_a_run() == failed
    assert await library.write(doubts.dismiss_doubts, "reports", ["Another doubt"]) == 0
    assert await library.write(doubts.dismiss_doubts, "reports", failed) == 1
    assert await after_a_run() == []
    await library.write(
        lambda tx: tx.execute(records.update().where(records.c.failures > 0).values(failures=10))
    )
    assert await after_a_run() == ["One record still lacks the file that the list names."]
    office.site["/2"] = Reply("", 501)
    assert await after_a_run() == failed
    assert not library.last_run["suggests_redesign"]


@on_sqlite
async def test_a_list_that_is_read_in_the_browser_is_compared_with_its_page(library, office):
    office.publish("a")
    office.banner = "<script>document.write('<button>Load more</button>')</script>"
    await library.watch(office.source(browser="always"))
    await library.run()
    assert library.last_run["doubts"] == [
        "The list goes on behind “Load more”, which is not pressed."
    ]
    await library.write(doubts.dismiss_doubts, "reports")
    assert await library.read(doubts.doubts_of_sources) == {}
    assert await library.write(doubts.restore_doubts, "reports") == 1
    assert list(await library.read(doubts.doubts_of_sources)) == ["reports"]


@on_sqlite
async def test_a_holding_matches_behind_a_detail_page(library, office):
    def publish(name, file):
        office.site[file] = make_pdf(name)
        office.publish(f"{name}.html", body=f'<a href="{file}">Full paper</a>')

    for name in "abc":
        publish(name, f"/files/{name}-paper.pdf")
    await library.watch(office.source(follow="a"))
    held = [office.site.url("/files/a-paper.pdf"), "B-paper.pdf"]
    await library.write(add_holdings, held, "reports")
    assert await library.run() == {"already_held": 2, "new": 1}
    office.site.requests.clear()
    assert await library.run() == {"already_held": 2, "unchanged": 1}
    assert office.site.paths() == ["/"]
    publish("namesake", "/other/b-paper.pdf")
    for _ in ("the namesake", "the one that was passed over"):
        assert (await library.run())["new"] == 1
    assert len(await library.records(flag="maybe_already_held")) == 2


@on_sqlite
@pytest.mark.parametrize("key", ["{title-href}", "{title-href} {date}"])
async def test_a_session_is_no_part_of_a_named_key(library, office, key):
    items = [office.publish("a", date="2023"), office.publish("b", date="2024")]
    await library.watch(office.source(key=key, document=office.site.url("/a.pdf")))

    async def run(session):
        for item, name in zip(items, "aa" if "date" in key else "ab", strict=True):
            item.path = f"/{name}.html;jsessionid={session}"
        return await library.run()

    assert await run("A1") == {"new": 2}
    if "date" not in key:
        for number, item in enumerate(items, 1):
            as_before = {"key": (url := office.site.url(item.path)), "key_hash": short_hash(url)}
            change = records.update().filter_by(id=number).values(as_before)
            await library.write(lambda tx, change=change: tx.execute(change))
    assert await run("B2") == {"unchanged": 2}
