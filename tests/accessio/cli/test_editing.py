"""Editing, withdrawing, archiving and deleting from the command line."""

from accessio.shared.records.mods import describe


def test_edit_withdraw_archive_and_delete(installation, office):
    office.publish("a")
    source = office.source_file(installation.folder)
    installation.run("run", source)
    assert installation.json("source", "delete", "reports") == [{"id": "reports", "records": 1}]
    assert not list(installation.folder.rglob("manifests/**/*.json"))

    installation.run("run", source)
    changes = ("--add", "subject=Fish & <chips>", "--set", "series=Dues", "--set", "access=campus")
    (record,) = installation.json("records", "edit", "--source", "reports", *changes, "--approve")
    assert (record["status"], record["access"]) == ("approved", "campus")
    (exported,) = installation.json("export", "out")
    said = describe(mods := (installation.folder / exported["mods"]).read_text())
    assert (said.subjects, said.host) == (["Fish & <chips>"], "Dues")
    assert "only on the library's networks" in mods
    assert installation.json("records", "withdraw", record["id"])[0]["status"] == "withdrawn"

    assert "Archive it" in installation.run("source", "delete", "reports", status=2).stderr
    installation.run("source", "archive", "reports")
    (installation.folder / "data" / "accessio.db").unlink()
    installation.run("rebuild")
    assert installation.json("source", "list")[0]["archived"]
    assert installation.json("records", "list")[0]["access"] == "campus"
