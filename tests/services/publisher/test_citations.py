"""Versions, tombstones and the other things that keep a citation good."""

import time
from email.utils import formatdate

import pytest
from lxml import etree, html

from accessio.services.ingest.preservation import takedowns
from accessio.services.ingest.review import decisions
from accessio.shared.public.arks import ark_of
from accessio.shared.public.settings import PublicSettings
from accessio.shared.records.mods import check_mods
from tests.support.documents import make_pdf
from tests.support.public_face import catch_up, move_clock, visitor_of

pytestmark = pytest.mark.anyio
RECORD = "/published/records/1"
ARK = ark_of(PublicSettings(ark_naan="99999"), 1)
METADATA = {
    "titleInfo": [{"title": "{title}"}],
    "originInfo": {"publisher": "Harbour Office"},
    "relatedItem": {"@type": "series", "titleInfo": {"title": "Tide papers"}},
}


def day(offset):
    return time.strftime("%Y-%m-%d", time.gmtime(time.time() + offset * 86400))


@pytest.fixture(autouse=True)
def _with_arks(monkeypatch):
    monkeypatch.setenv("ACCESSIO_ARK_NAAN", "99999")


@pytest.fixture
async def pdfs(library, office, monkeypatch):
    """Of a record's versions: approved 30 days ago, rejected, approved 10 days ago, and waiting."""
    office.publish("a", "Tides <b>No. 1</b>")
    await library.watch(office.source(metadata=METADATA))
    made = [make_pdf(figure) for figure in range(4)]
    acts = (decisions.approve, decisions.reject, decisions.approve, None)
    for pdf, days, act in zip(made, (-30, -20, -10, 0), acts, strict=True):
        move_clock(monkeypatch, days)
        office.site["/a.pdf"] = pdf
        await library.run(recheck=True)
        if act:
            await library.staff(act)
    await catch_up(library)
    return made


@pytest.fixture
async def public(library):
    async with visitor_of(library) as client:
        yield client


async def statuses(public, ending):
    return [(await public.get(f"{RECORD}/versions/{n}{ending}")).status_code for n in (1, 2, 3, 4)]


async def test_each_approved_version_keeps_its_address(library, pdfs, public):
    for ending in (".html", ".pdf", ".xml", ".ris", "/files/1.pdf", "/thumbnail.jpg"):
        assert await statuses(public, ending) == [200, 404, 200, 404]
    old = await public.get(f"{RECORD}/versions/1.pdf")
    assert (old.content, (await public.get(f"{RECORD}.pdf")).content) == (pdfs[0], pdfs[2])
    assert old.links["successor-version"]["url"].endswith("/versions/3.html")
    page = html.fromstring((await public.get(f"{RECORD}/versions/1.html")).text)
    notice = " ".join(page.find_class("notice")[0].text_content().split())
    assert "Version 3 took its place on" in notice and "new file from the publisher" in notice
    assert "superseded" not in (await public.get(f"{RECORD}.html")).text

    async def led(path, **options):
        return (await public.get(path, **options)).headers["Location"].partition(RECORD)[2]

    gate = (await public.get(f"{RECORD}.pdf")).links["timegate"]["url"]
    for days, number in ((-30, 1), (-11, 1), (-10, 3), (5, 3)):
        assert await led(gate, params={"on": day(days)}) == f"/versions/{number}.pdf"
    assert (await public.get(gate, params={"on": day(-31)})).status_code == 404
    assert (await public.get(gate, params={"on": "20 July"})).status_code == 400
    for days, number in ((-99, 1), (-15, 1), (0, 3)):
        asked = {"Accept-Datetime": formatdate(time.time() + days * 86400, usegmt=True)}
        assert await led(gate, headers=asked) == f"/versions/{number}.pdf"
    timemap = (await public.get(old.links["timemap"]["url"])).text
    assert timemap.count('memento"') == 2 and old.headers["Memento-Datetime"] in timemap
    assert await led(f"/{ARK}") == ".html"
    assert await led(f"/{ARK.replace(':', ':/')}.v1") == "/versions/1.html"
    assert "what: Tides" in (await public.get(f"/{ARK}?info")).text
    assert (await public.get(f"/{ARK}x")).status_code == 404


@pytest.mark.parametrize("either_database", ["sqlite"], indirect=True)
async def test_a_landing_page_serves_scholar_signposting_and_dpla(pdfs, public):
    answer = await public.get(f"{RECORD}.html")
    page, own = html.fromstring(answer.text), f"http://here{RECORD}"
    tags = {meta.get("name"): meta.get("content") for meta in page.iter("meta")}
    assert page.findtext(".//h1") == tags["citation_title"]
    assert tags["citation_author"] == tags["citation_technical_report_institution"]
    assert (tags["citation_publication_date"], tags["citation_pdf_url"]) == (
        "2023/05/05",
        f"{own}.pdf",
    )
    assert answer.links["cite-as"]["url"] == f"http://here/{ARK}"
    assert (await public.get(answer.links["item"]["url"])).links["collection"][
        "url"
    ] == f"{own}.html"
    linkset = (await public.get(answer.links["linkset"]["url"])).json()["linkset"][0]
    assert linkset["item"] == [{"href": f"{own}.pdf", "type": "application/pdf"}]
    for form in linkset["describedby"]:
        assert (await public.get(form["href"])).headers["Content-Type"].startswith(form["type"])
    ris = (await public.get(f"{RECORD}.ris")).text.splitlines()
    assert (ris[0], ris[-1]) == ("TY  - RPRT", "ER  - ") and f"UR  - http://here/{ARK}.v3" in ris
    mods = (await public.get(f"{RECORD}/versions/3.xml")).content
    check_mods(mods.decode())
    assert etree.fromstring(mods).findtext("{*}identifier[@type='ark']") == ARK
    assert f"{own}/thumbnail.jpg" in (await public.get(f"{RECORD}.ttl")).text
    assert (await public.get(page.find(".//img").get("src"))).headers[
        "Content-Type"
    ] == "image/jpeg"
    assert (await public.get("/published/register/changed")).status_code == 404, "it is off"


@pytest.mark.parametrize("either_database", ["sqlite"], indirect=True)
async def test_what_was_closed_or_withdrawn_stays_out_of_view(library, office, pdfs, public):
    async def after(act, **details):
        await library.staff(act, **details)
        await catch_up(library)
        return await statuses(public, ".pdf")

    async def everything():
        find = f"/published/find?url={office.site.url('/a.pdf')}"
        paths = (f"{RECORD}.html", f"{RECORD}/versions/1.html", f"/{ARK}?info", "/published/", find)
        return "".join([(await public.get(path)).text for path in paths])

    assert await after(decisions.edit, changes={"embargo": "2999-01-01"}) == [403, 404, 403, 404]
    assert await statuses(public, "/thumbnail.jpg") == [403, 404, 403, 404]
    assert await after(decisions.undo) == [200, 404, 200, 404]
    assert await after(decisions.withdraw, note="For staff's eyes") == [410] * 4
    tombstone = (await public.get(f"{RECORD}.html")).text
    assert "Tides" in tombstone and "withdrew" in tombstone and "eyes" not in tombstone
    assert (await public.get(RECORD, headers={"Accept": "*/*"})).json()["error"]["code"] == "gone"
    assert await after(decisions.undo) == [200, 404, 200, 404]

    await after(decisions.withdraw)
    await after(decisions.edit, changes={"access": "staff"})
    assert "Tides" not in await everything()
    await after(decisions.edit, changes={"access": None})
    assert await after(decisions.approve) == [410, 404, 410, 200]
    await after(decisions.reject)
    assert "Tides" not in await everything()
    await after(decisions.undo)
    assert "Tides" in await everything()
    await library.write(takedowns.take_down, [1], "A. Example", "A court's order")
    assert "Tides" not in await everything()
