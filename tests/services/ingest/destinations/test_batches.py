"""A destination over time, as its user sees it at the command line."""

import csv
import hashlib
import time
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from accessio.running import drain
from accessio.services.ingest.destinations import batches, folders, register
from accessio.services.ingest.review import decisions
from accessio.shared.records import access
from tests.support.documents import make_pdf
from tests.support.marc_judges import faults_in, read_back
from tests.support.operator import KILLED, Operator, files_under


@pytest.fixture
def operator(tmp_path, office, request):
    """Records 1, 2 and 3 are approved."""
    operator = Operator(tmp_path / "operator", public_url="https://library.example")
    if getattr(request, "param", None) == "postgres":
        operator.settings["database_url"] = request.getfixturevalue("postgres_url")
    for day, name in enumerate("abc", 1):
        office.publish(name, date=f"May {day}, 2023")
    operator.run("run", office.source_file(operator.folder, review=False))
    return operator


def sent(operator, *words, status=0):
    return {e["id"]: e["change"] for e in operator.json("destination", *words, status=status)}


def pdfs_in(folder):
    return {
        path.name[0]: data for path, data in files_under(folder).items() if path.suffix == ".pdf"
    }


def notes_in(folder):
    with (folder / "contents.csv").open(newline="") as file:
        return {int(row["record"]): row["note"] for row in csv.DictReader(file)}


@pytest.mark.parametrize("operator", ["sqlite", "postgres"], indirect=True)
def test_a_catalogue_gets_each_change_once_also_after_a_rebuild(operator):
    here = operator.folder
    operator.run("destination", "add", "opac", "--format", "marc", "--agency", "XxU")
    assert sent(operator, "send", "opac", "1") == dict.fromkeys((1, 2, 3), "new")
    operator.run("records", "edit", 1, "--set", "title=Tides", "--approve")
    operator.run("records", "edit", 3, "--set", "title=Not yet approved")
    operator.run("takedown", 2, "--reason", "Personal data", "--yes")
    operator.lose_database(), operator.run("rebuild")
    assert sent(operator, "send", "opac", "2") == {1: "changed", 2: "withdrawn"}
    assert sent(operator, "send", "opac", "3") == {} and not (here / "3").exists()

    first = read_back(here / "1/new/records.mrc")
    for number, (kind, status) in enumerate({"changed": "c", "withdrawn": "d"}.items()):
        [record] = read_back(path := here / "2" / kind / "records.mrc")
        assert (record[0][9], faults_in(path)) == (status, "")
        [match] = (line for line in first[number] if line.startswith("035 ## $a(XxU)"))
        assert match in record and "Report" not in str(record)

    assert sent(operator, "again", "opac", 1, "again") == {1: "new", 3: "new"}
    assert read_back(here / "again/new/records.mrc") == [first[0], first[2]]
    assert "no longer public" in notes_in(here / "again")[2]
    [shown] = operator.json("destination", "show", "opac")
    assert [(b["number"], b["new"]) for b in shown["batches"]] == [(2, 0), (1, 3)]
    operator.settings["public_url"] = None
    assert "would lose the links" in operator.refusal("destination", "send", "opac", "4")


def test_a_later_restriction_holds_for_new_batches_and_for_old(operator, office, monkeypatch):
    here, original = operator.folder, office.site.pages["/c.pdf"]
    for name in ("dspace", "ia"):
        operator.run("destination", "add", name, "--format", name)
        operator.run("destination", "send", name, f"{name}-1")
        assert pdfs_in(here / f"{name}-1").keys() == set("123")
    operator.run("records", "edit", 1, "--set", "embargo=2999-01-01")
    operator.run("records", "edit", 2, "--set", "access=staff")
    office.site["/c.pdf"] = make_pdf(figure="corrected")
    operator.run("run", "reports", "--recheck")

    assert sent(operator, "send", "dspace", "d") == {1: "changed", 2: "withdrawn", 3: "changed"}
    assert pdfs_in(here / "d") == {"3": office.site.pages["/c.pdf"]}
    assert "Remove them at the destination" in notes_in(here / "d")[1]
    assert sent(operator, "send", "ia", "i") == {1: "withdrawn", 2: "withdrawn", 3: "changed"}
    for name in ("dspace", "ia"):
        operator.run("destination", "again", name, 1, f"{name}-again")
        assert pdfs_in(here / f"{name}-again") == {"3": original}
        assert b"Report b" not in b"".join(files_under(here / f"{name}-again").values())

    later = SimpleNamespace(now=lambda zone: datetime(3000, 1, 1, tzinfo=zone))
    monkeypatch.setattr(access, "datetime", SimpleNamespace(datetime=later, UTC=UTC))
    assert sent(operator, "send", "dspace", "open") == {1: "changed"}
    assert sent(operator, "send", "ia", "open-too") == {1: "new"}


def test_an_old_batch_lacks_a_version_that_was_withdrawn_and_corrected(operator):
    operator.run("destination", "add", "ir", "--format", "dspace")
    operator.run("destination", "send", "ir", "1")
    operator.run("records", "withdraw", 1)
    operator.run("records", "approve", 1)
    operator.run("records", "edit", 1, "--set", "title=Tides", "--approve")
    operator.run("records", "edit", 2, "--set", "title=No names")
    operator.run("records", "withdraw", 2)
    operator.run("records", "approve", 2)
    assert sent(operator, "again", "ir", 1, "again") == {1: "new", 3: "new"}
    assert "was withdrawn" in notes_in(operator.folder / "again")[2]


def test_a_source_that_a_destination_names_is_not_deleted(operator, office):
    """Without it the destination's form would name none, which stands for all."""
    operator.run("source", "add", office.source_file(operator.folder, id="other"))
    operator.run("destination", "add", "ir", "--format", "dspace", "--source", "other")
    assert "The destination ir takes" in operator.refusal("source", "delete", "other")
    operator.run("destination", "change", "ir", "--source", "reports")
    operator.run("source", "delete", "other")


def test_what_did_not_go_stays_on_offer(operator, office, monkeypatch):
    good = office.site.pages["/a.pdf"]
    [name] = (p for p in files_under(operator.store) if hashlib.sha256(good).hexdigest() in p.name)
    operator.run("backup", "backup")
    (operator.store / name).unlink(), (operator.store / name).write_bytes(b"damaged")
    monkeypatch.setattr(batches, "MOST_RECORDS", 2)
    operator.run("destination", "add", "ir", "--format", "dspace")
    assert sent(operator, "send", "ir", "1", status=1) == {2: "new"}
    assert sent(operator, "send", "ir", "2", status=1) == {3: "new"}
    assert "Nothing of batch 3" in operator.refusal("destination", "send", "ir", "3")
    operator.run("verify", "--repair", "backup", status=None)
    assert sent(operator, "again", "ir", 1, "again") == {2: "new"}
    assert sent(operator, "send", "ir", "3") == {1: "new"}


def test_a_killed_delivery_reaches_the_folder_once(operator, tmp_path):
    (root := tmp_path / "share").mkdir()
    operator.settings["destinations_folder"] = root
    for step in range(4):
        name = f"killed-{step}"
        operator.run("destination", "add", name, "--format", "dspace", "--cron", "daily")
        operator.run("destination", "send", name, killed_at=step, status=KILLED)
        operator.run("destination", "send", name)
        [batch] = (root / name).iterdir()
        assert batch.name.startswith("00001-") and pdfs_in(batch).keys() == set("123")


def test_sources_choose_only_what_is_new_and_bad_input_is_named(operator, office):
    office.items.clear(), office.publish("d")
    operator.run("run", office.source_file(operator.folder, id="other", review=False))
    operator.run("destination", "add", "ir", "--format", "contentdm", "--source", "other")
    assert sent(operator, "send", "ir", "1") == {4: "new"}
    operator.run("destination", "change", "ir", "--source", "reports")
    operator.run("records", "edit", 4, "--set", "title=Tides", "--approve")
    assert sent(operator, "send", "ir", "2") == {1: "new", 2: "new", 3: "new", 4: "changed"}
    for words, cause in {
        "add ir --format ia": "already",
        "add ../up --format ia": "small letters",
        "change ir --cron daily": "ACCESSIO_DESTINATIONS_FOLDER",
        "change ir --source none": "none",
        "send ir 1": "not empty",
        "again ir 9 9": "no batch 9",
    }.items():
        assert cause in operator.refusal("destination", *words.split())


@pytest.mark.anyio
async def test_the_schedule_fills_the_folder_only_when_something_waits(
    library, office, monkeypatch, tmp_path
):
    async def night(number):
        await library.write(folders.start_due, time.time() + number * 86_400)
        await drain(library.context, ["ingest"], {"FillFolder"})
        return sorted(f"{path.parent.name[:5]} {path.name}" for path in share.glob("*/*/*/"))

    (share := tmp_path / "share").mkdir()
    monkeypatch.setenv("ACCESSIO_DESTINATIONS_FOLDER", str(share))
    await library.write(register.add, "ir", "ia", None, register.Choices(name="IR", cron="daily"))
    office.publish("a")
    await library.run()
    assert await night(1) == []
    await library.staff(decisions.approve)
    assert await night(1) == []
    assert await night(2) == await night(3) == ["00001 new"]
    await library.staff(decisions.withdraw)
    assert await night(4) == ["00001 new", "00002 withdrawn"]
