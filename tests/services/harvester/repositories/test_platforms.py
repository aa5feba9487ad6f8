"""Repositories as their platforms really answer."""

import base64
import json

import pytest

from accessio.services.harvester.repositories.wording import Wording
from accessio.shared.records.mods import describe
from accessio.shared.records.mods.reading import parse_mods
from accessio.shared.sources.source import parse_source
from tests.services.harvester.repositories.schemas import assert_valid
from tests.services.harvester.repositories.test_parsing import drafted
from tests.support.documents import page
from tests.support.installation import eventually
from tests.support.repositories import NAMESPACES, Repository, url, urlset
from tests.support.repository_platforms import (
    LICENCE,
    landing_page,
    serve_digital_commons,
    serve_dspace,
    serve_journal,
)
from tests.support.site import Reply


def test_files_and_fields_arrive_and_what_does_not_is_said(installation, site, corpora):
    dspace, commons = serve_dspace(site), serve_digital_commons(site)

    def harvested(name, harvest=None, **keys):
        if harvest:
            source = {"id": name, "robustify": False, "harvest": harvest, **keys}
            client.post("/api/v1/sources", content=json.dumps(source)).raise_for_status()
        client.post(f"/api/v1/harvests/{name}/runs").raise_for_status()

        def ended():
            view = client.get(f"/api/v1/harvests/{name}").json()
            return view if view["stage"] in ("done", "failed") else None

        view = eventually(ended, 120)
        records = client.get("/api/v1/records", params={"source": name}).json()["items"]
        return view, records and client.get(f"/api/v1/records/{records[0]['id']}").json()

    with installation.serve() as client:
        item = site.pages["/items/5f0c"]
        site["/items/5f0c"] = Reply(status=403)
        view, record = harvested("dspace", dspace)
        assert (view["format"], view["failed"], record["sha256"]) == ("dim", 1, None)
        assert "403" in view["failures"][0]
        site["/items/5f0c"] = item
        view, record = harvested("dspace")
        assert view["failed"] == 0 and record["sha256"]
        said = describe(record["mods"])
        assert (said.date, said.publisher, said.host) == ("1998-05", "Harbour Board", "Reports;7")
        assert (said.subjects, said.rights_uri) == (["Tides"], LICENCE)
        assert_valid(corpora, record["mods"])

        site["/items/5f0c"] = landing_page()
        view, record = harvested("bare", {"url": dspace, "format": "mods"})
        assert not record["sha256"] and "offers no PDF" in str(record["flags"])
        site["/items/5f0c"] = Reply(status=410)
        view, record = harvested("late", {"url": dspace, "format": "mods"}, review=False)
        assert record["status"] == "pending" and "tried again" in str(record["flags"])
        site["/items/5f0c"] = landing_page()
        view, record = harvested("late")
        assert record["status"] == "approved" and "tried again" not in str(record["flags"])
        down_once = iter([Reply(status=404)])
        site["/items/5f0c"] = lambda _: next(down_once, page())
        view, record = harvested("fitful", {"url": dspace, "format": "mods"})
        assert (view["failed"], record["sha256"]) == (1, None)
        view, record = harvested("fitful")
        assert not record["sha256"] and "offers no PDF" in str(record["flags"])
        view, record = harvested("marc", {"url": dspace, "format": "marc"})
        assert (view["failed"], record) == (1, []) and "gave no record" in view["failures"][0]

        view, record = harvested("journal", serve_journal(site), headers={"X-Key": "sesame"})
        assert all(s.headers["X-Key"] == "sesame" for s in site.requests if s.path[:3] == "/j/")
        assert record["sha256"] and describe(record["mods"]).rights_uri == LICENCE

        wording = {"accessCondition": {"value": "Ask us."}, "originInfo": {"publisher": "Us"}}
        view, record = harvested(
            "commons", commons, metadata=wording, filenames="{title}_{yyyy}.pdf", date="{day}"
        )
        said = describe(record["mods"])
        assert (view["format"], record["filename"]) == ("oai_dc", "Dunes_2012.pdf")
        assert (said.rights, said.publisher) == ("Ask us.", "Us") and record["sha256"]
        assert "not used: date." in view["notes"][0]


def test_what_a_harvest_cannot_use_of_a_template_is_named():
    metadata = {
        "originInfo": {"publisher": "Us", "place": "Portland"},
        "accessCondition": {"@type": "restriction on access", "value": "Closed."},
        "language": ["eng"],
        "genre": "{kind}",
    }
    wording = Wording.of(
        parse_source({"id": "a", "harvest": "https://a.example", "metadata": metadata})
    )
    assert wording.values == {"originInfo": "Us", "language": "eng"}
    assert wording.unused == [
        f"metadata.{name}" for name in ("originInfo (in part)", "accessCondition", "genre")
    ]


def test_dublin_core_becomes_the_mods_that_cataloguers_expect(corpora):
    draft = drafted(
        "publisher Press", "date.created 2021", "date.available 2023", "format application/pdf",
        "source Coastal Studies; Vol. 3 No. 2 (2021); 10-25", "source 2049-3630",
        "identifier doi:10.5555/7", "identifier 2020-2021", "language en_US",
        "description.abstract About.",
    )  # fmt: skip
    assert_valid(corpora, draft.mods)
    mods = parse_mods(draft.mods)
    expected = {
        "originInfo/publisher": "Press",
        "originInfo[1]/dateIssued": "2021",
        "physicalDescription/internetMediaType": "application/pdf",
        "relatedItem[@type='host']/titleInfo/title": "Coastal Studies",
        "relatedItem/identifier[@type='issn']": "2049-3630",
        "identifier[@type='doi']": "10.5555/7",
        "language/languageTerm[@authority='rfc5646']": "en-US",
        "abstract": "About.",
    }
    assert {path: mods.findtext(path, namespaces=mods.nsmap) for path in expected} == expected
    assert describe(mods).identifiers == ["10.5555/7", "2020-2021"]
    assert [flag.code for flag in draft.flags] == ["missing_field", "no_document"]


@pytest.mark.parametrize(
    ("dates", "date"),
    [
        ('<o eventType="digitization"><i>2015</i></o><o><i>1920</i></o>', "1920"),
        ('<o><i point="end">1929</i><i point="start">1920</i></o>', "1920"),
        ('<o><i point="start">1920</i><i point="end" keyDate="yes">1929</i></o>', "1920"),
        ("<o><i>2015</i><c>1920</c><m:dateCaptured>2015</m:dateCaptured></o>", "1920"),
        ("<o><i>2015</i><c>1920</c></o>", "2015"),
    ],
)
def test_the_date_is_the_publications(dates, date):
    for short, name in {"o": "originInfo", "i": "dateIssued", "c": "dateCreated"}.items():
        dates = dates.replace(f"<{short}", f"<m:{name}").replace(f"</{short}", f"</m:{name}")
    said = describe(drafted(mods=dates).mods)
    assert (said.date, said.date_text) == (date, date)


@pytest.mark.parametrize(("times", "result"), [(1, (6, 0, 0, 0)), (2, (5, 0, 0, 1))])
def test_a_repeat_does_not_count_towards_the_stated_size(harvest, site, times, result):
    repository, left = Repository(site, count=6), [times]

    def shifted(arguments, text):
        if "resumptionToken" not in arguments or not left[0]:
            return text
        left[0] -= 1
        return text.replace("3</", "2</").replace("2020-01-04", "2020-01-03")

    repository.spoil = shifted
    assert harvest(repository.url) == result
    assert ("only 5 of the 6" in harvest.said) == (times == 2)


def test_a_plain_sitemap_of_lists_is_followed_with_the_password(harvest, site):
    def guarded(page):
        expected = "Basic " + base64.b64encode(b"reader:pw").decode()
        return lambda seen: page if seen.headers["Authorization"] == expected else Reply(status=401)

    for name in "ab":
        site[f"/{name}"] = guarded(name)
        site[f"/list-{name}.xml"] = guarded(urlset("resourcelist", [url(site.url(f"/{name}"))]))
    lists = "".join(url(site.url(f"/list-{name}.xml")) for name in "ab")
    site["/all.xml"] = guarded(f"<urlset {NAMESPACES}>{lists}</urlset>")
    assert harvest(site.url("/all.xml").replace("//", "//reader:pw@")) == (2, 0, 0, 0)
    assert harvest.files == {"a": b"a", "b": b"b"}
