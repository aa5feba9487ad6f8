import pytest

from accessio.services.transformer.date_columns import DateColumn
from accessio.services.transformer.drafting import make_drafts
from accessio.shared.sources.source import Source
from accessio.shared.text.dates import parse_date

SPELLINGS = {
    "2011": """
        FY 2011-12|FY2011/12|FY11-12|FY 11|2011–12|2011 – 12|2011-2012|Annual report 2011-12
        |Winter 2011-12|2011-12 school year|2011-13|2011 to May 2015|2011 - May 2015
    """,
    "2005": "2005–08",
    "1999": "1999-00|1999/2000|FY 1999-00",
    "2024-04-02": """
        mar 2 abr 2024|mar., 2 de abr. de 2024|mar. 2 avr. 2024|mar 2 apr 2024|martes 2 abr 2024
    """,
    "2018-01-23": "mar gen 23, 2018|mar, 23 gen 2018|lun gen 23, 2018",
    "2024-03-05": "mar 5 mar 2024|Mar 5, 2024|mar mar 5, 2024|5. ožujka 2024.",
    "2024-03-30": "Mar 30 - Apr 2, 2024",
    "2001": """
        2001 (reprinted May 2005)|2001, rev. May 5, 2005|2001 (2nd printing 5/30/2005)
        |2001 [Nachdruck Mai 2005]
    """,
    "2005-05": "Revised May 2005|Report 12, updated May 2005",
    "1400": "1400 to 1599|1400-1599|ca. 1400–1599|between 1400 and 1599|1400 to 1450",
    "2010-11-12": "2010-11-12|2010–11–12|2010/11/12|Posted 2010-11-12",
}


@pytest.mark.parametrize(
    ("text", "iso"),
    [(t.strip(), iso) for iso, texts in SPELLINGS.items() for t in texts.split("|")],
)
def test_a_date_is_not_misread(text, iso):
    date = parse_date(text)
    assert (date.iso, date.doubtful) == (iso, False)


def test_the_end_of_a_range_does_not_stand_in_for_its_start():
    assert parse_date("800 to 1599") is None


@pytest.mark.parametrize("order", [None, "dmy"])
@pytest.mark.parametrize(
    ("column", "read"),
    [
        ("2010–11|2011–12|2012–13|2013–14|2014–15", "2010 2011 2012 2013 2014"),
        ("2010-11|2011-12|2012-13|2013-14|2014-15", "2010 2011 2012 2013 2014"),
        ("2008-09|2009-10|2010-11", "2008 2009 2010"),
        ("2009-11|2011-13", "2009 2011"),
        ("2010-10|2010-11|2011-12", "2010-10 2010-11 2011-12"),
        ("2010-11|2010-12-24", "2010-11 2010-12-24"),
        ("2010-11", "2010-11?"),
        ("2010-11|2010-03|2014-15", "2010-11? 2010-03 2014"),
        ("5. listopada 2024.|2. rujna 2024.", "2024-10-05 2024-09-02"),
        ("5 listopada 2024|2 grudnia 2024", "2024-11-05 2024-12-02"),
        ("5 lip 2024|2 sie 2024", "2024-07-05 2024-08-02"),
        ("5 lip 2024|2 ruj 2024", "2024-06-05 2024-09-02"),
        ("listopad 2024", "2024-11?"),
    ],
)
def test_the_column_decides_or_the_record_is_flagged(column, read, order):
    source = Source(id="s", document="{url}", date="{date}", date_order=order)
    rows = [{"url": f"http://a.test/{n}", "date": d} for n, d in enumerate(column.split("|"))]
    drafts, _ = make_drafts(source, rows)
    flagged = [any(flag.code == "ambiguous_date" for flag in d.flags) for d in drafts]
    assert [d.date + "?" * flag for d, flag in zip(drafts, flagged, strict=True)] == read.split()


def test_a_month_that_staff_type_is_a_month():
    assert parse_date("2010-11") == (2010, 11, None, "", False)


def test_a_known_language_decides():
    assert parse_date("listopad 2024", language="hr") == (2024, 10, None, "", False)


def test_what_a_column_showed_is_kept_for_a_draft_that_waits():
    column, later, released = DateColumn(None), DateColumn(None), DateColumn(None)
    for text in ("2012-13", "25/2/2024", "rujan 2024"):
        column.read(text)
    column.decide_order()
    later.order, released.order = column.order, "dmy"
    read = [later.read(text).iso for text in ("2010-11", "1/2/2024", "listopad 2024")]
    assert read == ["2010", "2024-02-01", "2024-10"]
    assert released.read("1/2/2024").iso == "2024-02-01"
