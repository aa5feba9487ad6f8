import pytest

from tests.support.documents import make_pdf
from tests.support.operator import KILLED, files_under


@pytest.fixture
def shelf(operator, office):
    office.publish("a", date="May 1, 2023"), office.publish("b", date="May 2, 2023")
    operator.run("run", office.source_file(operator.folder, review=False))
    (folder := operator.folder / "out/docs/reports").mkdir(parents=True)
    return folder


def names(folder):
    return sorted(path.name for path in files_under(folder))


@pytest.mark.parametrize("name", ["report_20230501.pdf", "report_20230501.xml"])
def test_the_librarys_own_file_is_left_alone(operator, shelf, name):
    (shelf / name).write_bytes(b"The library's own")
    assert "did not write" in operator.run("export", "out", status=1).stderr
    assert (shelf / name).read_bytes() == b"The library's own"
    assert names(shelf) == [name, "report_20230502.pdf", "report_20230502.xml"]


def test_our_copies_follow_revisions_withdrawals_and_takedowns(operator, office, shelf):
    operator.run("export", "out")
    office.site["/a.pdf"] = revised = make_pdf(figure="corrected")
    operator.run("run", "reports", "--recheck")
    operator.run("records", "reject", 2)
    assert "record 2 is no longer exported" in operator.run("export", "out").stderr
    assert names(shelf) == ["report_20230501.pdf", "report_20230501.xml"]
    assert (shelf / "report_20230501.pdf").read_bytes() == revised
    operator.run("takedown", 1, "--reason", "By order")
    operator.run("export", "out")
    assert names(shelf) == []


def test_an_export_from_before_a_rebuild_is_updated_or_named(operator, office, shelf):
    operator.run("export", "out")
    operator.lose_database(), operator.run("rebuild")
    office.site["/a.pdf"] = revised = make_pdf(figure="corrected")
    operator.run("run", "reports", "--recheck")
    operator.run("records", "reject", 2)
    assert "Record 2 is rejected" in operator.run("export", "out").stderr
    assert (shelf / "report_20230501.pdf").read_bytes() == revised


def test_what_a_killed_export_left_is_cleared_away(operator, shelf):
    operator.run("export", "out", status=KILLED, killed_at=1)
    (operator.folder / "out/.spool/export-0123456789abcdef").write_bytes(b"%PDF-")
    (shelf / ".0123456789abcdef.part").write_bytes(b"%PDF-")
    operator.run("export", "out")
    assert len(names(operator.folder / "out")) == 4
    assert [path.name for path in (operator.folder / "out").iterdir()] == ["docs"]
