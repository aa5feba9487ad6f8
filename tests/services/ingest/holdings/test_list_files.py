import pytest

from accessio.services.ingest.holdings.list_files import read_holdings
from tests.shared.tabular.test_tabular import workbook


@pytest.mark.parametrize(
    ("text", "held"),
    [
        ("a,1.pdf\nb.pdf\n", ["a,1.pdf", "b.pdf"]),
        ("Files\nhttp://a/1,2\nb.pdf\nc.pdf\n", ["http://a/1,2", "b.pdf", "c.pdf"]),
        ("a.pdf\nb.pdf,http://a/b\n", ["a.pdf", "b.pdf", "http://a/b"]),
        ('"a,1.pdf"\nb.pdf\n', ["a,1.pdf", "b.pdf"]),
        ("One,a.pdf\nTwo,b.pdf\n", ["a.pdf", "b.pdf"]),
    ],
)
def test_a_list_of_one_to_a_line_is_not_cut_at_commas(text, held):
    assert read_holdings(text.encode(), "held") == held


def test_every_sheet_of_a_workbook_counts():
    sheets = workbook({"A1": "Notes"}, {"A1": "a.pdf"}, {"B2": "b.pdf"})
    assert read_holdings(sheets, "held") == ["a.pdf", "b.pdf"]
