"""The ways by which a reader comes to a record."""

import pytest
from lxml import html

from accessio.cli.commands.robustify import work_on_links
from accessio.demo.bulletins import bulletin
from accessio.services.ingest.review import decisions
from accessio.services.publisher.browsing import pages
from tests.support.cited import article
from tests.support.public_face import catch_up, visitor_of

pytestmark = pytest.mark.anyio


async def read(client, path):
    page = html.fromstring((await client.get(path)).raise_for_status().text)
    page.make_links_absolute(f"http://here{path.removeprefix('http://here')}")
    return page


def titles(page):
    return [heading.text_content() for heading in page.iter("h3")]


async def test_lists_and_runs_have_only_what_is_public(library, office, monkeypatch):
    monkeypatch.setattr(pages, "ON_A_PAGE", 2)
    for n in range(1, 7):
        office.publish(str(n), f"Bulletin No. {n}", f"May 5, {2018 + n}")
    await library.watch(office.source(name="Harbour Office"))
    await library.run()
    for record_id in (1, 2, 3, 5, 6):
        await library.staff(decisions.approve, record_id)
    await library.staff(decisions.edit, 3, changes={"access": "staff"})
    await library.staff(decisions.edit, 6, changes={"title": "Bulletin No. 60, a draft"})
    await catch_up(library)
    async with visitor_of(library, staff=True) as client:
        first = await read(client, "/published/sources/reports/")
        second = await read(client, first.find(".//a[@rel='next']").get("href"))
        assert titles(first) + titles(second) == [f"Bulletin No. {n}" for n in (6, 5, 2, 1)]
        assert titles(await read(client, "/published/sources/reports/?year=2021")) == titles(second)
        serial = first.find(".//aside//a").get("href")
        run = (await read(client, serial)).text_content()
        assert "Not here: nos. 3–4" in run and "draft" not in run
        own = (await client.get(f"/api/v1/serials/{serial.rpartition('/')[2]}")).json()
        assert (own["title"], own["issues"], own["gaps"]) == ("Bulletin", 6, ["nos. 6–59"])

        await library.watch(office.source(name="Harbour Office", access="staff"))
        for path in ("/published/", "/published/harvesters", "/published/sources/reports/", serial):
            said = (await client.get(path, headers={"Accept": "text/html"})).text
            assert "Harbour Office" not in said and "Bulletin" not in said


@pytest.mark.parametrize("either_database", ["sqlite"], indirect=True)
async def test_a_dead_link_leads_to_a_record_or_a_snapshot(library, office):
    site = office.site
    site["/cited/"] = article("tides")
    pdf = bulletin("Tides", ["See", site.url("/cited/")], [1] * 6, "2024")
    office.publish("a.pdf?edition=1", "Tides", body=pdf)
    await library.watch(office.source(robustify=True))
    await library.run()
    await work_on_links(library.context)
    await catch_up(library)
    async with visitor_of(library) as public:

        async def found(path):
            url = site.url(path).replace("http:", "https:")
            page = html.fromstring((await public.get("/published/find", params={"url": url})).text)
            return page.findtext(".//h2"), [a.get("href") for a in page.iterfind(".//h3/a")]

        assert [(await found(path))[1] for path in ("/cited", "/a.pdf?edition=1")] == [[], []]
        await library.staff(decisions.approve)
        await catch_up(library)
        landing = "/published/records/1.html"
        assert await found("/A.pdf?edition=1&utm_medium=mail") == ("We have it", [landing])
        assert await found("/a.pdf?edition=2") == ("This may be it", [landing])
        _, (snapshot,) = await found("/cited")
        assert snapshot.startswith("/memento/") and snapshot in (await public.get(landing)).text

        await library.staff(decisions.edit, changes={"access": "description"})
        assert (await found("/cited"))[1] == []
        assert "/memento/" not in (await public.get(landing)).text
        closed = await public.get("/published/find", params={"url": site.url("/a.pdf?edition=1")})
        assert "Only the description is public" in closed.text and "1.pdf" not in closed.text
        for odd in ("\0", "http://[", "x" * 5000, "javascript:alert(1)", "%ff.%ff/%ff"):
            answer = await public.get("/published/find", params={"url": odd})
            assert answer.status_code < 500 and 'href="javascript' not in answer.text


@pytest.mark.parametrize("either_database", ["sqlite"], indirect=True)
async def test_a_dead_link_to_an_items_own_page_leads_to_its_record(library, office):
    office.publish("a", "Tides").path = "/papers/7.html;jsessionid=A1"
    await library.watch(office.source(document=office.site.url("/a.pdf"), review=False))
    await library.run()
    await catch_up(library)
    async with visitor_of(library) as public:
        page = await read(public, f"/published/find?url={office.site.url('/papers/7.html')}")
        assert titles(page) == ["Tides"]
