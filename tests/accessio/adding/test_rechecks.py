"""A document that a crawl brought is watched at the publisher's, like any other."""

import pytest

from accessio.client import Client
from tests.support.documents import make_pdf
from tests.support.installation import eventually


@pytest.fixture
def http(installation):
    with installation.serve() as client:
        yield client


def test_a_recheck_asks_the_publisher_and_not_our_own_warc(http, site):
    site["/"] = '<a href="/a.pdf">Tides</a> <a href="/b.pdf">Weirs</a> <a href="/c.pdf">Locks</a>'
    for name in "abc":
        site[f"/{name}.pdf"] = make_pdf(name)
    api = Client(str(http.base_url), http.headers["Authorization"].split()[1])
    source = {"id": "agency", "document": "{url}", "metadata": {"titleInfo": "{title}"}}
    http.post("/api/v1/sources", json=source).raise_for_status()
    plan = {"seed_list": site.url(), "pdf_source": "agency"}
    http.put("/api/v1/crawl-plans/agency", json=plan).raise_for_status()
    http.post("/api/v1/crawl-plans/agency/crawls").raise_for_status()
    with api:
        eventually(lambda: list(api.runs("agency")))
        assert api.wait(next(api.runs("agency")).id).new == 3

        site["/a.pdf"] = make_pdf("corrected")
        del site.pages["/b.pdf"]
        run = api.wait(api.start_run("agency", recheck=True))
        assert (run.revised, run.unchanged) == (1, 1)
        assert "404" in http.get(f"/api/v1/runs/{run.id}/log").text
        (revised,) = (record for record in api.records(source="agency") if record.version == 2)
        assert not revised.files[0].arrival
