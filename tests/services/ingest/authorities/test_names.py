"""Names checked against the library's list and outside services, and matches remembered."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.running import drain
from accessio.services.ingest.authorities import answers, decisions, own_list, views
from accessio.services.ingest.authorities.forms import key_of, keys_of_heading, near_key
from accessio.services.ingest.authorities.list_files import Entry, read_list
from accessio.services.ingest.identity.quarantine import end_quarantine
from accessio.services.ingest.review import decisions as review
from accessio.shared.errors import BadInput
from accessio.shared.records.mods import check_mods
from tests.support.authority_services import LOC, serve_loc, serve_reconciliation
from tests.support.drafts import assert_valid
from tests.support.journal import HOUR, Issue
from tests.support.office import codes

pytestmark = pytest.mark.anyio

LIST = b"""Name,URI,Variants
"Example, Ann, 1950-",n 00000009,Annie Example|Ann Former
"Twin, Kim, 1931-",,
"Twin, Kim, 1988-",,
Sample Statistics Office (Nowhere),,
"""


async def settle(library):
    await drain(library.context, ["ingest"], {"CheckNames", "LookUpName"})


async def import_list(library, data=LIST):
    await library.write(own_list.replace_list, own_list.index_list(data, "names.csv"))
    await settle(library)


async def names(library, record_id=1):
    return await library.read(views.names_of_record, record_id)


async def confirm(library, name, heading=None, uri="", record=None):
    return await library.write(decisions.confirm, name, heading, uri, "staff", record)


async def test_the_list_matches_flags_and_can_be_taken_away(either_database, library):
    await library.push([Issue(1, "Ann Former; Kim Twin; The Sample Statistics Office")])
    before = await library.record()
    assert ("unmatched_name" not in codes(before), await names(library)) == (True, [])
    await import_list(library)
    record = await library.record()
    assert record["names"] == [
        "Example, Ann, 1950-",
        "Kim Twin",
        "Sample Statistics Office (Nowhere)",
    ]
    assert f'authority="naf" valueURI="{LOC}n00000009"' in check_mods(record["mods"])
    assert "<displayForm>Ann Former</displayForm>" in record["mods"]
    assert [r["id"] for r in await library.records(flag="unmatched_name")] == [1]
    assert [len(name["candidates"]) for name in await names(library)] == [1, 2, 1]
    first = await library.read(own_list.search_list, "twi", 0, 1)
    second = await library.read(own_list.search_list, "twi", int(first["next"]), 1)
    assert (second["items"][0]["heading"], second["next"]) == ("Twin, Kim, 1988-", None)
    await import_list(library)
    assert (await library.record())["revision"] == record["revision"]
    await import_list(library, b"Name\nNobody\n")
    assert (await library.record())["mods"] == before["mods"]
    await library.write(own_list.replace_list, own_list.Indexed())
    await settle(library)
    assert (await library.record())["flags"] == before["flags"]


async def test_matched_records_are_valid_mods(library, corpora):
    await import_list(library)
    await library.push([Issue(1, "Ann Former; Sample Statistics Office")])
    mods = (await library.record())["mods"]
    assert mods.count("<name authority=") == 2
    assert_valid(corpora, mods)


async def test_a_match_is_remembered_and_forgotten(either_database, library):
    await import_list(library)
    await library.push([Issue(n, "A. Example") for n in (1, 2, 3)])
    await library.staff(review.approve, 3)
    (offered,) = (await names(library))[0]["candidates"]
    match = await confirm(library, "A. Example", offered["heading"], offered["uri"], 1)
    await library.push([Issue(4, "Example, A.")])
    found = await library.records()
    assert [r["names"] == [offered["heading"]] for r in found] == [True, True, False, True]
    assert [r["id"] for r in await library.records(flag="unmatched_name")] == [3]
    assert (await library.record())["history"][-1]["actor"] == "staff"

    await confirm(library, "A. Example", offered["heading"], offered["uri"], 3)
    record = await library.record(3)
    assert (record["status"], record["version"], record["published_version"]) == ("pending", 2, 1)
    await library.write(decisions.forget, match["id"])
    assert len(await library.records(flag="unmatched_name")) == 4
    assert "valueURI" not in (await library.record(4))["mods"]
    assert (await library.record(3))["status"] == "approved"  # it is again as it was approved
    await confirm(library, "A. Example")
    assert [r["id"] for r in await library.records(flag="unmatched_name")] == [3]


@pytest.mark.parametrize(
    ("confirmed", "other"),
    [
        ("Professor Bo Lee", "Lee, Bo"),
        ("Di O'Neil", "Di ONeil"),
        ("Di ONeil", "Di O'Neil"),
        ("Di Kealoha", "Di Keʻaloha"),
    ],
)
async def test_a_match_reaches_other_forms_of_the_name(library, confirmed, other):
    await import_list(library)
    await library.push([Issue(1, other)])
    await confirm(library, confirmed, "The heading")
    assert (await library.record())["names"] == ["The heading"]


async def test_matches_and_edits_outlast_each_other_and_a_revision(library):
    await import_list(library)
    await library.push([Issue(1, "Ann Example; Bo Sample; Di Wrong")])
    await library.staff(review.edit, changes={"names": ["Example, Ann, 1950-", "Bo Sample"]})
    await confirm(library, "Bo Sample", "Sample, Bo, 1975-", "n00000002", 1)
    await library.push([Issue(1, "Ann Example; Bo Sample; Di Wrong", "Revised")])
    record = await library.record()
    assert (record["title"], record["names"]) == (
        "Revised",
        ["Example, Ann, 1950-", "Sample, Bo, 1975-"],
    )
    assert (record["mods"].count(">editor<"), record["mods"].count("valueURI")) == (2, 2)
    assert [name["name"] for name in await names(library)] == ["Ann Example", "Bo Sample"]


async def test_a_check_brings_in_nothing_that_staff_passed_over(library):
    await library.push([Issue(n, title="Good") for n in range(1, 12)])
    await library.push([Issue(n, title="Sign in") for n in range(1, 12)])
    await library.write(end_quarantine, "reports", False)
    await import_list(library)
    assert {(r["title"], *r["names"]) for r in await library.records()} == {
        ("Good", "Example, Ann, 1950-")
    }


async def test_services_propose_and_one_out_of_reach_means_not_checked(
    either_database, library, site, monkeypatch
):
    monkeypatch.setenv("ACCESSIO_LOC_URL", site.origin)
    site["/authorities/names/suggest2/"] = "<html>Down for maintenance</html>"
    await import_list(library)
    await library.write(own_list.choose_services, True, serve_reconciliation(site))
    await library.push([Issue(1, "Bo Sample; Cy Placeholder; Di Unknown; Ann Example")])
    await settle(library)
    states = [name["state"] for name in await names(library)]
    assert states == ["not_checked", "unmatched", "not_checked", "matched"]
    assert "name_not_checked" in codes(await library.record())

    serve_loc(site)
    await library.write(answers.renew_due, time.time() + HOUR)
    await settle(library)
    assert "name_not_checked" not in codes(await library.record())
    assert [[c["uri"] for c in name["candidates"]] for name in (await names(library))[:3]] == [
        [f"{LOC}n00000001", f"{LOC}n00000002"],
        ["https://register.example/people/P7"],
        [],
    ]
    asked = len(site.requests)
    await library.push([Issue(2, "Sample, Bo")])
    await settle(library)
    assert len(site.requests) == asked
    assert "unmatched_name" in codes(await library.record(2))
    assert not any("Example" in f"{seen.path} {seen.body}" for seen in site.requests)


@pytest.mark.parametrize(
    ("written", "heading", "matches"),
    [
        ("Ann Example", "Example, Ann, 1950-", True),
        ("Dr. Ann Example", "Example, Ann.", True),
        ("ANN EXAMPLE", "Example, Ann, b. 1950", True),
        ("Jose Muestra Ejemplo", "Muestra Ejemplo, José, 1927-2014", True),
        ("Jan van der Voorbeeld", "Voorbeeld, Jan van der", True),
        ("Bo B. Sample, Jr.", "Sample, Bo B., Jr., 1929-1968", True),
        ("Sample JK", "Sample, J. K. (Jo Kim)", True),
        ("Di O’Specimen", "O'Specimen, Di", True),
        ("Food & Drug Office", "Food and Drug Office (Nowhere)", True),
        ("Bo Sample", "Sample, Bo, Jr.", False),
        ("Li Wei", "Li, Wei", False),
        ("A. Example", "Example, Ann", False),
        ("Example, Ann, 1900-1950", "Example, Ann, 1950-", False),
        ("Labor Office (Elsewhere)", "Labor Office (Nowhere)", False),
        ("Statistics Office", "Statistics Office 2000", False),
    ],
)
def test_what_counts_as_the_same_name(written, heading, matches):
    assert (key_of(written) in keys_of_heading(heading)) is matches


@given(st.text(max_size=60))
def test_any_heading_matches_itself(text):
    assert key_of(text) in keys_of_heading(text)
    assert near_key(text) != key_of(text)


@pytest.mark.parametrize(
    "text",
    [
        'Name,URI,Variants\n"Example, Ann",n00000009,A. Example\n',
        "Our names\n\nauthorizedHeading;LCCN;See from\nExample, Ann;n 00000009;A. Example\n",
        f"Last name\tFirst name\tid\tAlias\nExample\tAnn\t{LOC}n00000009\tA. Example\n",
        f'name,heading,url\nA. Example,"Example, Ann",https{LOC[4:]}n00000009.html\n',
        "Name,Preferred language,Authorized by,Alternate email,Link text,URI,Alt names\n"
        '"Example, Ann",English,Desk,ann@example.org,Home,n00000009,A. Example\n',
        "Name,First name,LCCN,Alias,Dates\nExample,Ann,n00000009,A. Example,n/a\n",
        "Name,Surname,LCCN,Alias,Used for\nAnn,Example,n00000009,A. Example,N/A\n",
        'Name,Surname,LCCN,Alias\n"Example, Ann",Example,n00000009,A. Example\n',
        f'Name,URI,Alias\n"Example, Ann",{LOC}n00000009 http://viaf.example/9,A. Example\n',
        'skos:prefLabel,LCCN,skos:altLabel\n"Example, Ann",n00-9,A. Example\n',
    ],
)
def test_a_list_as_libraries_keep_it(text):
    expected = Entry("Example, Ann", f"{LOC}n00000009", ("A. Example",))
    assert read_list(text.encode("utf-16"), "names.csv") == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "Name\nExample, Ann,\nSample, Bo C., Jr.\n",
        'Our authors\n\nName\n"Example, Ann"\n"Sample, Bo C., Jr."\n',
        "Our authors\nKept by the desk\nName\nExample, Ann\nSample, Bo C., Jr.\n",
        'Name,\n"Example, Ann",\nSample, Bo C., Jr.\n',
        "Last name,First name,Middle name,Suffix\nExample,Ann,,\nSample,Bo,C.,Jr.\n",
    ],
)
def test_a_name_is_read_whole(text):
    headings = [entry.heading for entry in read_list(text.encode(), "names.csv")]
    assert headings == ["Example, Ann", "Sample, Bo C., Jr."]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ann Example\nBo Sample\n", "needs a first row with the heading “Name”"),
        ("Name,URI\n", "no names"),
        ("Name\nExample,Ann\nSample,Bo\n", "holds a comma in quotes"),
        ("Name,URI\nAnn,\nBo,javascript:alert(1)\n", "row 2.*not a web address"),
        ("Name,URI\n,n00000009\n", "row 1.*no name"),
        ("Name\n" + "x" * 501, "at most 500"),
    ],
)
def test_a_faulty_list_is_refused_with_its_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        read_list(text.encode(), "names.csv")


def test_the_command_imports_and_lists(installation, tmp_path):
    (path := tmp_path / "names.csv").write_bytes(LIST)
    assert installation.json("names", "import", path) == [{"names": 4}]
    (found,) = installation.json("names", "list", "form")
    assert found["heading"] == "Example, Ann, 1950-"
