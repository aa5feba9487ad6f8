import csv
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.shared.errors import BadInput
from accessio.shared.tabular import read_table
from accessio.shared.tabular.csv_writing import csv_line, csv_lines

ROWS = [{"title": "Café, 1", "n": "007"}, {"title": 'A "b"; c', "n": ""}]
COMMAS = 'title,n\n"Café, 1",007\n"A ""b""; c",\n'


def workbook(*sheets):
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def related(kind, *targets):
        links = "".join(
            f'<Relationship Id="a{n}" Type="{relations}/{kind}" Target="{target}"/>'
            for n, target in enumerate(targets)
        )
        return f"<Relationships>{links}</Relationships>"

    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c r="{place}" s="{int(value > 40_000)}"><v>{value}</v></c>'

    paths = [f"worksheets/sheet{n + 1}.xml" for n in range(len(sheets))]
    listed = "".join(
        f'<sheet name="S{n}" sheetId="{n + 1}" r:id="a{n}"/>' for n in range(len(sheets))
    )
    parts = {
        "_rels/.rels": related("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": related("worksheet", *paths),
        "xl/workbook.xml": f'<workbook {main} xmlns:r="{relations}"><sheets>'
        f"{listed}</sheets></workbook>",
        "xl/styles.xml": f'<styleSheet {main}><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/>'
        "</cellXfs></styleSheet>",
    }
    for path, cells in zip(paths, sheets, strict=True):
        rows = "".join(f"<row>{cell(*pair)}</row>" for pair in cells.items())
        parts[f"xl/{path}"] = f"<worksheet {main}><sheetData>{rows}</sheetData></worksheet>"
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return data.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        COMMAS.encode("utf-8-sig"),
        COMMAS.replace("\n", "\r").encode("cp1252"),
        f"My export\nMade on Monday\n\n{COMMAS},\n\n".encode(),
        'sep=;\r\ntitle;n\r\nCafé, 1;007\r\n"A ""b""; c";\r\n'.encode(),
        'Export, 2024;;\n;;\ntitle; n ;\nCafé, 1;007;\n;;\n"A ""b""; c";;\n'.encode(),
        'title\tn\nCafé, 1\t007\nA "b"; c\n'.encode("utf-16"),
        '[{"title": "Café, 1", "n": "007"}, {"title": "A \\"b\\"; c", "n": ""}]'.encode(),
        '{"title": "Café, 1", "n": "007"}\r\n\r\n{"title": "A \\"b\\"; c", "n": ""}'.encode(),
        workbook(
            {
                "A1": "Export",
                "B3": "title",
                "C3": "n",
                "B4": "Café, 1",
                "C4": "007",
                "B6": 'A "b"; c',
            }
        ),
    ],
    ids=range(9),
)
def test_a_table_is_read_however_it_was_saved(data):
    assert read_table(data, "rows")[:3] == (["title", "n"], ROWS, [])


def test_a_workbooks_numbers_and_dates_read_as_they_look():
    table = read_table(workbook({"A1": "n", "B1": "date", "A2": 12, "B2": 45107}), "rows")
    assert table.rows == [{"n": "12", "date": "2023-06-30"}]


def test_one_column_may_hold_separators():
    table = read_table(b"name\nExample, Ann\nSample, Bo\nOffice of Tests\n", "rows")
    assert [row["name"] for row in table.rows] == ["Example, Ann", "Sample, Bo", "Office of Tests"]


def test_no_column_is_lost_for_want_of_a_name():
    assert read_table(b"a,a,,b\n1,2,3,4", "rows").columns == ["a", "a 2", "Column 3", "b"]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (",title\n0,A\n1,B\n2,C", ["Column 1", "title"]),
        ("Export\ntitle,\nA,a.pdf\nB,b.pdf\nC,c.pdf", ["title", "Column 2"]),
        ("a,b,,\nA,1/2/24,,\nB,1/3/24,,\nC,1/4/24,x,y", ["a", "b", "Column 3", "Column 4"]),
        ("a,b\nA,http://a,x\nB,http://b,x\nC,http://c,x", ["a", "b"]),
        ("Export,,\nplace,2020,2021\nA,1,2\nB,3,4\nC,5,6", ["place", "2020", "2021"]),
        ("Work,,File,\na,b,c,d\nA,x,a.pdf,y\nB,x,b.pdf,y\nC,x,c.pdf,y", ["a", "b", "c", "d"]),
        ("Made by,Ann\n\na,b,c\nA,x,y\nB,x,y\nC,x,y", ["a", "b", "c"]),
    ],
)
def test_a_header_with_gaps_is_not_taken_for_a_title(text, columns):
    table = read_table(text.encode(), "rows")
    assert (table.columns, len(table.rows)) == (columns, 3)


@pytest.mark.parametrize(
    "data", [b"a,b\n1,2\n1,2,3\n3,4", b'{"a": 1}\n{"a": \n{"a": 3}', b'[{"a": 1}, 2, {"a": 3}]']
)
def test_a_bad_row_is_named_and_the_others_go_on(data):
    table = read_table(data, "rows")
    assert [bool(row) for row in table.rows] == [True, False, True]
    assert [problem.row_number for problem in table.problems] == [2]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "empty"),
        (b'a,b\n1,"2\n3,4\n', "line 2 opens a quotation"),
        (b'[{"a": 1}', "not JSON"),
        (b"[" * 100_000, "nested"),
        (b"<!DOCTYPE html><p>Log in", "not a table"),
        (b"PK\x03\x04cut", "workbook"),
        (workbook({"A1": "a", "XFD1000000": "b"}), "cells"),
        (b"a,b,,\nc,d,e,f\ng,h,i,j", "starts 'a' or in the one that starts 'c'"),
    ],
    ids=range(8),
)
def test_what_is_no_table_is_refused(data, message):
    with pytest.raises(BadInput, match=f"rows.csv.*{message}"):
        read_table(data, "rows.csv")


def test_formulas_are_written_as_text():
    line = csv_line(["=1+1", " @a", "-a", "+1", "-2", -2, None, "a=b"])
    assert next(csv.reader([line])) == ["'=1+1", "' @a", "'-a", "'+1", "-2", "-2", "", "a=b"]


CELLS = st.text('ab,;"|\n é', max_size=8).map(str.strip)


@given(st.lists(st.fixed_dictionaries(dict.fromkeys(["one", "two", "three"], CELLS)), max_size=5))
def test_what_is_written_is_read_back(rows):
    data = "".join(csv_lines(["one", "two", "three"], rows)).encode()
    assert read_table(data, "rows").rows == [row for row in rows if any(row.values())]
