"""Schemathesis against the served API. Its bodies name made-up hosts, hence the isolation.

For a longer run: SCHEMATHESIS_EXAMPLES=50 pytest tests/system/guards/test_isolated.py -k api
"""

import os
import subprocess

import pytest

from tests.support.installation import Installation
from tests.support.site import Site
from tests.support.tools import python_tool
from tests.system.guards.holdings import stock
from tests.system.guards.isolation import require_isolation
from tests.system.guards.odd_calls import BODIES, odd_calls

EXAMPLES = os.environ.get("SCHEMATHESIS_EXAMPLES")
# An outside host's failure is a 502, and is no fault of ours.
CONFIGURATION = """
[checks]
enabled = false
[checks.not_a_server_error]
enabled = true
expected-statuses = ["2xx", "3xx", "4xx", "502"]
"""
# Half of the calls go to what exists, so that they get past "not found".
HOOKS = """
import schemathesis
from hypothesis import strategies

schemathesis.openapi.media_type("application/pdf", strategies.binary().map(b"%PDF-1.7".__add__))
HELD = {"source_id": "reports", "plan_id": "reports"}


@schemathesis.hook
def before_call(context, case, **options):
    values = case.path_parameters or {}
    if len(repr((values, case.query, case.body))) % 2:
        for name in values:
            if name.endswith("_id") and name != "token_id":
                values[name] = HELD.get(name, 1)
"""


def schemathesis():
    return python_tool("schemathesis", "schemathesis==4.1.4") / "schemathesis"


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def client(request, tmp_path_factory):
    require_isolation()
    installation = Installation(tmp_path_factory.mktemp(request.param))
    if request.param == "postgres":
        installation.settings["database_url"] = request.getfixturevalue("postgres").fresh_url()
    with Site() as site, installation.serve() as client:
        stock(client, site)
        yield client
    assert "Traceback" not in (installation.folder / "serve.log").read_text()


def test_odd_values_are_no_server_error(client):
    failed = []
    for method, url, body in odd_calls(client.get("/openapi.json").json()):
        headers = {"Content-Type": "application/json", "Connection": "close"}
        if client.request(method, url, content=body, headers=headers).status_code in (500, 503):
            failed.append(f"{method} {url} {body}")
    for route, body in BODIES.items():
        method, path = route.split()
        answer = client.request(method, f"/api/v1{path}", json=body)
        if answer.status_code in (404, 422):
            failed.append(f"{route} is no good call: {answer.text}")
    assert not failed, "\n".join(failed)


@pytest.mark.timeout(0 if EXAMPLES else 300)
def test_generated_calls_are_no_server_error(client, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION)
    (tmp_path / "hooks.py").write_text(HOOKS)
    done = subprocess.run(
        [
            *(schemathesis(), "run", f"{client.base_url}/openapi.json"),
            *("--header", f"Authorization: {client.headers['Authorization']}"),
            *("--phases", "fuzzing", "--max-examples", EXAMPLES or "2", "--seed", "1"),
            *("--no-shrink", "--no-color"),
            *("--suppress-health-check", "all", "--continue-on-failure"),
            # It would revoke the token that makes the calls.
            *("--exclude-name", "DELETE /api/v1/tokens/{token_id}"),
        ],
        cwd=tmp_path,
        env=os.environ | {"SCHEMATHESIS_HOOKS": "hooks", "PYTHONPATH": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    (tmp_path / "schemathesis.log").write_text(done.stdout)
    assert done.returncode == 0, done.stdout
    assert client.get("/api/v1/me").is_success
