"""The manual's `curl` commands are run as written, with this machine for every host."""

import json
import re
import shlex
import subprocess

import pytest

from tests.support.documents import make_pdf
from tests.support.installation import Installation, eventually
from tests.support.office import Office
from tests.support.site import Site
from tests.system.manual.examples import blocks

EXAMPLES = [
    example
    for example in blocks("sh", "bash", "console", "")
    if re.search(r"^curl ", example.text, re.MULTILINE)
]
OURS = re.compile(r"https?://(127\.0\.0\.1:8000|localhost:8000|YOUR-HOST)")
OTHERS = re.compile(r"https?://(?!127\.0\.0\.1:)[^/\s\"']+")
TRIMMING = {"op": "core/text-transform", "columnName": "title", "expression": "value.trim()"}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("curl")
    installation = Installation(folder, public_url="https://library.example")
    with Site() as site, installation.serve() as http:
        http.office, http.installation = Office(site), installation
        http.office.publish("a")
        site["/hook"] = site["/inbox"] = "Thanks"
        site["/2026.pdf"] = make_pdf(figure="2026")
        rows = f"title,url\nUploaded,{site.url('/2026.pdf')}\n"
        files = {"rows.csv": rows, "export.csv": rows, "history.json": json.dumps([TRIMMING])}
        files["reports.yaml"] = json.dumps(http.office.source())
        for name, text in files.items():
            (installation.folder / name).write_text(text)
        (installation.folder / "paper.pdf").write_bytes(make_pdf())
        yield http


def answers(served, example):
    """Runs each command in turn. A run that one starts is awaited, and is `$RUN` in the next."""
    text = OURS.sub(str(served.base_url).rstrip("/"), example.text.replace("\\\n", ""))
    lines = OTHERS.sub(served.office.site.origin, text).splitlines()
    setup = [f"TOKEN={served.headers['Authorization'].split()[1]}"]
    setup.append('curl() { command curl -q -sS --fail-with-body --noproxy "*" "$@"; }')
    setup += (line for line in lines if re.match(r"\w+=", line))
    for command in (line for line in lines if line.startswith("curl ")):
        script = ["bash", "-uc", "\n".join([*setup, command])]
        done = subprocess.run(script, cwd=served.installation.folder, capture_output=True)
        assert done.returncode == 0, (command, done.stdout, done.stderr)
        if started := re.search(rb'^\{"run_id":"(\w+)"', done.stdout):
            run = finished(served, started[1].decode())
            assert (run["status"], run["failed"]) == ("done", 0), (command, run)
            setup.append(f"RUN={shlex.quote(run['id'])}")
        yield done.stdout.decode()


def finished(served, run_id):
    eventually(lambda: served.get(f"/api/v1/runs/{run_id}").json()["status"] != "running")
    return served.get(f"/api/v1/runs/{run_id}").json()


@pytest.fixture(scope="module")
def tour(served):
    """It speaks of record 1, so it goes first."""
    (example,) = (example for example in EXAMPLES if example.page == "api.md")
    return list(answers(served, example))


def test_the_tour_ends_with_an_approved_record_and_its_files(served, tour):
    *_, approved, _, mods = tour
    assert json.loads(approved)["status"] == "approved"
    assert "<title>Report a</title>" in mods
    downloaded = served.installation.folder / "report.pdf"
    assert downloaded.read_bytes() == served.office.site.pages["/a.pdf"]


@pytest.mark.parametrize("example", [e for e in EXAMPLES if e.page != "api.md"], ids=str)
def test_a_curl_example_succeeds(served, tour, example):
    pushed_to = {"id": "reports", "document": "{url}", "metadata": {"titleInfo": "{title}"}}
    served.put("/api/v1/sources/reports", json=pushed_to).raise_for_status()
    said = list(answers(served, example))
    assert said
    assert all(said)
