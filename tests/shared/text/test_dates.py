import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.shared.text.dates import column_date_order, is_w3cdtf, parse_date

SPELLINGS = {
    "2023-06-30": """
        6/30/23|06/30/2023|30/06/2023|30.6.2023|30. 6. 2023|2023-06-30|2023/6/30|20230630
        |2023.06.30|June 30, 2023|Jun. 30 2023|JUNE 30TH, 2023|30 June 2023|30-Jun-23|30JUN2023
        |Friday, the 30th of June, 2023|Fri, 30 Jun 2023 23:59:00 -0800|2023-06-30T00:00:00Z
        |2023-06-30 23:30:00+14:00|Fri Jun 30 10:00:00 EDT 2023|30 juin 2023|30. Juni 2023
        |30 de junio de 2023|30 giugno 2023|30 de junho de 2023|30 czerwca 2023 r.
        |30. června 2023|30 июня 2023 г.|2023年6月30日|2023년 6월 30일
        |２０２３／０６／３０|2023. június 30.|30.VI.2023|30. kesäkuuta 2023
        |30 Haziran 2023|Issue 99, 2023-06-30|No. 12, June 30, 2023|1688083200
        |Posted 6/30/2023 10:15 AM|June\xa030,\xa02023|June 30, '23|Jun 30, 23|30 jun. 2023
        |June 30-July 2, 2023|30 June - 2 July 2023|June/July 30-1, 2023|2023-Jun-30
        |30 June, 2023|June 30, 2023 (revised July 5, 2023)|Report 2021-044, June 30, 2023
        |2023-06-30/2023-07-02|10:15 June 30, 2023|June 30th 2023 at 4pm|6/30/23 14:05
        |Journal of 6/30/2023:|30 Jun 23: Orders|Case No. 20220412, Filed June 30, 2023
        |No. 20220573, June 30, 2023|No. 20230630
        |2023-06-30 to 2023-07-05|June [30], 2023|30 June [2023?]|30.06.-02.07.2023
        |2023 June 30-2024 July 2|June 30 through July 2, 2023|Friday 30 June - Sunday 2 July 2023
    """,
    "2024-09-03": """
        Sept. 3rd, 2024|3 sept. 2024|3 set 2024|mar. 3 sept. 2024|3º de setembro de 2024
    """,
    "2025-03-18": """
        March 18-19*, 2025|2025 March 18-19*|18–19 March 2025|18. März 2025
        |March 18 & 19, 2025|March 18, 19, 20, 2025|March 18, 19, and 20, 2025|18.-20.03.2025
        |18, 19 and 20 March 2025|Bulletin 12, 18 March 2025|Bulletin 12 - 18.03.2025
    """,
    "2025-02-01": "1er février 2025|1 févr. 2025|1 fevrier 2025|1 février 2025",
    "2024-12-30": "December 30-January 2, 2025|Dec 30, 2024 - Jan 2, 2025",
    "2024-04-30": "2024 Meetings, Apr/May 30-1*|April 30 (unscheduled), 2024",
    "2024-10": "Okt 2024|ott. 2024",
    "1998-12-31": "12/31/98",
    "2025-11": """
        November 2025|Nov. 2025|2025-11|11/2025|Nov-25|novembre 2025|2025年11月|2025 November
        |November 2025 (Revised January 2026)|November/December 2025|Issue 12, November 2025
        |No. 3 November 2025|noviembre de 2025|Vol. 7, Nov 2025|2025M11|202511
        |2025 November-2026 March|[November] 2025|2025-11-00|2025-11-XX|2025-11?|2025-11/2026-02
        |Nov-Dec-Jan 2026|COVID-19 November 2025|2025/11
    """,
    "2011": "2011/12|2011-00-00|2011.0",
    "2024": """
        2024|Spring 2024|Q3 2024|2024Q3|Third quarter 2024|FY2024|©2024|[2024]|2024-2025|2024/25
    """,
}


@pytest.mark.parametrize(
    ("text", "iso"),
    [(t.strip(), iso) for iso, texts in SPELLINGS.items() for t in texts.split("|")],
)
def test_dates_are_read_as_precisely_as_they_are_written(text, iso):
    date = parse_date(text)
    assert date and (date.iso, date.doubtful) == (iso, False)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "n/a",
        "18-19*",
        "March 18",
        "February 30, 2024",
        "2024-02-30",
        "13/13/2024",
        "45107",
        "22-535",
        "yesterday",
        "30 Foo 2024",
    ],
)
def test_what_is_no_date_is_not_guessed(text):
    assert parse_date(text) is None


@pytest.mark.parametrize(
    "text", ["Spring 2024", "Été 2024", "Q3 2024", "Fall/Winter 2024", "May/June 2024"]
)
def test_a_season_is_shown_as_written(text):
    assert parse_date(text).display == text


def test_an_ambiguous_date_is_doubtful_until_its_order_is_known():
    assert parse_date("1/2/2024").doubtful
    assert not parse_date("2/2/2024").doubtful
    read = {order: parse_date("11/02/03", order) for order in ("mdy", "dmy", "ymd")}
    assert [date.iso for date in read.values()] == ["2003-11-02", "2003-02-11", "2011-02-03"]
    assert not any(date.doubtful for date in read.values())
    assert parse_date("30/6/2023", "mdy").doubtful


@pytest.mark.parametrize(
    ("column", "order"),
    [
        (["1/2/24", "1/13/24"], "mdy"),
        (["1/2/24", "13/1/24", "May 2024", ""], "dmy"),
        (["1/2/24", "3/4/24"], None),
        (["24-01-15"], None),
        (["24-01-15", "24-01-99"], "dmy"),
        (["13/1/24", "1/13/24"], None),
    ],
)
def test_the_column_settles_the_order(column, order):
    assert column_date_order(column) == order


@given(
    st.dates(datetime.date(1900, 1, 1), datetime.date(2099, 1, 1)),
    st.sampled_from(["%B %d, %Y", "%d %b %Y", "%Y-%m-%dT23:59:59-12:00", "%A %d/%m/%Y", "%Y%m%d"]),
)
def test_any_day_comes_back(day, form):
    date = parse_date(day.strftime(form), "dmy")
    assert date.iso == day.isoformat()
    assert parse_date(date.display).iso == date.iso


@given(
    st.lists(st.sampled_from([*"0123456789 -/.,<>[]q年٣²", "May", "2024", "spring"])).map("".join)
)
def test_any_text_gives_a_true_date_or_none(text):
    date = parse_date(text)
    assert date is None or is_w3cdtf(date.iso)


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("2022-01 Minutes", "2022-01"),
        ("Agenda_202203", "2022-03"),
        ("January_5_2021", "2021-01-05"),
        ("1571356800 Oct 17, 2019", "2019-10-17"),
        ("Docket: 20190412, filed 3 June 2020", "2020-06-03"),
    ],
)
def test_dates_as_listings_write_them(text, iso):
    assert parse_date(text).iso == iso
