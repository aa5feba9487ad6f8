import pytest

from accessio.shared.errors import BadInput
from tests.support.repositories import Repository, day, oai_error
from tests.support.site import Reply


@pytest.fixture
def repository(site):
    return Repository(site)


def second_page(arguments):
    return arguments.get("resumptionToken", "").startswith("3 ")


def test_whole_and_then_changes(harvest, repository, site):
    assert harvest(site.url()) == (7, 0, 0, 0)
    assert b"Title 3" in harvest.files["r3.xml"]
    repository.records[:2] = [("r0", day(20), "Revised"), ("r1", day(21), None)]
    repository.asked.clear()
    assert harvest(site.url()) == (0, 1, 1, 0)
    assert repository.asked == [
        {"verb": "ListRecords", "metadataPrefix": "oai_dc", "from": "2020-01-19"}
    ]


def test_a_set_that_gives_nothing_is_named(harvest, repository):
    repository.spoil = lambda asked, text: oai_error("noRecordsMatch") if "set" in asked else text
    assert harvest(repository.url, sets=["thesis"]) == (0, 0, 0, 0)
    assert "The set 'thesis' is empty" in harvest.said


def test_a_pasted_request_gives_the_set_and_a_window_of_one_day(harvest, repository):
    # As some DSpace versions do.
    repository.spoil = lambda asked, text: (
        oai_error("noRecordsMatch") if asked.get("from", 1) == asked.get("until") else text
    )
    pasted = repository.url + "?verb=ListRecords&metadataPrefix=qdc&set=a:b"
    assert harvest(pasted, since="2020-01-02", until="2020-01-02") == (1, 0, 0, 0)
    assert list(harvest.files) == ["r1.xml"]
    assert (repository.asked[-1]["set"], repository.asked[-1]["metadataPrefix"]) == ("a:b", "qdc")


@pytest.mark.parametrize(
    "fault",
    [
        lambda text: text[: text.index("<resumptionToken")],
        lambda text: text[: text.index("<resumptionToken")] + "</ListRecords></OAI-PMH>Fatal error",
        lambda text: text[: text.index("<resumptionToken")] + "</ListRecords></OAI-PMH>",
        lambda text: "<html>Down for maintenance</html>",
        lambda text: Reply(text[:300], headers={"Content-Length": 9000}),
        lambda text: Reply(status=503, headers={"Retry-After": 0}),
        lambda text: Reply(status=503),
        lambda text: Reply(oai_error("badResumptionToken"), 422),
    ],
)
@pytest.mark.parametrize("times", [1, 1000])
def test_a_faulty_page_is_never_the_end(harvest, repository, fault, times):
    left = [fault] * times
    repository.spoil = lambda asked, text: left.pop()(text) if second_page(asked) and left else text
    failed = harvest(repository.url)[3]
    assert (len(harvest.files) == 7) == (failed == 0)
    assert times > 1 or failed == 0
    left.clear()
    assert harvest(repository.url)[3] == 0 and len(harvest.files) == 7


def test_an_outage_is_resumed_at_its_page(harvest, repository):
    repository.spoil = lambda asked, text: Reply(status=502) if second_page(asked) else text
    assert harvest(repository.url) == (3, 0, 0, 1)
    repository.spoil = lambda asked, text: text
    repository.asked.clear()
    assert harvest(repository.url) == (4, 0, 0, 0)
    assert second_page(repository.asked[0])


def test_tokens_that_always_expire_are_got_around_by_dates(harvest, repository):
    repository.spoil = lambda asked, text: (
        oai_error("badResumptionToken") if "resumptionToken" in asked else text
    )
    assert harvest(repository.url) == (7, 0, 0, 0)


def test_one_record_that_breaks_its_page_fails_alone(harvest, repository):
    repository.spoil = lambda asked, text: Reply(status=500) if "Title 4" in text else text
    assert harvest(repository.url) == (6, 0, 0, 1)
    assert "r4" in harvest.said


def test_an_endless_loop_is_left(harvest, repository):
    repository.spoil = lambda asked, text: text.replace('"7"><', '"7">0 0 9<')
    assert harvest(repository.url) == (7, 0, 0, 1)
    assert "loop" in harvest.said and len(repository.asked) < 100


def test_a_repeated_token_is_no_loop(harvest, repository):
    repository.records = [(f"r{n}", day(1), "Title") for n in range(90)]
    served = []

    def by_session(asked, text):
        if asked.get("verb") != "ListRecords":
            return text
        served.append(token := f"{3 * len(served)} 0 9")
        text = repository._text({"verb": "ListRecords", "resumptionToken": token})
        return text.replace(f">{3 * len(served)} 0 9<", ">0 0 9<")

    repository.spoil = by_session
    assert harvest(repository.url) == (90, 0, 0, 0)


@pytest.mark.parametrize("place", [0, 7])
def test_a_record_both_live_and_deleted_is_kept(harvest, repository, place):
    repository.records.insert(place, ("r2", day(10), None))
    assert harvest(repository.url) == (7, 0, 0, 0)
    assert harvest(repository.url, audit=True) == (0, 0, 0, 0)


def test_absence_is_confirmed_before_it_deletes(harvest, repository):
    repository.deletions = "no"
    harvest(repository.url)
    del repository.records[0]
    assert harvest(repository.url) == (0, 0, 0, 0)
    # The list also skips r5, which is still there.
    repository.spoil = lambda asked, text: (
        text.replace(">r5<", ">r6<") if asked["verb"] == "ListRecords" else text
    )
    assert harvest(repository.url, audit=True)[2:] == (1, 0)
    assert "r5.xml" in harvest.files and "r0.xml" not in harvest.files


def test_an_unknown_format_is_named(harvest, repository):
    repository.spoil = lambda asked, text: (
        oai_error("cannotDisseminateFormat") if "metadataPrefix" in asked else text
    )
    with pytest.raises(BadInput, match="no format 'marc'"):
        harvest(repository.url, format="marc")


def test_dates_at_the_ends_of_the_calendar(harvest, repository):
    assert harvest(repository.url, since="9999-12-31", until="9999-12-31") == (0, 0, 0, 0)
    assert harvest(repository.url, since="0001-01-01T00:00:00+05:00") == (7, 0, 0, 0)
