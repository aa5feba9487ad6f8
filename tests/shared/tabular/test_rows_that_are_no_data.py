import pytest

from accessio.shared.tabular import read_columns, read_table


def first_cells(text):
    table = read_table(text.encode(), "rows")
    return [next(iter(row.values()), None) for row in table.rows]


@pytest.mark.parametrize("mark", "|;")
@pytest.mark.parametrize(
    "values",
    [
        ["Maps", "Rivers|Harbours|Ports", "Bridges", "Canals|Locks|Weirs"],
        ["Rivers|Harbours", "Maps"],
        ["Maps", "Rivers|Harbours"],
        ["Rivers|Harbours", "Canals|Locks|Weirs"],
    ],
)
def test_one_column_is_not_cut_at_the_marks_within_its_cells(values, mark):
    values = [value.replace("|", mark) for value in values]
    table = read_table("\n".join(["Subject", *values]).encode(), "rows")
    assert table.rows == [{"Subject": value} for value in values]


@pytest.mark.parametrize(
    "text",
    [
        "Export\ntitle|pages\nA|1\nB|2\n",
        "title,pages\nA,10\nB,20\nTotal,30\n",
        'title,cost\nA,"1,000.50"\nB,20\nTOTAL:,"1,020.50"\n',
        "title,url,pages\nA,a.pdf,10\nSubtotal,,10\nB,b.pdf,20\nSubtotal,,20\nGrand total,,30\n",
        "title,url\nA,a.pdf\nB,b.pdf\nTotal: 2\n",
        "title,url\nA,a.pdf\nB,b.pdf\nTotal,2\n",
        "title,pages\n,-\nA,1\nB,2\n",
        "title,size,date\n,(MB),yyyy-mm-dd\nA,1,2024-01-02\nB,2,2024-01-03\n",
    ],
)
def test_units_and_totals_are_left_out(text):
    assert first_cells(text) == ["A", "B"]


def test_rows_that_only_look_like_them_stay():
    assert first_cells("title,year\n[Untitled],\nA,2019\nTotal,2020\n") == [
        "[Untitled]",
        "A",
        "Total",
    ]
    assert first_cells("name\nShell\nTotal\n") == ["Shell", "Total"]


def test_a_problem_keeps_pointing_at_its_row():
    table = read_table(b"a,b\n,kg\nA,1\nB,2,3\nC,4\nD,5\n", "rows")
    assert table.rows[table.problems[0].row_number - 1] == {}


def test_a_history_sees_every_row_as_openrefine_does():
    assert read_columns(b"a,b\nA,1\nB,2\nTotal,3\n", "rows")[0]["a"] == ["A", "B", "Total"]
