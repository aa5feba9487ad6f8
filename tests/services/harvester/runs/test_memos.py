"""A listing that is as before is not parsed and described again, and nothing else is spared."""

import itertools

import pytest
import sqlalchemy as sa

from accessio.services.harvester.runs import feed_memos
from accessio.services.harvester.scraping.batches import Batches
from accessio.services.ingest.preservation import takedowns
from accessio.services.transformer import handlers
from accessio.shared.db.tables.sources import listing_memos
from accessio.shared.sources import memos
from tests.support.documents import make_pdf

pytestmark = pytest.mark.anyio


@pytest.fixture
def work(monkeypatch):
    """What has been done in full. Every listing counts as long."""
    done = []

    def noted(name, function):
        return lambda *arguments: done.append(name) or function(*arguments)

    monkeypatch.setattr(feed_memos, "FEWEST_BYTES", 0)
    monkeypatch.setattr(handlers, "FEWEST_ROWS_REMEMBERED", 0)
    monkeypatch.setattr(handlers, "DRAFTS_PER_MESSAGE", 1)
    monkeypatch.setattr(Batches, "parse", noted("parsed", Batches.parse))
    monkeypatch.setattr(handlers, "_answers", noted("described", handlers._answers))
    return done


@pytest.fixture
def source(office):
    seconds = itertools.count()

    def feed(_):
        items = "".join(
            f"<item><title>{item.title}</title><link>{office.site.url(item.path)}</link>"
            f"<pubDate>{item.date}</pubDate></item>"
            for item in office.items
        )
        made = f"<lastBuildDate>Fri, 05 May 2023 10:00:{next(seconds):02} GMT</lastBuildDate>"
        return f'<rss version="2.0"><channel>{made}{items}</channel></rss>'

    office.site["/feed"] = feed
    office.publish("a"), office.publish("b")
    return {"id": "reports", "feed": office.site.url("/feed"), "robustify": False}


@pytest.fixture
def run(library, work):
    async def counts_and_work(**options):
        work.clear()
        return await library.run(**options), work.copy()

    return counts_and_work


async def kept(library):
    return await library.read(lambda db: set(db.scalars(sa.select(listing_memos.c.subject))))


async def test_only_what_has_changed_is_done_again(either_database, library, office, source, run):
    await library.watch(source)
    assert await run() == ({"new": 2}, ["parsed", "described"])
    assert await run() == ({"unchanged": 2}, [])

    office.site["/a.pdf"] = make_pdf(figure="corrected")
    assert await run(recheck=True) == ({"revised": 1, "unchanged": 1}, [])
    office.items[1].title = "Report b, corrected"
    assert await run() == ({"revised": 1, "unchanged": 1}, ["parsed", "described"])
    await library.watch(source | {"metadata": {"titleInfo": "{title}", "note": "Ours"}})
    assert await run() == ({"revised": 2}, ["described"])
    await library.watch(source | {"feed_link": "a"})
    assert (await run())[1] == ["parsed", "described"]


async def test_a_date_within_an_entry_counts(library, office, source, run):
    await library.watch(source)
    await run()
    office.items[0].date = "May 6, 2023"
    assert (await run())[0] == {"revised": 1, "unchanged": 1}


async def test_a_missing_document_is_still_asked_for(library, office, source, run):
    office.site["/b.pdf"] = "%PDF-1.4 cut off"
    await library.watch(source)
    assert (await run())[0]["failed"] == 1
    office.site["/b.pdf"] = make_pdf(figure="b")
    assert (await run())[1] == []
    assert all(record["sha256"] for record in await library.records())


async def test_memos_end_with_a_week_a_release_or_a_takedown(library, source, run, monkeypatch):
    await library.watch(source)
    await run()
    monkeypatch.setattr(memos, "__version__", "next")
    assert (await run())[1] == ["parsed", "described"]

    await library.write(memos.forget_old_memos)
    assert await kept(library) == {"feed", "drafts"}
    aged = listing_memos.update().values(made_at=listing_memos.c.made_at - memos.KEPT_SECONDS)
    await library.write(lambda tx: tx.execute(aged))
    assert (await run())[1] == ["parsed", "described"]
    await library.write(lambda tx: tx.execute(aged))
    await library.write(memos.forget_old_memos)
    assert not await kept(library)

    await run()
    await library.write(takedowns.take_down, [1], "staff", "By order")
    assert not await kept(library)
