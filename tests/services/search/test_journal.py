"""The index follows the journal: at once, at a cost that does not grow, and for other pages too."""

from functools import partial

import pytest
import sqlalchemy as sa

from accessio.services.ingest.review import decisions
from accessio.services.search.documents import SCHEMA
from accessio.services.search.entries import Facet, states
from accessio.services.search.following import follower_of
from accessio.shared.records import access
from accessio.shared.records.access import Audience
from accessio.shared.search import journal, tracking
from accessio.shared.search.index import Index
from accessio.shared.search.pages import WebPage, put_pages, remove_pages
from accessio.shared.search.tracking import Tracker
from tests.services.search.stock import ask, stocked, titles

pytestmark = pytest.mark.anyio


def watched(context):
    """A tracker as of a new process, and the ids that it compares at each look."""
    compared = []

    def noting(connection, ids):
        compared.append(ids)
        return states(connection, ids)

    return Tracker(Index(context.settings.data_folder / "search", SCHEMA), noting), compared


async def test_only_what_the_journal_names_is_compared(context, office, monkeypatch):
    library = await stocked(context, office)
    tracker, compared = watched(context)
    assert (await library.read(tracker.look)).waiting == 0
    await library.staff(decisions.withdraw, 2)
    assert (await ask(context, "")).total == 1
    assert (await library.read(tracker.look)).waiting == 1
    statements = []
    sa.event.listen(context.database.engine, "before_execute", lambda *a: statements.append(a))
    await library.read(tracker.look)
    assert (compared, len(statements)) == ([{2}], 1)

    monkeypatch.setattr(journal, "KEPT_ROWS", 5)
    for _ in range(100):
        await library.write(journal.note, [1])
    assert (await library.read(tracker.look)).waiting == 1
    assert compared == [{2}, None]


async def test_an_embargo_ends_without_a_change(context, office, monkeypatch):
    await stocked(context, office, embargo="2999-01-01")
    assert await titles(context, "zander") == []
    monkeypatch.setattr(tracking, "today", lambda: "2999-01-01")
    monkeypatch.setattr(access.TODAY, "callable", tracking.today)
    await follower_of(context).catch_up()
    assert await titles(context, "zander") == ["Har"]


async def test_other_pages_come_and_go(context, office):
    library, follower = await stocked(context, office), follower_of(context)
    about = {"source": "Town hall", "title": "", "date": "2020-01-02"}
    pages = [
        WebPage(url=f"http://a.test/{word}", address=f"/replay/{word}", text=f"A {word}\0", **about)
        for word in ("zander", "perch")
    ]
    for _ in range(2):
        await library.write(put_pages, "crawl:1", pages)
    await follower.catch_up()
    (hit,) = (await ask(context, "zander", filters={Facet.SOURCE: "Town hall"})).hits
    assert (hit.id, hit.address, hit.snippet) == (None, "/replay/zander", "A zander")
    assert (await ask(context, "zander")).facets[Facet.YEAR] == {"2020": 1, "2023": 1}
    await library.write(remove_pages, "crawl:1", ["http://a.test/zander"])
    assert [await titles(context, word) for word in ("zander", "perch")] == [["Har"], ["htt"]]
    await library.write(partial(put_pages, is_public=False), "crawl:1", pages[1:])
    assert await titles(context, "perch") == []
    await follower.catch_up()
    assert [len(await titles(context, "perch", who)) for who in Audience] == [1, 0, 0]
    await library.write(remove_pages, "crawl:1")
    assert (await ask(context, "", Audience.STAFF)).total == 2
