import pytest

from tests.support.documents import make_pdf
from tests.support.office import codes


@pytest.fixture
def shelf(either_database, installation):
    (folder := installation.folder / "old-pdfs/agency-a/2019").mkdir(parents=True)
    (folder / "annual-report.pdf").write_bytes(make_pdf(figure="2019"))
    return folder


@pytest.mark.parametrize(
    "given", [["old-pdfs"], ["old-pdfs", "--source", "reports"], ["names.txt"]]
)
def test_a_name_alone_does_not_hide_another_publication(installation, office, shelf, given):
    (installation.folder / "names.txt").write_text("annual-report.pdf\n")
    office.publish("2026/annual-report")
    installation.run("source", "add", office.source_file(installation.folder))
    installation.run("holdings", "import", *given)
    assert installation.json("run", "reports")[0]["new"] == 1
    assert codes(installation.json("records", "list")[0]) == ["maybe_already_held"]


def test_the_same_bytes_are_passed_over_and_fetched_only_once(installation, office, shelf):
    office.publish("annual-report", body=(shelf / "annual-report.pdf").read_bytes())
    installation.run("holdings", "import", "old-pdfs")
    for _ in range(2):
        assert (
            installation.json("run", office.source_file(installation.folder))[0]["already_held"]
            == 1
        )
    assert office.site.paths().count("/annual-report.pdf") == 1
    assert not list(installation.folder.glob("data/store/documents/*/*"))
    installation.run("holdings", "clear")
    assert installation.json("run", "reports")[0]["new"] == 1
