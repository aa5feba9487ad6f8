"""`accessio export --format`, for a record with two files beside ones that are closed."""

import csv
import hashlib
import json
import subprocess

import pytest
from lxml import etree

from tests.support.documents import make_pdf
from tests.support.marc_judges import faults_in, read_back
from tests.support.operator import files_under
from tests.support.tools import python_tool

READ_SAF = """
import json, sys
from dspyce.saf.saf_read import read_saf_package
item = read_saf_package(sys.argv[1])
label = lambda file: file.get_first_metadata_value("dc.description") or ""
files = [[file.file_name, label(file), file.bundle.name] for file in item.contents]
print(json.dumps([item.get_first_metadata_value("dc.title"), files]))
"""

TITLE = "=Tides | and\tcurrents"


@pytest.fixture
def out(operator, office):
    """Record 1 is public, 2 is under embargo, and 3 is for staff."""
    office.publish("a", TITLE, "May 1, 2023")
    office.site["/annex.pdf"] = make_pdf(figure="annex")
    annex = [{"url": office.site.url("/annex.pdf"), "label": "Annex"}]
    operator.run("run", office.source_file(operator.folder, review=False, files=annex))
    for name, keys in {"b": {"embargo": "2999-01-01"}, "c": {"access": "staff"}}.items():
        office.items.clear()
        office.publish(name, date="May 2, 2023")
        operator.run("run", office.source_file(operator.folder, id=name, review=False, **keys))
    return operator.folder / "out"


def test_marc_links_each_open_file_under_a_lasting_number(operator, out):
    operator.settings["public_url"] = "https://library.example"
    said = operator.run("export", "out", "--format", "marc", "--agency", "XxU").stderr
    assert "record 3: It is for staff only" in said and faults_in(out / "records.mrc") == ""
    public, embargoed = read_back(out / "records.mrc")
    ours = "https://library.example/published/records"
    assert [line for line in public if line.startswith("856 40")] == [
        f"856 40 $u{ours}/1.pdf$qapplication/pdf$70",
        f"856 40 $3Annex$u{ours}/1/files/2.pdf$qapplication/pdf$70",
    ]
    assert "506 1# $aUnder embargo until 2999-01-01." in embargoed
    assert [line for line in embargoed if line[:3] == "856"] == [f"856 4# $u{ours}/2$zDescription"]

    operator.lose_database(), operator.run("rebuild")
    operator.run("export", "out", "--format", "marcxml", "--agency", "XxU")
    assert read_back(out / "records.xml", "marcxml") == [public, embargoed]
    assert sorted(path.name for path in out.iterdir()) == ["records.mrc", "records.xml"]

    operator.settings |= {"persistent_url": "https://purl.example/{id}", "marc_agency": "XxU"}
    operator.run("export", "out", "--format", "marc")
    [added] = set(read_back(out / "records.mrc")[0][1:]) - set(public)
    assert added == "856 40 $uhttps://purl.example/1$zPersistent address$70"


@pytest.mark.parametrize("operator", ["sqlite"], indirect=True)
def test_another_program_reads_the_dspace_package(operator, out):
    operator.run("export", out, "--format", "dspace")
    reader = [python_tool("dspyce", "dspyce==0.2.2") / "python", "-c", READ_SAF, min(out.iterdir())]
    title, files = json.loads(subprocess.run(reader, capture_output=True, check=True).stdout)
    assert title == "=Tides | and currents"
    assert files == [
        ["1_report_20230501.pdf", "", "ORIGINAL"],
        ["1_report_20230501_file2.pdf", "Annex", "ORIGINAL"],
    ]


def test_packages_hold_every_open_file_and_no_other(operator, office, out):
    def exported(name, *options):
        operator.run("export", out / name, "--format", name, *options)
        pdfs = [out / name / path for path in files_under(out / name) if path.suffix == ".pdf"]
        served = [office.site.pages[path] for path in ("/a.pdf", "/annex.pdf")]
        assert [path.read_bytes() for path in sorted(pdfs)] == served
        return out / name

    def rows(sheet):
        with sheet.open(newline="") as file:
            found = list(csv.DictReader(file))
        assert all((sheet.parent / row["file"]).is_file() for row in found if row["file"])
        return found

    public, embargoed = sorted(exported("dspace").iterdir())
    assert (public / "contents").read_text().splitlines() == [
        "1_report_20230501.pdf\tbundle:ORIGINAL\tprimary:true",
        "1_report_20230501_file2.pdf\tbundle:ORIGINAL\tdescription:Annex",
    ]
    described = etree.parse(public / "dublin_core.xml")
    assert described.findtext("dcvalue[@qualifier='issued']") == "2023-05-01"
    assert (embargoed / "contents").read_text() == ""

    workbench = exported("workbench", "--column", "field_genre=text:reports")
    main, annex, closed = rows(workbench / "metadata.csv")
    assert (main["title"], main["field_genre"]) == ("'=Tides | and currents", "reports")
    assert (annex["parent_id"], closed["file"]) == (main["id"], "")

    main, annex = rows(exported("ia") / "metadata.csv")
    assert (main["identifier"], main["mediatype"], annex["identifier"]) == (
        public.name,
        "texts",
        "",
    )

    sheet = (exported("contentdm") / "metadata.txt").read_text()
    lines = [line.split("\t") for line in sheet.split("\n")]
    assert len(set(map(len, lines))) == 1
    assert [line[-1] for line in lines[1:]] == [
        "1_report_20230501.pdf",
        "1_report_20230501_file2.pdf",
    ]

    for words, cause in (
        (["--format", "ia"], "not empty"),
        (["--format", "ia", "--column", "a=titel"], "title"),
        (["--format", "dspace", "--bagit"], "only with"),
    ):
        assert cause in operator.run("export", "out", *words, status=2).stderr

    digest = hashlib.sha256(office.site.pages["/annex.pdf"]).hexdigest()
    [stored] = [path for path in files_under(operator.store) if digest in path.name]
    (operator.store / stored).unlink(), (operator.store / stored).write_bytes(b"damaged")
    operator.run("export", out / "again", "--format", "dspace", status=1)
    assert [path.name for path in (out / "again").iterdir()] == [embargoed.name]
