import json
from urllib.parse import urlsplit

import pytest

from accessio.shared.sources.listing import FEED_COLUMNS, listing_of_sitemap

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    "name", ["feds-2025", "fomc-calendar", "olc-opinions", "scotus-slip", "treasury-press"]
)
async def test_saved_pages_give_their_expected_rows(corpora, site, walk, name):
    sitemap = json.loads((corpora / f"pages/{name}.sitemap.json").read_bytes())
    real = urlsplit(sitemap["startUrl"][0])
    site[real.path] = (corpora / f"pages/{name}.html").read_bytes()

    walked = await walk(sitemap | {"startUrl": site.url(real.path)})

    rows = json.loads(json.dumps(walked.rows).replace(site.origin, f"https://{real.netloc}"))
    lines = (corpora / f"pages/{name}.rows.jsonl").read_bytes().splitlines()
    assert rows == [json.loads(line) for line in lines]
    assert walked.complete
    assert len(site.requests) == 1


def test_real_sitemaps_import_and_the_faulty_ones_name_their_fault(corpora):
    paths = list((corpora / "sitemaps").glob("*.json"))
    faults = {p.stem: listing_of_sitemap(p.read_text("utf-8"), p.name).faults() for p in paths}

    drafts = {name: " ".join(found) for name, found in faults.items() if found}
    assert len(faults) == 20
    assert drafts.keys() == {"china-statistics-regions", "goodreads-click", "tripadvisor-click"}
    assert "'city' names the parent 'province'" in drafts["china-statistics-regions"]
    assert "INSERT_GOODREADS_URL_HERE" in drafts["goodreads-click"]


async def test_a_real_feed(corpora, site, walk):
    site["/press.xml"] = (corpora / "pages/fed-press.xml").read_bytes()

    rows = (await walk({"feed": site.url("/press.xml")})).rows

    assert len(rows) == 20
    assert tuple(rows[0]) == FEED_COLUMNS
    assert rows[0]["title"].endswith("risk management guidance")
    assert rows[0]["link"].endswith("/bcreg20261113a.htm")
    assert (rows[0]["date"], rows[-1]["date"][:10]) == ("2026-11-13T21:15:00+00:00", "2026-09-25")


async def test_a_real_api_page_leads_to_the_next(corpora, site, walk):
    text = (corpora / "pages/govinfo-crec.json").read_text("utf-8")
    site["/first"] = text.replace("https://api.govinfo.gov", site.origin)

    walked = await walk({"api": site.url("/first")})

    assert len(walked.rows) == 10
    assert walked.rows[0]["packageId"] == "CREC-2018-04-02"
    assert site.paths()[1].endswith("?offset=10&pageSize=10")
    assert "HTTP 404" in walked.problems[0]
