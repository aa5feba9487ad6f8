"""A routine run spares the detail pages of what it holds, and no others."""

import time

import pytest
import sqlalchemy as sa

from accessio.services.harvester.runs.detail_pages import KEPT_SECONDS, forget_old_pages
from accessio.services.harvester.runs.tables import detail_pages
from tests.support.documents import make_pdf

pytestmark = pytest.mark.anyio


def announce(office, name, date="May 5, 2023"):
    item = office.publish(f"{name}.html", f"About {name}", date, body="soon")
    describe(office, name, name)
    return item


def describe(office, name, *files, heading=None):
    links = "".join(f'<a class="file" href="/{file}.pdf">PDF</a>' for file in files)
    office.site[f"/{name}.html"] = f"<h1>{heading or name}</h1><time>May 5, 2023</time>{links}"
    for file in files:
        office.site[f"/{file}.pdf"] = make_pdf(figure=file)


def following(office, many_files=False, **keys):
    source = office.source(document="{file-href}", metadata={"titleInfo": "{heading}"}, **keys)
    inner = {"parentSelectors": ["title"], "multiple": False}
    source["sitemap"]["selectors"] += [
        inner | {"id": "heading", "type": "SelectorText", "selector": "h1"},
        inner | {"id": "issued", "type": "SelectorText", "selector": "time"},
        inner | {"id": "file", "type": "SelectorLink", "selector": ".file", "multiple": many_files},
    ]
    return source


async def visited(library, office, **options):
    office.site.requests.clear()
    return await library.run(**options), sorted(office.site.paths())


@pytest.mark.parametrize("date", ["May 5, 2023", "November 2025", "03/04/2023"])
@pytest.mark.parametrize("order", ["mdy", "dmy"])
async def test_nothing_new_costs_one_request(library, office, date, order):
    await library.watch(following(office, date_order=order))
    announce(office, "a", date), announce(office, "b", date)
    assert await library.run() == {"new": 2}
    assert await visited(library, office) == ({"unchanged": 2}, ["/"])
    announce(office, "c", date)
    assert await visited(library, office) == (
        {"new": 1, "unchanged": 2},
        ["/", "/c.html", "/c.pdf"],
    )


@pytest.mark.parametrize("prompt", ["row", "recheck", "a day", "sitemap", "always"])
async def test_a_corrected_page_is_read_again(library, office, prompt):
    source = following(office)
    await library.watch(source)
    item = announce(office, "a")
    await library.run()
    describe(office, "a", "a", heading="Corrected")
    if prompt == "row":
        item.title += " (corrected)"
    elif prompt == "a day":
        # A daily run comes a little less than a day after the last one read the page.
        aged = detail_pages.update().values(read_at=detail_pages.c.read_at - KEPT_SECONDS + 600)
        await library.write(lambda tx: tx.execute(aged))
    elif prompt == "sitemap":
        source["sitemap"]["selectors"][-3]["selector"] = "body > h1"
        await library.watch(source)
    elif prompt == "always":
        await library.watch(source | {"recheck": "always"})
    await library.run(recheck=prompt == "recheck")
    assert (await library.record())["title"] == "Corrected"
    assert await library.run() == {"unchanged": 1}
    assert (await library.record())["title"] == "Corrected"


@pytest.mark.parametrize("listed", ["", "2023", "Checked on June 1, 2023"])
async def test_a_page_that_shows_each_issue_in_turn_is_always_read(library, office, listed):
    await library.watch(following(office, date="{issued}"))
    announce(office, "series", listed)
    await library.run()
    describe(office, "series", "next", heading="The next issue")
    assert (await library.run())["new"] == 1


async def test_a_page_that_lists_documents_is_always_read(library, office):
    await library.watch(following(office, many_files=True))
    announce(office, "meeting")
    await library.run()
    describe(office, "meeting", "meeting", "minutes")
    assert await library.run() == {"new": 1, "unchanged": 1}


@pytest.mark.parametrize("link", ["", '<a class="file" href="/absent.pdf">PDF</a>'])
async def test_a_page_is_read_until_its_document_is_held(library, office, link):
    await library.watch(following(office))
    announce(office, "a"), announce(office, "b")
    office.site["/b.html"] = f"<h1>b</h1>{link}"
    await library.run()
    describe(office, "b", "b")
    assert (await visited(library, office))[1] == ["/", "/b.html", "/b.pdf"]


async def test_pages_are_forgotten_after_a_day(library, office):
    await library.watch(following(office))
    announce(office, "a")
    await library.run()
    count = sa.select(sa.func.count()).select_from(detail_pages)
    for later, left in ((KEPT_SECONDS - 600, 1), (KEPT_SECONDS, 0)):
        await library.write(forget_old_pages, time.time() + later)
        assert await library.read(lambda db: db.scalar(count)) == left


@pytest.mark.parametrize(
    "page",
    [
        "Something went wrong. Please try again later.",
        f"<nav>{'Menu ' * 400}</nav><h1>Service unavailable</h1><p>We are working on it.",
    ],
    ids=["bare", "in the site's frame"],
)
async def test_an_error_page_is_a_failure_and_no_record(library, office, page):
    await library.watch(following(office))
    announce(office, "a"), announce(office, "b")
    describe(office, "a", "a", heading="Access denied")
    await library.run()
    office.site["/b.html"] = page
    assert await library.run(whole=True) == {"unchanged": 1, "failed": 1}
    assert "b.html: it gave an error page" in (await library.log("failed"))[0]["reason"]
    office.site["/b.html"] = "<title>b | Maintenance</title><h1>b</h1>No text yet. Check back soon."
    assert "failed" not in await library.run(whole=True)
