"""Sources, runs and review by REST."""

import io
import zipfile

import pytest

from accessio.services.ingest.review.differences import file_changes
from accessio.shared.records.files import File
from tests.support.documents import make_pdf
from tests.support.installation import eventually


@pytest.fixture
def api(either_database, installation):
    with installation.serve("harvester", "transformer", "renderer", "ingest") as client:
        client.base_url = client.base_url.join("/api/v1")
        yield client


def run(api, **options):
    path = f"/runs/{api.post('/sources/reports/runs', params=options).json()['run_id']}"
    eventually(lambda: api.get(path).json()["status"] != "running")
    return api.get(path).json()


def titles(api, **search):
    return [record["title"] for record in api.get("/records", params=search).json()["items"]]


def test_from_a_source_to_a_reviewed_revision(api, office, installation):
    office.publish("a", "Wages in Łódź", "May 1, 2023")
    office.publish("b", "Café prices", "November 2022")
    office.publish("c", "Café wages", "June 3, 2023", body=b"<html>Sign in</html>")
    preview = api.post("/sources/preview", json={"source": office.source()}).json()
    assert len(preview["records"]) == 3
    assert api.post("/sources", json=office.source()).status_code == 201
    assert api.post("/sources", json=office.source()).status_code == 409
    first = run(api)
    assert (first["status"], first["new"], first["failed"]) == ("done", 2, 1)
    (failure,) = api.get(f"/runs/{first['id']}/log?outcome=failed").json()["items"]
    assert failure["row_number"] == 3

    assert titles(api, q="CAFE wages") == titles(api, flag="no_document") == ["Café wages"]
    assert titles(api, date_from="2022-11-01", date_to="2023-05") == [
        "Café prices",
        "Wages in Łódź",
    ]
    page = api.get("/records?order=date&limit=2").json()
    assert titles(api, order="date", after=page["next"]) == ["Café prices"]
    counts = api.get("/records/counts").json()
    assert (counts["sources"], counts["flags"]["no_document"]) == ({"reports": 3}, 1)

    refused = api.put("/records/3/file", content=b"not a PDF")
    assert refused.status_code == 422 and "PDF" in refused.json()["error"]["message"]
    assert api.put("/records/3/file", content=(pdf := make_pdf())).json()["flags"] == []
    assert api.get("/records/3/file").content == pdf
    assert api.get("/records/3/file", headers={"Range": "bytes=0-4"}).content == b"%PDF-"
    beyond = api.get("/records/3/file", headers={"Range": "bytes=99999999-"})
    assert (beyond.status_code, beyond.json()["error"]["code"]) == (416, "bad_input")
    assert beyond.headers["Content-Range"].startswith("bytes */")

    assert api.patch("/records/1", json={"revision": 1, "title": "<b>Wages</b>"}).is_success
    clash = api.post("/records/1/approve", json={"revision": 1})
    assert clash.status_code == 409 and "edited by test admin" in clash.json()["error"]["message"]
    assert api.patch("/records/1", json={"date": "sometime"}).status_code == 422
    assert api.patch("/records/1", json={"filename": "../x.pdf"}).status_code == 422
    assert api.put("/records/1/file", files={"file": make_pdf()}).status_code == 422
    downloaded = api.get("/records/1/mods").text
    assert "\n    <title>&lt;b&gt;Wages" in downloaded
    assert api.patch("/records/1", json={"mods": downloaded}).json()["revision"] == 2
    exported = installation.json("export", "out", "--all")[0]["mods"]
    assert (installation.folder / exported).read_text() == downloaded

    chosen = [{"id": number} for number in (1, 2, 9)]
    decided = api.post("/records/decisions", json={"action": "approve", "records": chosen}).json()
    assert [refusal["id"] for refusal in decided["refused"]] == [9]
    api.post("/records/decisions", json={"action": "undo", "records": decided["done"]})
    assert titles(api, status="approved") == []

    api.post("/records/1/approve")
    office.site["/a.pdf"] = make_pdf(figure="7.5")
    assert installation.json("run", "reports", "--recheck", status=1)[0]["revised"] == 1
    (passage,) = api.get("/records/1/changes").json()["text"]
    assert (passage["leading"], passage["removed"], passage["added"]) == ("Growth was", "a", "7.5")
    actions = [entry["action"] for entry in api.get("/records/1").json()["history"]]
    assert actions == ["created", "edited", "approved", "undone", "approved", "revised"]


def test_source_edits_are_versions_and_secrets_stay_hidden(api, office, installation):
    source = office.source(headers={"X-Key": "s3cret"}, cron="0 9 * * 1", timezone="Asia/Tokyo")
    shown = api.post("/sources", json=source)
    assert "s3cret" not in shown.text + api.get("/sources/reports/file").text
    assert shown.json()["next_run_at"].endswith("T00:00:00Z")
    edited = shown.json()["definition"] | {"name": "Renamed"}
    assert api.put("/sources/reports?version=1", json=edited).json()["version"] == 2
    assert api.put("/sources/reports?version=1", json=edited).status_code == 409
    office.publish("a")
    run(api)
    assert office.site.requests[0].headers["X-Key"] == "s3cret"
    assert api.post("/sources/reports/rollback?version=1").json()["name"] == "reports"
    assert api.post("/sources/reports/pause").json()["next_run_at"] is None
    reader = {"Authorization": f"Bearer {installation.token('read')}"}
    assert api.post("/records/1/approve", headers=reader).status_code == 403
    assert api.get("/records", headers={"Authorization": ""}).status_code == 401


def test_source_names_are_those_of_the_latest_versions(api, office):
    api.put("/sources/reports", json=office.source(name="Reports")).raise_for_status()
    api.put("/sources/reports", json=office.source(name="Rapports d’été")).raise_for_status()
    odd = office.source(id="nameless", fields={"note": "a\0b"})
    api.put("/sources/nameless", json=odd).raise_for_status()
    assert api.get("/source-names").json() == {"nameless": "nameless", "reports": "Rapports d’été"}


def test_the_files_of_a_search_come_as_a_zip(api, office, installation):
    def download(**search):
        archive = zipfile.ZipFile(io.BytesIO(api.get("/records/files.zip", params=search).content))
        return {name: archive.read(name) for name in archive.namelist()}

    for day, name in enumerate("abc", 1):
        office.publish(name, f"Wages {name}", f"May {day}, 2023")
    office.publish("d", "Prices", "May 4, 2023", body=b"<html>Sign in</html>")
    api.post("/sources", json=office.source())
    run(api)
    expected, pdfs = {}, {}
    for record in api.get("/records").json()["items"]:
        name, path = (
            f"{record['s3_path'].strip('/')}/{record['filename']}",
            f"/records/{record['id']}",
        )
        expected[name.replace(".pdf", ".xml")] = api.get(f"{path}/mods").content
        if record["sha256"]:
            expected[name], pdfs[name] = api.get(f"{path}/file").content, record["sha256"]
    assert download() == expected and len(expected) == 7
    assert len(download(q="wages", date_from="2023-05-02")) == 4
    assert download(status="approved") == {}
    assert api.get("/records/files.zip?source=misspelt").status_code == 404

    damaged, missing, _ = pdfs
    next(installation.folder.rglob(f"{pdfs[damaged]}.pdf")).write_bytes(b"flipped")
    next(installation.folder.rglob(f"{pdfs[missing]}.pdf")).unlink()
    files = download()
    problems = files.pop("PROBLEMS.txt").decode()
    assert expected.keys() - files.keys() == {damaged, missing}
    assert damaged in problems and missing in problems


def test_changes_to_further_files_are_named():
    def files(*given):
        return {
            n: File(number=n, sha256=digest, size=1, url=None, label=label)
            for n, digest, label in given
        }

    old = files((1, "a", ""), (2, "b", "Tables"), (3, "c", "Draft"), (4, "d", ""), (6, "f", "Map"))
    new = files((1, "x", ""), (2, "y", "Tables"), (3, "c", "Agenda"), (5, "e", "Minutes"))
    assert [(one["label"], one["change"]) for one in file_changes(old, new | {6: old[6]})] == [
        ("Tables", "replaced"),
        ("Agenda", "renamed"),
        ("File 4", "removed"),
        ("Minutes", "added"),
    ]
