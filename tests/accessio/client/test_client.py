import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from accessio import client as api
from accessio.shared.records.captures import document_key
from tests.accessio.preservation.holdings import flip
from tests.support.installation import eventually
from tests.support.site import Reply
from tests.system.cluster.publications import document, publish, row

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
JSON = {"Content-Type": "application/json"}


def test_it_imports_none_of_the_server():
    code = "import sys, accessio.client; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "accessio.client" in loaded
    assert not {"sqlalchemy", "fastapi", "pydantic", "accessio.shared"} & set(loaded.split())


def test_a_tour(client, served, source_id, site, tmp_path, monkeypatch):
    monkeypatch.setattr(api, "PAGE_ITEMS", 2)
    publish(site, 5)
    run = client.wait(client.push_rows(source_id, (row(site.origin, n) for n in range(5))))
    assert (run.status, run.new) == ("done", 5)
    assert len(list(client.run_log(run.id, "new"))) == len(list(client.run_log(run.id))) == 5
    assert [each.id for each in client.runs(source_id)] == [run.id]
    assert client.source(source_id) in client.sources()

    first, second, *rest = client.records(source=source_id, order="oldest")
    assert client.edit(first, title="Mended").title == "Mended"
    with pytest.raises(api.Conflict, match="after you opened it"):
        client.approve(first)
    assert client.approve(first.id).status == "approved"
    assert client.undo(client.reject(second)).status == "pending"
    decided = client.decide("approve", [*rest, 9999])
    assert (len(decided.done), [refusal.id for refusal in decided.refused]) == (3, [9999])
    assert [r.id for r in client.records(source=source_id, status="pending")] == [second.id]

    (own := tmp_path / "own.pdf").write_bytes(document(77))
    sha256 = client.upload(second.id, own).sha256
    assert client.download(second.id, tmp_path / "got.pdf").read_bytes() == document(77)
    flip(served.installation.folder / "data/store" / document_key(sha256))
    with pytest.raises(api.ApiError, match="damaged"):
        client.download(second.id, tmp_path / "bad.pdf")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["got.pdf", "own.pdf"]
    assert sha256 in client.take_down([second.id], "By order")[0].files


def test_errors_have_types_codes_and_messages(client, served):
    with pytest.raises(api.NotFound, match="no record 9999") as raised:
        client.record(9999)
    assert (raised.value.status, raised.value.code) == (404, "not_found")
    with pytest.raises(api.BadInput, match="should be a date"):
        next(client.records(date_from="May"))
    with api.Client(str(served.base_url), "wrong") as stranger, pytest.raises(api.NotAllowed):
        stranger.start_run("any")


def test_a_query_in_the_path_is_kept(site):
    site["/api/v1/alerts"] = '{"items": []}'
    with api.Client(site.origin, "token") as far:
        list(far.each("/alerts?state=open", dict, source="a"))
    assert site.paths() == ["/api/v1/alerts?state=open&limit=500&source=a"]


def test_a_lost_answer_does_not_repeat_the_call(client, served, source_id, site, monkeypatch):
    monkeypatch.setattr(api, "FIRST_PAUSE_SECONDS", 0)
    path = f"/api/v1/sources/{source_id}/rows"

    def gateway(seen):
        key = {"Idempotency-Key": seen.headers["Idempotency-Key"]}
        answer = served.post(path, content=seen.body, headers=key)
        lost = site.paths().count(seen.path) < 3
        return Reply("Gateway time-out", 504) if lost else Reply(answer.content, 202)

    site[path] = gateway
    with api.Client(site.origin, "token") as far:
        run_id = far.push_rows(source_id, [{"title": "Once"}])
    client.wait(run_id)
    assert [run.id for run in client.runs(source_id)] == [run_id]

    site["/api/v1/records/1"] = Reply("<h1>Down</h1>", 503)
    with api.Client(site.origin, "token", retries=1) as far, pytest.raises(api.Unavailable):
        far.record(1)


def keyed(served, key, path="/api/v1/tokens", **options):
    options = {"json": {"name": key, "scopes": ["read"]}} | options
    return served.post(path, headers={"Idempotency-Key": key, **options.pop("by", {})}, **options)


def test_the_description_has_the_key_on_every_change_and_the_form_of_errors(served):
    served.get("/openapi.json")
    described = served.get("/openapi.json").json()
    for path, operations in described["paths"].items():
        for method, operation in operations.items():
            names = [parameter["name"] for parameter in operation.get("parameters", ())]
            is_change = method not in ("get", "head", "options") and path.startswith("/api/v1/")
            assert names.count("Idempotency-Key") == is_change, (method, path)
            assert "422" not in operation["responses"]
    schemas, refusal = described["components"]["schemas"], served.get("/api/v1/records/x").json()
    assert list(refusal) == schemas["ErrorAnswer"]["required"]
    assert list(refusal["error"]) == schemas["Error"]["required"]


@pytest.mark.parametrize(
    ("call", "parts", "status", "words"),
    [
        ("GET /records?sorce=a", {}, 422, "no parameter 'sorce'. Did you mean 'source'?"),
        ("POST /sources/a/runs?rechek=1", {}, 422, "Did you mean 'recheck'?"),
        ("GET /records?source=absent", {}, 404, "There is no source 'absent'"),
        ("GET /runs?source=absent", {}, 404, "There is no source 'absent'"),
        ("GET /records?date_from=2025-30-11", {}, 422, "should be a date such as"),
        ("GET /record", {}, 404, "no route GET /api/v1/record."),
        ("GET /records/1/approve", {}, 405, "no route GET /api/v1/records/1/approve."),
        ("POST /records/1/approve", {"content": "{}", "headers": FORM}, 422, "curl --json"),
        ("POST /records/1/approve", {"content": "{a}", "headers": JSON}, 422, "at character 2"),
        ("POST /records/1/approve", {"json": {"revison": 1}}, 422, "revison: There is no such"),
        ("POST /holdings", {"files": {"file": b"a.pdf"}}, 422, "not a form"),
        ("PUT /sources/a", {"json": {"id": "b"}}, 422, "names 'a', but the source's `id` is 'b'"),
    ],
)
def test_an_ordinary_mistake_is_named(served, call, parts, status, words):
    method, path = call.split()
    answer = served.request(method, f"/api/v1{path}", **parts)
    assert answer.status_code == status
    assert words in answer.json()["error"]["message"]


def test_calls_with_one_key_are_done_once(served):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: keyed(served, "once"), range(8)))
    assert {answer.status_code for answer in answers} <= {201, 409}
    again = keyed(served, "once")
    assert again.headers["Idempotent-Replayed"] == "true"
    assert {answer.text for answer in answers if answer.is_success} == {again.text}
    assert [t["name"] for t in served.get("/api/v1/tokens").json()["items"]].count("once") == 1
    for path in (served.installation.folder / "data").glob("accessio.db*"):
        assert again.json()["token"].encode() not in path.read_bytes()


def test_a_key_belongs_to_one_call_of_one_token(served):
    assert keyed(served, "own", json={"name": ""}).status_code == 422
    first = keyed(served, "own")
    assert first.status_code == 201
    for other in ({"json": {"name": "other", "scopes": ["read"]}}, {"path": "/api/v1/takedowns"}):
        assert keyed(served, "own", **other).json()["error"]["code"] == "key_reused"
    assert keyed(served, "k" * 256).json()["error"]["code"] == "bad_input"

    made = served.post("/api/v1/tokens", json={"name": "second", "scopes": ["admin"]}).json()
    second = {"Authorization": f"Bearer {made['token']}"}
    assert keyed(served, "own", by=second).json()["id"] != first.json()["id"]
    served.delete(f"/api/v1/tokens/{made['id']}")
    eventually(lambda: served.get("/api/v1/tokens", headers=second).status_code == 401)
    assert keyed(served, "own", by=second).status_code == 401
