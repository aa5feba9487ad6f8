import io
import itertools
import time
import zipfile

import pytest

from accessio.services.transformer.drafting import make_drafts
from accessio.services.transformer.handlers import drafts_of
from accessio.shared.files import paths
from accessio.shared.sources.source import parse_source
from accessio.shared.tabular import read_columns, read_table
from accessio.shared.tabular.table import MAX_BYTES
from accessio.shared.text import js_regex
from accessio.shared.text.dates import parse_date
from accessio.shared.text.decoding import read_bytes
from tests.system.guards.limits.trials import (
    between,
    heavy,
    limit,
    padding,
    raise_reported,
    time_out,
)

REGEX = {"note": "{a | regex('^(a|aa)+$')}"}
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

pytestmark = pytest.mark.anyio


def source(metadata):
    return parse_source({"id": "a", "document": "https://example.org/{a}", "metadata": metadata})


def workbook(unpacked):
    sheet = "".join(f"<row><c t='str'><v>{text}</v></c></row>" for text in "ab")
    related = "<Relationships><Relationship Id='r' Type='{}' Target='{}'/></Relationships>".format
    members = {
        "_rels/.rels": related(f"{OFFICE}/officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": related(f"{OFFICE}/worksheet", "worksheets/a.xml"),
        "xl/workbook.xml": f"<workbook xmlns:r='{OFFICE}'><sheets><sheet name='a' r:id='r'/>"
        "</sheets></workbook>",
        "xl/worksheets/a.xml": f"<worksheet><sheetData>{sheet}</sheetData></worksheet>",
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
        with archive.open("xl/media/picture", "w") as picture:
            picture.writelines(padding(unpacked - sum(map(len, members.values()))))
    return packed.getvalue()


@pytest.mark.parametrize(("n", "outcome"), limit(20, "nested more than 20 deep"))
def test_levels_of_metadata(n, outcome):
    metadata = {"note": "{a}"}
    with outcome:
        for _ in range(n):
            metadata = {"relatedItem": metadata}
        assert make_drafts(source(metadata), [{"a": "b"}])[0]


@pytest.mark.parametrize(("n", "within"), [(2000, True), (2001, False)])
def test_text_searched_for_a_date(n, within):
    date = parse_date("5 May 2023".rjust(n))
    assert bool(date and date.year == 2023) == within


@pytest.mark.parametrize(("n", "outcome"), between(16, 60, "takes too long"))
def test_a_regex_on_one_value(n, outcome, scale):
    scale(js_regex, "MATCH_SECONDS", 2, 0.2)
    with outcome:
        assert make_drafts(source(REGEX), [{"a": "a" * n + "!"}])[0]


@pytest.mark.parametrize(("n", "outcome"), between(21, 22, "Row 22: .* takes too long"))
def test_a_regex_on_a_runs_rows(n, outcome, monkeypatch):
    """Each match takes a second, and none begins once more than 20 are spent."""
    monkeypatch.setattr(time, "process_time", itertools.count().__next__)
    with outcome:
        assert len(make_drafts(source(REGEX), [{"a": f"{row}"} for row in range(n)])[0]) == n


@pytest.mark.parametrize(("n", "outcome"), time_out("Filling the template took longer than"))
async def test_time_in_a_run(n, outcome, context, slow_children):
    slow_children(60 + 2, n)
    with outcome:
        await drafts_of(context, source(REGEX), [{"a": "a"}] * 200)


@pytest.mark.parametrize(("n", "within"), [(150, True), (151, False)])
def test_bytes_of_a_name(n, within):
    name = "é" * 70 + "a" * (n - 140)
    assert (
        bool(paths.pdf_name(name) == f"{name}.pdf" and paths.folder(name) == f"/{name}/") == within
    )


@pytest.mark.parametrize(("n", "within"), [(12, True), (13, False)])
def test_folders_of_a_path(n, within):
    assert (paths.folder("a/" * n) == "/" + "a/" * n) == within


@heavy
@pytest.mark.parametrize(("n", "outcome"), limit(256_000_000, "256"))
def test_size_of_a_file_of_rows(n, outcome, tmp_path):
    with outcome:
        with (path := tmp_path / "rows.csv").open("wb") as file:
            file.writelines(padding(n, b"a,b\n", unit=b"c," + b"d" * 997 + b"\n"))
        assert len(read_table(read_bytes(path, MAX_BYTES), path.name).rows) == 255_999


@heavy
@pytest.mark.parametrize(("head", "row"), [(b"a\n", b"b\n"), (b"", b'{"a": "b"}\n')])
@pytest.mark.parametrize(("n", "outcome"), limit(2_000_000, "more than 2,000,000 rows"))
def test_rows(n, outcome, head, row):
    with outcome:
        table = read_table(head + row * n, "it")
        raise_reported(*(problem.message for problem in table.problems))
        assert len(table.rows) == n


@heavy
@pytest.mark.parametrize(("n", "outcome"), limit(50_000, "50,000,000 cells"))
def test_cells(n, outcome):
    with outcome:
        head = ",".join(f"c{column}" for column in range(1000)).encode()
        assert len(read_columns(head + (b"\n" + b"1," * 999 + b"1") * n, "it")[0]["c999"]) == n


@heavy
@pytest.mark.parametrize(
    ("n", "outcome"), limit(1_000_000_000, "unpacks to more than 1,000,000,000 bytes")
)
def test_a_workbook_unpacked(n, outcome):
    with outcome:
        assert read_table(workbook(n), "it").rows == [{"a": "b"}]
