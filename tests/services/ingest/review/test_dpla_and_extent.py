from accessio.shared.records.mods import check_mods
from accessio.shared.records.mods.fields import values_of
from tests.support.installation import eventually
from tests.support.sample_publisher import Publisher, papers

API = "/api/v1"


def test_the_dpla_flag_is_only_for_those_who_feed_it_and_the_extent_is_the_files(
    either_database, installation, site
):
    installation.settings |= {"public_url": "https://library.example", "feeds_dpla": "true"}
    with installation.serve() as client:
        Publisher(site, papers()[:3]).add_as_source(client)
        client.patch(f"{API}/records/1", json={"title": ""}).raise_for_status()
        assert client.get(f"{API}/records/counts").json()["flags"]["dpla"] == 3

    del installation.settings["feeds_dpla"]
    with installation.serve() as client:
        flagged = f"{API}/records/matches?flag="
        eventually(lambda: client.get(f"{flagged}dpla").json()["count"] == 0)
        assert client.get(f"{flagged}any").json()["count"] == 1
        assert client.get(f"{API}/records/counts").json()["flags"] == {"any": 1, "missing_field": 1}

        outgoing = client.get(f"{API}/records/2/mods").text
        assert values_of(check_mods(outgoing))["extent"] == ["1 page"]
        record = client.patch(f"{API}/records/2", json={"mods": outgoing}).json()
        assert (record["revision"], record["flags"]) == (1, [])
        record = client.patch(f"{API}/records/2", json={"fields": {"extent": "ii, 1 leaf"}}).json()
        assert record["flags"] == []
        assert client.get(f"{API}/records/2/mods").text.count("<extent") == 1
