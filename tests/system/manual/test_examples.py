"""The manual's source files are checked and its Python is run, with this machine for every host."""

import ast
import inspect
import json
import re

import pytest
import yaml

from accessio.cli.session import source_file
from accessio.client import Client
from accessio.shared.fetching import FetchError
from accessio.shared.sources.source import Source
from tests.support.installation import Installation, eventually
from tests.support.office import Office
from tests.support.paths import ROOT
from tests.support.site import Site
from tests.system.manual.examples import blocks

SECRET = "a secret that only this test knows"
SITEMAP = {
    "_id": "list",
    "startUrl": ["https://publisher.example/"],
    "selectors": [
        {"id": name, "type": f"Selector{kind}", "selector": name, "parentSelectors": ["_root"]}
        for kind, names in (
            ("Link", "title article agenda minutes attachment"),
            ("Text", "date authors heading issue meeting"),
        )
        for name in names.split()
    ],
}
HISTORY = [
    {
        "op": "core/column-split",
        "columnName": "title",
        "mode": "separator",
        "separator": ":",
        "maxColumns": 2,
    }
]
# What an example that shows only some keys leaves unsaid.
REST = {"id": "example", "document": "https://publisher.example/a.pdf"}
LISTINGS = {"sitemap", "feed", "api", "harvest"}
NOT_SOURCES = {"externalRules"}  # settings of the Prometheus adapter


@pytest.mark.parametrize("example", blocks("yaml"), ids=str)
def test_a_source_example_passes_the_template_check(example, tmp_path):
    keys = yaml.safe_load(example.text)
    if keys.keys() <= NOT_SOURCES:
        return
    if keys.keys().isdisjoint(Source.model_fields):
        keys = {"metadata": {"titleInfo": "A title", **keys}}
    if keys.keys().isdisjoint(LISTINGS):
        keys["sitemap"] = "list.json"
    if "id" not in keys:
        keys = REST | {"metadata": {"titleInfo": "A title"}} | keys
    for key, content in (("sitemap", SITEMAP), ("refine", HISTORY)):
        if isinstance(keys.get(key), str):
            (tmp_path / keys[key]).write_text(json.dumps(content))
    (path := tmp_path / "example.json").write_text(json.dumps(keys))
    assert not source_file(str(path)).faults()


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.yaml")), ids=lambda path: path.name)
def test_an_example_file_passes_the_template_check(path):
    assert not source_file(str(path)).faults()


@pytest.mark.parametrize("example", blocks("json"), ids=str)
def test_a_json_example_is_json(example):
    assert json.loads(example.text)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("served"), webhook_secret=SECRET)
    with Site() as site, installation.serve() as http:
        http.office, http.installation = Office(site), installation
        http.origin, http.token = str(http.base_url), http.headers["Authorization"].split()[1]
        with Client(http.origin, http.token) as client:
            client.save_source(http.office.source())
        yield http


@pytest.fixture
def run_python(served, monkeypatch, tmp_path):
    """Runs a page's example with the variables that it takes as given, and returns its own."""
    monkeypatch.chdir(tmp_path)
    for name, value in served.installation.variables.items():
        monkeypatch.setenv(name, value)

    async def run(page, origin=served.origin, **given):
        (example,) = (example for example in blocks("python") if example.page == page)
        text = re.sub(r"https?://[^/\"']+", origin.rstrip("/"), example.text)
        code = compile(text, str(example), "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if inspect.iscoroutine(running := eval(code, given)):
            await running
        return given

    return run


def test_every_python_example_is_run_below():
    pages = [example.page for example in blocks("python")]
    assert pages == ["alerts.md", "api.md", "architecture.md", "webhooks.md"]


@pytest.mark.anyio
async def test_the_client_approves_and_downloads(served, run_python, tmp_path):
    served.office.publish("a")
    await run_python("api.md", token=served.token)
    assert (tmp_path / "report_20230505.pdf").read_bytes() == served.office.site.pages["/a.pdf"]


@pytest.mark.anyio
async def test_the_fetcher_downloads(run_python, site, tmp_path):
    site["/a.pdf"] = b"%PDF-"
    await run_python("architecture.md", site.origin, path=tmp_path / "got.pdf")
    assert (tmp_path / "got.pdf").read_bytes() == b"%PDF-"


@pytest.mark.parametrize("transient", [True, False])
def test_a_fetch_error_answers_to_its_first_name(transient):
    assert FetchError("No answer", transient=transient).passing is transient


@pytest.mark.anyio
async def test_a_call_is_signed_and_an_event_verified(served, run_python, site):
    site["/hook"] = "Thanks"
    wish = {"kind": "webhook", "address": site.url("/hook"), "events": ["record.approved"]}
    subscription = served.post("/api/v1/subscriptions", json=wish).raise_for_status().json()
    served.office.publish("b", date="June 6, 2023")
    row = {"title": "Pushed", "title-href": served.office.site.url("/b.pdf"), "date": "2023-06-06"}
    body = json.dumps([row]).encode()

    signed = await run_python("webhooks.md", secret=SECRET.encode(), source_id="reports", body=body)
    call = served.build_request(
        "POST", "/api/v1/sources/reports/rows", content=body, headers=signed["headers"]
    )
    del call.headers["Authorization"]
    run_id = served.send(call).raise_for_status().json()["run_id"]
    with Client(served.origin, served.token) as client:
        client.wait(run_id)
        record = client.approve(next(client.records(status="pending")))

    (call, *_) = eventually(lambda: site.requests)
    given = {"secret": subscription["secret"], "body": call.body, "headers": dict(call.headers)}
    assert (await run_python("alerts.md", **given))["event"]["data"]["id"] == record.id
