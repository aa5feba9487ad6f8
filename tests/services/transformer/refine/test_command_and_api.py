import json
import subprocess
import sys

from tests.services.transformer.refine.histories import addition, step, transform
from tests.support.installation import eventually

ROWS = "id;title\n1;  atlas \n2;=1+1\n"
TIDY = [transform("title", "value.trim().toTitlecase()")]


def files(installation, steps, rows=ROWS):
    (installation.folder / "history.json").write_text(json.dumps(steps))
    (installation.folder / "rows.csv").write_text(rows, "utf-16")
    return "history.json", "rows.csv"


def test_the_command_prints_csv_or_rows(installation):
    given = files(installation, TIDY)
    assert installation.run("refine", *given).stdout == "id,title\n1,Atlas\n2,'=1+1\n"
    assert installation.json("refine", *given, "--numbers") == [
        {"id": "1", "title": "Atlas"},
        {"id": "2", "title": "=1+1"},
    ]
    assert installation.json("refine", given[0], "--check") == [{"ok": True, "steps": 1}]


def test_the_command_names_a_step_that_is_left_out_or_refused(installation):
    given = files(installation, [transform("name", "value"), *TIDY])
    done = installation.run("refine", *given, status=1)
    assert "Step 1 (core/text-transform) is left out: there is no column 'name'" in done.stderr
    assert "1,Atlas" in done.stdout
    installation.run("refine", *given, "--check", status=1)
    files(installation, [*TIDY, step("recon")])
    assert "Step 2 (core/recon)" in installation.run("refine", given[0], "--check", status=2).stderr


def test_the_real_history_in_jython_is_refused(installation, corpora):
    done = installation.run("refine", corpora / "openrefine/omeka-jython.json", "--check", status=2)
    assert "Step 1 (core/column-addition): it is written in Jython" in done.stderr


def test_the_command_stops_a_regex_that_would_never_end(installation):
    given = files(installation, [transform("a", "value.match(/(a|aa)+/)")], f"a\n{'a' * 90}!\n")
    impatient = (
        "from accessio.services.transformer.refine import limits; limits.SECONDS = 1;"
        "from accessio.cli.main import main; raise SystemExit(main())"
    )
    command = [sys.executable, "-c", impatient, "refine", *given]
    done = subprocess.run(command, cwd=installation.folder, capture_output=True, text=True)
    assert done.returncode == 2
    assert "Step 1 (core/text-transform) took more than 1 seconds" in done.stderr


def test_the_api_previews_saves_and_runs_a_history(installation):
    installation.settings["child_memory_mb"] = 300
    with installation.serve() as client:

        def post(path, steps):
            return client.post(path, data={"history": json.dumps(steps)}, files={"rows": ROWS})

        tried = post("/api/v1/refine/preview", TIDY).json()
        assert [tried[when]["rows"][0]["title"] for when in ("before", "after")] == [
            "  atlas ",
            "Atlas",
        ]
        assert post("/api/v1/refine", TIDY).text == "id,title\r\n1,Atlas\r\n2,'=1+1\r\n"
        assert post("/api/v1/refine", [transform("absent", "value")]).status_code == 422
        doubling = [transform("title", "value + value", repeat=True, repeatCount=99)]
        assert "more than 300 MB" in post("/api/v1/refine", doubling).json()["error"]["message"]
        assert client.post("/api/v1/refine", headers={"Authorization": ""}).status_code == 401

        source = {"id": "pushed", "metadata": {"titleInfo": "{heading}"}, "robustify": False}
        refused = client.post("/api/v1/sources", json=source | {"refine": [step("recon")]})
        assert "refine: Step 1 (core/recon)" in refused.json()["error"]["message"]
        history = json.dumps([*TIDY, addition("heading", "title", "value + ' ' + cells.id.value")])
        client.post("/api/v1/sources", json=source | {"refine": history}).raise_for_status()
        client.post(
            "/api/v1/sources/pushed/rows", json=[{"id": 7, "title": "atlas"}]
        ).raise_for_status()
        (record,) = eventually(lambda: client.get("/api/v1/records").json()["items"])
        assert record["title"] == "Atlas 7"


def test_a_separator_inside_a_quoted_heading_says_nothing_of_the_layout(installation):
    for heading, kept in (('id,"a, b"', " x"), ('id, "a, b"', "x")):
        given = files(installation, [transform("id", "value")], f"{heading}\n1, x\n")
        assert installation.json("refine", *given) == [{"id": "1", "a, b": kept}]
