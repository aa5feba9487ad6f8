"""What each format stored must open, whole, for good. Never remake a sample: add the next one.

A sample is the database and store of `accessio demo`, after rejecting its third record.
"""

import tarfile
from pathlib import Path

import pytest

from tests.support.paths import FIXTURES

SAMPLES = sorted(FIXTURES.glob("format-?.tar.xz"))


@pytest.mark.parametrize("database_lost", [False, True], ids=["opened", "rebuilt"])
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_stored_sample_is_whole(installation, sample, database_lost):
    data = Path(installation.settings["data"])
    with tarfile.open(sample) as archive:
        archive.extractall(data)
    if database_lost:
        (data / "accessio.db").unlink()
        installation.run("rebuild")
    held = installation.json("records", "list")
    assert [(r["title"], r["status"], r["version"], r["published_version"]) for r in held] == [
        ("Release calendar for the year", "approved", 1, 1),
        ("Consumer prices in March", "pending", 2, 1),
        ("Harbour traffic, first quarter", "rejected", 1, None),
        ("Library visits over the winter", "approved", 1, 1),
    ]
    (revised,) = installation.json("records", "show", 2)
    assert [entry["action"] for entry in revised["history"]] == ["created", "approved", "revised"]
    assert [source["id"] for source in installation.json("source", "list")] == ["sample-office"]
    installation.run("verify")
    installation.run("records", "approve", 2)
    exported = installation.json("export", "out")
    assert [done["sha256"] for done in exported] == [held[n]["sha256"] for n in (0, 1, 3)]
    for done, record in zip(exported, (held[n] for n in (0, 1, 3)), strict=True):
        how = "Printed from the web page" if record is held[0] else "Downloaded from"
        mods = (installation.folder / done["mods"]).read_text()
        assert f"{how} {record['url']} at 20" in mods and f"sha-256:{record['sha256']}" in mods
