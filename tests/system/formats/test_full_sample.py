"""A format 1 installation with some of everything, and its backup. Never remake it.

`expected.json` is what that release's API said of it, and `site.json` its publishers' pages.
Work is queued at each step of the pipeline. `mirror/` and `crawl/` are commands' own folders.
"""

import base64
import json
import shutil
import sqlite3
import tarfile
from contextlib import closing

import pytest

from tests.support.installation import Installation, eventually
from tests.support.operator import Operator, files_under
from tests.support.paths import FIXTURES
from tests.support.repositories import Repository, day
from tests.support.site import Reply, Site

SECRETS = (b"documentkey123", b"harvestpass123", b"harvestkey123", b"headersecret123")


@pytest.fixture
def sample(tmp_path):
    with tarfile.open(FIXTURES / "format-1-full.tar.xz") as archive:
        archive.extractall(tmp_path)
    return Operator(tmp_path)


@pytest.fixture
def expected(sample):
    text = (sample.folder / "expected.json").read_text()
    return json.loads(text.replace("documentkey123", "********"))


@pytest.fixture(autouse=True)
def publishers(sample):
    with Site("127.0.77.1", port=18771) as site:
        for path, content in json.loads((sample.folder / "site.json").read_text()).items():
            site[path] = base64.b64decode(content)
        for path in ("/keyed/k1.pdf", "/keyed/k2.pdf"):
            site[f"{path}?api_key=documentkey123"], site[path] = site.pages[path], Reply("No", 403)
        repository = Repository(site, count=3)
        file = f'<identifier xmlns="http://purl.org/dc/elements/1.1/">{site.url("/h0.pdf")}'
        named = f"Title 0</title>{file}</identifier>"
        repository.spoil = lambda _, text: text.replace("Title 0</title>", named)
        repository.records[1], repository.now = ("r1", day(20), None), day(21)
        yield site


def within(part, whole):
    """`whole`, with only the keys that `part` has: later releases add others."""
    if isinstance(part, dict) and isinstance(whole, dict):
        return {key: within(value, whole.get(key)) for key, value in part.items()}
    if isinstance(part, list) and isinstance(whole, list) and len(part) == len(whole):
        return list(map(within, part, whole))
    return whole


def lasting(value):
    """Without what the passing of time changes."""
    transient = ("next_check_at", "checked_at", "purged_at")
    if isinstance(value, dict):
        return {key: lasting(inner) for key, inner in value.items() if key not in transient}
    return list(map(lasting, value)) if isinstance(value, list) else value


def assert_shows(client, path, expected):
    shown = client.get(f"/api/v1/{path}").raise_for_status().json()
    expected = lasting(expected)
    assert within(expected, shown.get("items", shown)) == expected


def assert_whole(sample, expected, lost=()):
    with sample.serve() as client:
        for record in expected["records"]:
            assert_shows(client, f"records/{record['id']}", record)
        for path in {"name-matches", "authorities/list", "takedowns", "crawls", "users"} - {*lost}:
            assert_shows(client, path, expected[path])
        if "crawls" not in lost:
            assert_shows(client, "crawls/1/captures", expected["captures"])
        if "users" not in lost:
            reader = {"Authorization": f"Bearer {expected['token']}"}
            assert client.get("/api/v1/me", headers=reader).is_success
        for number, status in expected["public"].items():
            address = f"/published/records/{number}"
            eventually(lambda a=address, s=status: client.get(a).status_code == s, 10)
        for link in (link for links in expected["links"].values() for link in links):
            assert client.get(link["snapshot"]["path"]).status_code == 200
        cited = expected["links"]["1"][0]["snapshot"]["path"]
        eventually(lambda: client.get(cited, headers={"Authorization": ""}).status_code == 200, 10)
        said = [client.get(f"/api/v1/{path}").content for path in ("sources", "records")]
        eventually(lambda: not sample.query("SELECT id FROM messages WHERE run_id IS NOT NULL"))
    assert not sample.query("SELECT error FROM messages WHERE due_at IS NULL")
    said += files_under(sample.store / "manifests").values()
    assert not [secret for secret in SECRETS for text in said if secret in text]
    sample.run("verify")


def assert_runs_find_nothing(sample):
    for name in ("reports", "keyed", "repository"):
        (run,) = sample.json("run", name, "--recheck")
        assert (run["new"], run["revised"], run["failed"]) == (0, 0, 0), name


def test_it_opens_and_its_queued_work_runs(sample, expected):
    assert_whole(sample, expected)
    assert set(sample.titles().values()) > {f"Queued {n}" for n in range(1, 7)}
    assert_runs_find_nothing(sample)
    sample.run("backup", "backup")
    sample.run("verify", "--backup", "backup")


@pytest.mark.parametrize("store", ["kept", "upgraded", "lost"])
def test_its_backup_restores(sample, expected, either_database, installation, store):
    if store == "upgraded":
        sample.run("records", "list")
    sample.lose_database()
    if store == "lost":
        sample.lose_store()
    sample.settings["database_url"] = installation.settings.get("database_url")
    sample.run("restore", "backup")
    assert_whole(sample, expected)
    assert_runs_find_nothing(sample)
    sample.run("backup", "backup")


@pytest.mark.parametrize("was_opened", [False, True])
def test_it_rebuilds(sample, expected, was_opened):
    """Format 1 kept no manifests of crawls and names. The first command writes them."""
    if was_opened:
        sample.run("records", "list")
    sample.lose_database()
    said = sample.run("rebuild").stderr
    assert ("has no manifest" in said) != was_opened
    lost = () if was_opened else ("crawls", "name-matches", "authorities/list")
    assert_whole(sample, expected, ("users", *lost))
    assert "accessio restore" in sample.refusal("backup", "backup")


def test_an_older_database_of_format_1_is_brought_up_to_the_store(sample, publishers):
    older = sample.snapshot()
    sample.run("records", "approve", 2)
    sample.put_back(older)
    assert "accessio rebuild" in sample.refusal("run", "reports")
    shutil.rmtree(sample.store / "installation")
    assert "accessio rebuild" in sample.refusal("run", "reports")
    sample.run("rebuild")
    assert sample.json("records", "show", 2)[0]["published_version"] == 2
    assert len(sample.json("user", "list")) == 2


def test_a_number_that_format_1_gave_twice_goes_back_to_its_first_publication(sample):
    with closing(sqlite3.connect(sample.folder / "data/accessio.db")) as database, database:
        database.execute(
            "UPDATE records SET created_at = 1, revision = 1, key_hash = 'other' WHERE id = 11"
        )
        database.execute("UPDATE versions SET title = 'Usurper' WHERE record_id = 11")
    assert "accessio rebuild" in sample.refusal("records", "list")
    assert "now 13" in sample.run("rebuild").stderr
    assert (sample.titles()[11], sample.titles()[13]) == ("Title 0", "Usurper")


def test_the_folders_of_a_harvest_and_a_crawl_go_on(sample, publishers):
    installation = Installation(sample.folder)
    (harvest,) = installation.json("harvest", publishers.url("/oai"), "--out", "mirror")
    assert (harvest["created"], harvest["failed"]) == (0, 0)
    installation.run("crawl", "seeds.txt", "--out", "crawl")
    latest = max(sample.folder.glob("crawl/indexes/*.cdx")).read_text()
    assert latest.count("warc/revisit") == 4
