"""A record of format 1 whose MODS restricts access does not stay open."""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

from tests.support.paths import FIXTURES

NOTE = '<accessCondition type="restriction on access">Closed until 2040</accessCondition>'


def test_the_upgrade_closes_and_names_it(installation):
    data = Path(installation.settings["data"])
    with tarfile.open(FIXTURES / "format-1.tar.xz") as archive:
        archive.extractall(data)
    with closing(sqlite3.connect(data / "accessio.db")) as database, database:
        noting = "UPDATE versions SET mods = replace(mods, '</mods>', ?) WHERE record_id = 4"
        database.execute(noting, [f"{NOTE}</mods>"])
    assert "restricts access: 4." in installation.run("source", "list").stderr
    held = installation.json("records", "list")
    assert [record["access"] for record in held] == ["public"] * 3 + ["description"]
    assert held[3]["restriction"] == "Closed until 2040"
