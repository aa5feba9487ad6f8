"""An operator's ordinary mistakes. Each is refused, with a remedy that works."""

import shutil
from pathlib import Path

import pytest

from tests.support.cited import archive, article, upload
from tests.support.installation import eventually
from tests.support.operator import KILLED, Operator, files_under
from tests.support.pdfs import citing


def collect(operator, office, *names, **keys):
    for name in names:
        office.publish(name)
    return operator.json("run", office.source_file(operator.folder, **keys))[0]


def test_an_emptied_installation_deletes_nothing_from_the_backup(operator, site):
    site["/cited"] = article("tides")
    (operator.folder / "paper.pdf").write_bytes(citing(site.url("/cited")))
    operator.run("robustify", "paper.pdf", "--out", "robust")
    operator.run("backup", "backup")
    before = files_under(operator.folder / "backup")
    assert {path.parts[1] for path in before if len(path.parts) > 1} >= {"documents", "snapshots"}
    operator.lose_database(), operator.lose_store()
    assert "accessio restore" in operator.refusal("backup", "backup")
    assert files_under(operator.folder / "backup") == before
    operator.run("restore", "backup")
    operator.run("backup", "backup")


def test_a_rebuilt_database_does_not_replace_the_only_copy_of_the_accounts(operator, office):
    collect(operator, office, "a", headers={"X-Key": "hunter2-hunter2"})
    operator.run("user", "add", "head")
    operator.run("token", "create", "repository")
    operator.run("backup", "backup")
    operator.lose_database()
    operator.run("rebuild")
    assert "accessio restore" in operator.refusal("backup", "backup")
    operator.lose_database()
    said = operator.run("restore", "backup").stderr
    assert "head" in said and "repository" in said
    assert operator.json("source", "list")[0]["faults"] == []
    operator.run("backup", "backup")


def test_an_older_database_is_refused_until_it_is_brought_up_to_the_store(operator, office):
    collect(operator, office, "a")
    operator.run("user", "add", "head")
    older = operator.snapshot()
    collect(operator, office, "b")
    operator.run("records", "approve", 2)
    operator.put_back(older)
    office.items.pop(), office.publish("c")
    for words in (
        ["run", "reports"],
        ["verify"],
        ["backup", "backup"],
        ["token", "list"],
        ["serve"],
    ):
        assert "accessio rebuild" in operator.refusal(
            *words, *["--port", "0"] * (words == ["serve"])
        )
    operator.run("rebuild")
    operator.run("run", "reports")
    assert operator.titles() == {1: "Report a", 2: "Report b", 3: "Report c"}
    assert operator.json("records", "show", 2)[0]["status"] == "approved"
    assert [user["username"] for user in operator.json("user", "list")] == ["head"]
    operator.run("verify")


def test_services_write_nothing_to_a_database_that_is_put_back_under_them(
    tmp_path, office, postgres_url
):
    operator = Operator(tmp_path, database_url=postgres_url)
    collect(operator, office, "a")
    token = operator.token()
    operator.token = lambda: token
    older = operator.snapshot()
    with operator.serve() as client:
        client.post("/api/v1/records/1/approve").raise_for_status()
        eventually(lambda: list(operator.store.glob("manifests/*/1.2.json")))
        operator.put_back(older)
        eventually(lambda: "accessio rebuild" in client.post("/api/v1/records/1/reject").text)
        operator.run("rebuild")
        assert (
            eventually(lambda: client.get("/api/v1/records/1").json().get("status")) == "approved"
        )
        eventually(lambda: client.post("/api/v1/records/1/reject").is_success)


def test_a_store_that_is_not_mounted_is_refused_and_a_lost_one_repaired(operator, office):
    collect(operator, office, "a")
    operator.run("backup", "backup")
    operator.lose_store()
    assert "verify --repair" in operator.refusal("run", "reports")
    assert "verify --repair" in operator.refusal("rebuild")
    operator.run("verify", "--repair", "backup")
    assert collect(operator, office, "b")["new"] == 1


def test_another_installations_store_is_refused(tmp_path, office):
    one, other = Operator(tmp_path / "one"), Operator(tmp_path / "other")
    collect(one, office, "a"), collect(other, office)
    one.run("backup", tmp_path / "backup")
    assert "another installation" in other.refusal("verify", "--repair", tmp_path / "backup")
    other.settings["store_url"] = one.store.as_uri()
    for words in (["run", "reports"], ["rebuild"]):
        assert "another installation" in other.refusal(*words)


@pytest.mark.parametrize("remedy", [["rebuild"], ["restore", "backup"]], ids=lambda words: words[0])
def test_nothing_works_until_a_killed_recovery_has_ended(operator, office, monkeypatch, remedy):
    monkeypatch.setattr("accessio.preservation.rebuilding.RECORDS_AT_ONCE", 2)
    collect(operator, office, "a")
    operator.run("backup", "backup")
    collect(operator, office, *"bcdef")
    operator.run("takedown", 6, "--reason", "By order")
    before = operator.titles()
    operator.lose_database()
    for step in range(2, 60, 3):
        if operator.run(*remedy, status=None, killed_at=step).returncode != KILLED:
            break
        if operator.query("SELECT interruption FROM installation") != [(None,)]:
            assert f"accessio {remedy[0]}" in operator.refusal("run", "reports")
            assert "has not finished" in operator.refusal("records", "list")
        elif operator.query("SELECT id FROM records"):
            break
    assert step > 5
    assert operator.json("run", "reports")[0]["new"] == 0
    assert operator.titles() == before


@pytest.mark.parametrize(
    "moved", [("database_url", "store_url"), ("database_url",), ("store_url",)]
)
def test_the_old_place_refuses_work_after_a_move(tmp_path, office, postgres_url, moved):
    operator = Operator(tmp_path / "operator")
    collect(operator, office, "a")
    operator.run("records", "approve", 1)
    operator.run("backup", "backup")
    old = dict(operator.settings)
    places = {"database_url": postgres_url, "store_url": (tmp_path / "store").as_uri()}
    operator.settings |= {name: places[name] for name in moved}
    operator.run("migrate")
    operator.run("backup", "backup")
    new, operator.settings = operator.settings, old
    for words in (["records", "reject", 1], ["token", "create", "x"], ["rebuild"]):
        assert "This installation has moved" in operator.refusal(*words)
    operator.settings = new
    assert operator.json("records", "list")[0]["status"] == "approved"


def test_every_saved_version_of_a_source_has_its_manifest_without_serve(operator, office):
    collect(operator, office, "a", review=False)
    for keys in ({"name": "Renamed"}, {"name": "Reviewed"}, {"id": "second"}):
        operator.run("source", "add", office.source_file(operator.folder, **keys))
    operator.run("source", "pause", "reports")
    before = operator.json("source", "list")
    operator.lose_database()
    operator.run("rebuild")
    assert operator.json("source", "list") == [view | {"last_run": None} for view in before]
    assert len(operator.query("SELECT * FROM source_versions")) == 4


def test_a_rebuild_brings_back_snapshots_crawls_lists_and_tombstones(operator, office, site):
    site["/cited"], site["/lone"] = article("tides"), article("moss")
    office.publish("a", body=citing(site.url("/cited")))
    collect(operator, office, "b", robustify=True)
    views = ["link-documents", "crawls", "crawl-plans", "crawls/1/captures", "name-matches"]
    views += ["authorities/list", "link-block-list"]

    def seen(client):
        documents = [client.get(f"/api/v1/link-documents/{n}").json() for n in (1, 2, 3, 4)]
        paths = [link["snapshot"]["path"] for each in documents for link in each["links"]]
        anonymous = {"Authorization": ""}
        public = {path: client.get(path, headers=anonymous).status_code for path in paths}
        return documents, public, [client.get(f"/api/v1/{view}").json() for view in views]

    with operator.serve() as client:
        eventually(
            lambda: len(client.get("/api/v1/link-documents?status=done").json()["items"]) == 2
        )
        upload(client, citing(site.url("/cited")), published=True)
        archive(client, site.url("/lone"))
        for method, path, body in (
            ("POST", "records/1/approve", {}),
            ("POST", "records/2/approve", {}),
            ("PUT", "crawl-plans/office", {"json": {"seed_list": site.url()}}),
            ("POST", "crawl-plans/office/crawls", {}),
            ("PUT", "authorities/list", {"content": "Name\nOffice for Statistics\n"}),
            (
                "POST",
                "name-matches",
                {"json": {"name": "Stats", "heading": "Office for Statistics"}},
            ),
            ("POST", "holdings", {"content": site.url("/held.pdf")}),
            ("PUT", "link-block-list", {"json": {"entries": ["example.org"]}}),
        ):
            client.request(method, f"/api/v1/{path}", **body).raise_for_status()
        eventually(lambda: client.get("/published/records/2").is_success)
        client.post("/api/v1/records/2/reject").raise_for_status()
        eventually(lambda: client.get("/api/v1/crawls/1").json()["status"] == "finished")
        eventually(lambda: not operator.query("SELECT id FROM messages WHERE kind LIKE 'Write%'"))
        before = seen(client)
    assert sorted(before[1].values()) == [200, 404]
    operator.run("verify")
    operator.lose_database()
    operator.run("rebuild")
    assert collect(operator, office, "held", robustify=True)["already_held"] == 1
    with operator.serve() as client:
        assert seen(client) == before
        eventually(lambda: client.get("/published/records/2").status_code == 410)
        assert client.get("/published/records/2.pdf").status_code == 410
        listed = client.get("/oai?verb=ListIdentifiers&metadataPrefix=oai_dc").text
        assert listed.count("<header") == 2 and listed.count('status="deleted"') == 1
    operator.run("verify")


def test_a_backup_and_a_restore_keep_no_snapshot_of_a_takedown(operator, office, site):
    site["/cited"] = article("tides")
    office.publish("a", body=citing(site.url("/cited")))
    collect(operator, office, robustify=True)
    operator.run("robustify", "--waiting")
    operator.run("backup", "older")
    shutil.copytree(operator.folder / "older", operator.folder / "backup")
    operator.run("takedown", 1, "--reason", "By order")
    operator.run("backup", "backup")
    operator.lose_database()
    operator.run("restore", "older")
    for store in (operator.store, Path(operator.folder, "backup/store")):
        assert not [*store.glob("snapshots/*/*/*"), *store.glob("documents/*/*")]
    assert not operator.query("SELECT id FROM snapshots")
