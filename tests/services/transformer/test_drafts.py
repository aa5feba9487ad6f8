import re

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.services.transformer.drafting import drafts_of_runs, make_drafts, refill
from accessio.shared.records.drafts import Draft
from accessio.shared.records.mods import describe
from tests.support.drafts import codes, drafts, row, source, texts

DATED = {
    "date": "{date}",
    "filenames": {"pdf": "p_{yyyy}{mm}{dd}.pdf"},
    "metadata": {
        "titleInfo": "{title}",
        "originInfo": {"dateIssued": "{month} {d}, {yyyy}", "sortDate": "{yyyy}-{mm}-{dd}"},
    },
}
ISSUES = {
    "key": "{issue}",
    "metadata": {
        "titleInfo": "{issue}",
        "tableOfContents": [{"titleInfo": "{title}"}, {"name": "{by | names}"}],
    },
}
ARTICLES = [
    row(1, issue="No. 1", by="A. Example and B. Sample"),
    row(2, issue="No. 1", by=None),
    row(3, issue="No. 2", by="C. Test"),
    row(4, issue="No. 1", by="C. Test"),
]


@pytest.mark.parametrize(
    ("date", "written", "filename", "flags"),
    [
        ("2026-08-17T00:00:00Z", ["August 17, 2026", "2026-08-17"], "p_20260817.pdf", []),
        ("November 2025", ["November 2025", "2025-11"], "p_202511.pdf", []),
        ("Spring 2024", ["Spring 2024", "2024"], "p_2024.pdf", []),
        ("2024", ["2024", "2024"], "p_2024.pdf", []),
        ("1/2/24", ["January 2, 2024", "2024-01-02"], "p_20240102.pdf", ["ambiguous_date"]),
        ("forthcoming", ["forthcoming"], "p.pdf", ["unreadable_date"]),
        ("0001-01-01T00:00:00Z", ["0001-01-01T00:00:00Z"], "p.pdf", ["unreadable_date"]),
        (None, [], "p.pdf", []),
    ],
)
def test_a_date_is_as_precise_as_the_publisher_was(date, written, filename, flags):
    [draft] = drafts([row(date=date)], **DATED)
    assert texts(draft.mods, "originInfo/dateIssued") == written
    assert (draft.filename, codes(draft)) == (filename, flags)


def test_each_column_settles_its_own_order_and_the_setting_wins():
    rows = [row(1, date="1/2/24", seen="1/2/24"), row(2, date="25/2/24", seen="2/25/24")]
    keys = {"date": "{date}", "metadata": {"titleInfo": "{seen | date}"}}
    first, _ = drafts(rows, **keys)
    assert (first.date, first.title, first.flags) == ("2024-02-01", "2024-01-02", ())
    [alone] = drafts(rows[:1], date_order="dmy", **keys)
    assert (alone.date, alone.title, alone.flags) == ("2024-02-01", "2024-02-01", ())


def test_runs_that_are_handled_together_do_not_affect_each_other():
    dated = source(**DATED)
    unsettled = [row(1, date="1/2/24")]
    runs = [[*unsettled, row(2, date="25/2/24")], [row(dates="2024")], unsettled]
    first, misspelt, last = drafts_of_runs(dated, runs)
    assert (first, last) == (make_drafts(dated, runs[0]), make_drafts(dated, runs[2]))
    assert [(p.row_number, "'dates'" in p.message) for p in misspelt[1]] == [(None, True)]


def test_a_date_in_the_metadata_alone_is_read_too():
    metadata = {"titleInfo": "{title}", "originInfo": {"dateIssued": "{date}"}}
    first, _ = drafts([row(1, date="1/2/24"), row(2, date="25/2/24")], metadata=metadata)
    assert (first.date, first.flags) == ("2024-02-01", ())


def test_rows_fold_under_a_key_in_the_order_of_the_listing():
    first, second = drafts(ARTICLES, **ISSUES)
    contents = "Paper 1 / A. Example; B. Sample -- Paper 2 -- Paper 4 / C. Test"
    assert (first.key, describe(first.mods).contents) == ("No. 1", contents)
    assert texts(first.mods, "relatedItem/name/namePart") == ["A. Example", "B. Sample", "C. Test"]
    assert [part.title for part in first.parts] == ["Paper 1", "Paper 2", "Paper 4"]
    assert (second.row_number, second.keyed_by_address) == (3, False)


@given(
    st.permutations(ARTICLES + ARTICLES[:1] + [row(1, title="Again", issue="", by="")] * 2),
    st.booleans(),
)
def test_order_and_bookkeeping_never_change_a_digest(rows, keyed):
    keys = ISSUES if keyed else {}
    stamped = [cells | {"web-scraper-order": f"17-{n}"} for n, cells in enumerate(rows)]
    before = drafts(sorted(rows, key=str), **keys)
    assert {d.key: d.digest for d in drafts(stamped, **keys)} == {d.key: d.digest for d in before}


def test_one_changed_article_changes_only_its_issue():
    before = drafts(ARTICLES, **ISSUES)
    after = drafts([*ARTICLES[:3], ARTICLES[3] | {"by": "D. Test"}], **ISSUES)
    assert [a.digest == b.digest for a, b in zip(before, after, strict=True)] == [False, True]


def test_rows_that_share_only_an_address_do_not_fold():
    rows = [row(1, date="2024-01-01"), row(1, title="Newer", date="2024-02-01")]
    [draft] = drafts(rows, **DATED)
    assert (draft.title, codes(draft)) == ("Newer", ["conflicting_rows"])
    assert "Paper 1" in draft.flags[0].message
    assert drafts([row(), row()])[0].flags == ()


def test_pages_of_one_pdf_are_separate_publications():
    assert len(drafts([row(n, url=f"https://press.example/a.pdf#page={n}") for n in (1, 9)])) == 2


def test_a_partial_key_folds_nothing():
    made = drafts([row(1, a="x", b=""), row(2, a="x", b="")], key="{a}-{b}")
    assert [(codes(d), d.keyed_by_address) for d in made] == [(["no_key"], True)] * 2


@pytest.mark.parametrize("url", [None, "PDF", "javascript:void(0)", "file:///a.pdf"])
def test_a_row_with_neither_key_nor_document_is_kept_and_flagged(url):
    made = drafts([row(1, url=url), row(2, url=url)])
    assert [(codes(d), d.parts) for d in made] == [(["no_key", "no_document"], ())] * 2


def test_a_relative_address_is_taken_from_the_listing():
    [draft] = drafts([row(url="/a b.pdf")], api="https://press.example/api/items")
    assert (draft.key, draft.filename) == ("https://press.example/a%20b.pdf", "a_b.pdf")


def test_missing_fields_flag_and_a_bad_row_leaves_the_others():
    rows = [row(1, title=""), {}, {"title": None}, row(4, title="x" * 1_000_001), row(5)]
    made, [problem] = make_drafts(source(required=["title", "originInfo/edition"]), rows)
    assert [(d.row_number, len(d.flags)) for d in made] == [(1, 2), (5, 1)]
    assert problem.row_number == 4


@given(
    st.text() | st.sampled_from(["../../x", "..", "CON", "-rf", "a/b\\c", "é" * 300, "\u202egpj"])
)
def test_scraped_text_never_escapes_a_name_or_a_folder(text):
    [draft] = drafts([row(v=text)], filenames="{v}.pdf", s3_path="/docs/{v}/{v}")
    assert re.fullmatch(r"/docs/([^/]+/){0,2}", draft.s3_path)
    for name in (draft.filename, *draft.s3_path.strip("/").split("/")):
        assert re.fullmatch(r"[^./\\-][^/\\:*?<>|\s]*", name) and name.isprintable()
        assert len(name.encode()) < 200 and name.upper() not in ("CON", "CON.PDF")


def test_the_first_page_fills_the_draft_and_its_identity_stays():
    reader = source(
        date="{pdf.first_page | line(2)}",
        filenames="p_{yyyy}_{title}",
        metadata={"titleInfo": "{pdf.first_page | line(1) | title}", "note": "{title}"},
    )
    [waiting], _ = make_drafts(reader, [row()])
    waiting = msgspec.json.decode(msgspec.json.encode(waiting), type=Draft)
    filled = refill(reader, waiting, "ON MAPS\r\nMay 5, 2023\r\n")
    assert (filled.title, filled.date, filled.flags) == ("On Maps", "2023-05-05", ())
    assert (filled.filename, codes(waiting)) == ("p_2023_Paper_1.pdf", ["missing_field"])
    assert (filled.key, filled.digest, filled.parts) == (waiting.key, waiting.digest, waiting.parts)
    assert drafts([row()])[0].refill is None


def test_a_list_among_other_placeholders_gives_an_address_for_each_item():
    document = "https://press.example/{folder}/{files}.pdf"
    [draft] = drafts([row(folder="v1", files=["a", "b"])], document=document)
    assert [part.url for part in draft.parts] == [f"https://press.example/v1/{n}.pdf" for n in "ab"]
