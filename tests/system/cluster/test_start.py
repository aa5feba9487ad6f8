"""What a command refuses before it does any work."""

import os

import pytest

from accessio import assembly
from accessio.shared.errors import BadInput
from accessio.shared.settings import Settings

NOT_UTF8 = os.fsdecode(b"caf\xe9")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("REPOSITORY_NAME", "Library\ufffe"),
        ("REPOSITORY_NAME", NOT_UTF8),
        ("USER_AGENT", NOT_UTF8),
        ("CHILD_MEMORY_MB", "9" * 15),
    ],
)
def test_an_unusable_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"ACCESSIO_{name}", value)
    with pytest.raises(BadInput, match=name):
        assembly.load_settings(Settings.load(), assembly.SERVICES)


def test_run_refuses_a_setting_that_would_fail_each_printed_row(installation):
    installation.settings["paper"] = "foolscap"
    assert "ACCESSIO_PAPER" in installation.run("run", "reports", status=2).stderr


def test_an_argument_that_is_not_utf8_must_name_a_file(installation, site):
    words = ("harvest", site.url("/oai"), "--out", "mirror", "--set", NOT_UTF8)
    assert "not UTF-8" in installation.run(*words, status=2).stderr
    (installation.folder / f"{NOT_UTF8}.yaml").write_text("id: reports")
    installation.run("source", "add", f"{NOT_UTF8}.yaml", "--data", NOT_UTF8)
    assert (
        "not UTF-8"
        in installation.run("backup", f"b{NOT_UTF8}", "--data", NOT_UTF8, status=2).stderr
    )
