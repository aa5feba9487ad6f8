"""What is refused, what is left out, and what a source makes of its history."""

import contextlib
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessio.services.transformer.drafting import make_drafts
from accessio.services.transformer.refine.files import history_of
from accessio.services.transformer.refine.history import History
from accessio.services.transformer.template import check_template
from accessio.shared.errors import BadInput
from accessio.shared.sources.source import dump_source, parse_source
from accessio.shared.tabular.csv_writing import csv_lines, csv_text
from tests.services.transformer.refine import cases
from tests.services.transformer.refine.histories import (
    addition,
    choices,
    csv_of,
    join_cells,
    refined,
    search,
    split_cells,
    split_column,
    step,
    transform,
)

TRIM = transform("title", "value.trim()")
SITEMAP = {
    "_id": "papers",
    "startUrl": ["https://publisher.example/"],
    "selectors": [
        {"id": name, "type": "SelectorText", "parentSelectors": ["_root"], "selector": f".{name}"}
        for name in ("title", "by")
    ],
}


def source_with(steps, title="{title}", **keys):
    metadata = {"titleInfo": {"title": title}}
    return parse_source({"id": "papers", "refine": steps, "metadata": metadata, **keys})


@pytest.mark.parametrize(
    ("refused", "cause"),
    [
        (transform("a", "jython:return 1"), "written in Jython"),
        (transform("a", "value", choices("a", 1, expression="clojure:(inc 1)")), "in Clojure"),
        (step("column-addition-by-fetching-urls"), "needs a network service"),
        (step("recon"), "needs a network service"),
        (transform("a", "cell.cross('Other', 'id')"), "another OpenRefine project"),
        (transform("a", "value.phonetic()"), "phonetic() is not supported"),
        (transform("a", "value.toUpperCase()"), "Is it toUppercase()?"),
        (transform("a", "value.replace('a'"), "ends too early"),
        (transform("a", "value && true"), 'read from "&& true"'),
        (transform("a", "value.parseHtml().select('p:first')"), 'selector "p:first" is not'),
        (transform("a", "value.trim();"), "Take out the semicolon"),
        (step("row-addition", index=0, addedRows=[{"cells": [{"v": 1}]}]), "only empty rows"),
        (cases.judge("a", "x", "matched"), "'matched' with a match"),
        (transform("a", "if(value, 1)"), "if() takes 3 arguments"),
        (transform("a", "(" * 3000 + "1" + ")" * 3000), "nested too deeply"),
        (transform("a", "value.match(/((a{999}){999}){999}/)"), "repeats more than"),
        (transform("a", "value", search("a", "(", mode="regex")), "not a regular expression"),
        (transform("a", "value", {"type": "scatterplot"}), "scatterplot"),
        (step("column-rename", oldColumnName="a"), "newColumnName"),
        ({"op": "wikidata/perform-wikibase-edits"}, "needs a network service"),
        ({"op": "other/operation"}, "not supported"),
        ({"description": "Edit single cell on row 3"}, "Edit single cell on row 3"),
        (None, "no 'op'"),
    ],
)
def test_what_cannot_be_run_is_refused_by_its_step(refused, cause):
    with pytest.raises(BadInput) as raised:
        History([TRIM, refused])
    assert str(raised.value).startswith("Step 2")
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    "later",
    [
        cases.columnize(),
        transform("a", "cell.recon.service"),
        step("row-removal", choices("a", "mass", expression="cell.recon['judgmentAction']")),
    ],
)
def test_what_judged_cells_would_make_wrong_is_refused(later):
    assert len(History([later, cases.MATCHED]).steps) == 2
    with pytest.raises(BadInput, match=r"^Step 3 "):
        History([cases.MATCHED, TRIM, later])


def test_long_chains_of_conditions_and_calls_run():
    chain = "".join(f"if(value == '{n}', 'no. {n}', " for n in range(120)) + "null" + ")" * 120
    assert refined([transform("a", chain)], b"a\n119\n")[0] == [["a"], ["no. 119"]]
    chain = "value" + "".join(f".replace('{n}', '{n + 1}')" for n in range(100, 600))
    assert refined([transform("a", chain)], b"a\n100\n")[0] == [["a"], ["600"]]


@pytest.mark.parametrize(
    "text",
    [
        "```json\n[%s]\n```",
        "// trims titles\n[\n\t%s,\n]",
        "%s",
        '{"entries": [{"description": "Trim", "operation": %s}]}',
        '{"name": "Tidy", "operations": [%s]}',
        '[{"description": "Trim", "operation": %s}]',
        "[/* trims\n titles */ [%s]]",
    ],
)
def test_a_history_is_read_as_it_was_pasted(text):
    text %= json.dumps(TRIM)
    assert history_of(text, "history").steps == History([TRIM]).steps
    assert source_with(text).refine == [TRIM]


@pytest.mark.parametrize("text", ["[%s]\n\n[%s]", "[%s\n%s]", "%s,\n%s,", "[[%s], [%s]]"])
def test_extracts_that_were_pasted_together_are_one_history(text):
    steps = [TRIM, addition("copy", "title", "value")]
    assert source_with(text % tuple(map(json.dumps, steps))).refine == steps


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[%s,\n%s,", "cannot be read"),
        ('[%s\n{\n"op" 1},%s]', "line 3 cannot be read"),
        ("[%s\n%s", "never closed"),
        ("[%s\n%s\n\nand so on]", "line 4 cannot be read"),
        ('{"maps": [%s], "books": [%s]}', "holds 2 histories"),
    ],
)
def test_a_history_that_is_cut_short_or_one_of_several_is_refused(text, cause):
    with pytest.raises(BadInput, match=cause):
        history_of(text % (json.dumps(TRIM), json.dumps(TRIM)), "history")


def test_a_split_of_an_older_history_still_splits():
    old = split_cells("b", "a", "$", mode="plain")
    assert refined([old], b"a,b\n1,x$y\n")[0] == [["a", "b"], ["1", "x"], ["", "y"]]


def test_rows_are_not_removed_by_a_facet_whose_column_is_missing():
    with pytest.raises(BadInput, match=r"Step 1 .* no column 'Status'"):
        refined([step("row-removal", search("Status", "draft"))], b"title\nAtlas\n")


def test_surprising_results_are_remarked_on():
    steps = [addition("qid", "title", "cell.recon.match.id"), step("row-removal")]
    unreconciled, emptied = refined(steps, b"title\nAtlas\n")[1]
    assert "no cell is reconciled" in unreconciled.message
    assert "removed every row" in emptied.message
    assert not (unreconciled.is_fault or emptied.is_fault)


def test_a_heading_in_other_capitals_is_the_same_column():
    assert refined([TRIM], b"ID,TITLE\n1,Atlas \n") == ([["ID", "title"], ["1", "Atlas"]], [])
    copy = [addition("title", "Title", "value"), TRIM]
    assert refined(copy, b"Title\nAtlas \n")[0] == [["Title", "title"], ["Atlas ", "Atlas"]]


def test_a_column_that_other_rows_would_have_made_is_no_fault():
    steps = [
        split_column("title", ":"),
        step("column-rename", oldColumnName="title 2", newColumnName="subtitle"),
        transform("subtitle", "value.trim()"),
        step("column-removal", columnName="absent"),
        transform("absent", "value.trim()"),
    ]
    _, notices = refined(steps, b"title\nAtlas\n")
    assert [(n.step, n.is_fault) for n in notices] == [
        (2, False),
        (3, False),
        (4, False),
        (5, True),
    ]


def test_the_template_sees_the_columns_that_the_history_makes():
    steps = [
        step("column-removal", columnName="web-scraper-start-url"),
        split_cells("by", "web-scraper-order", ";"),
        join_cells("by", "web-scraper-order", " and "),
        split_column("title", ":"),
        addition("credit", "by", "'by ' + value", columnInsertIndex=30),
    ]
    source = source_with(steps, "{title 1}{title 3} {credit}", sitemap=SITEMAP)
    check_template(source, source.columns())
    drafts, problems = make_drafts(source, [{"title": "Atlas: maps", "by": "A;B"}])
    assert ([draft.title for draft in drafts], problems) == (["Atlas by A and B"], [])
    with pytest.raises(BadInput, match="title"):
        check_template(source_with(steps, sitemap=SITEMAP), source.columns())


def test_a_step_that_fits_no_column_is_refused_or_reported():
    source = source_with([transform("name", "value")], sitemap=SITEMAP)
    with pytest.raises(BadInput, match=r"refine: Step 1 .* 'name'. The rows have: title, by"):
        check_template(source, source.columns())
    drafts, problems = make_drafts(source_with(source.refine), [{"title": "Atlas"}])
    assert len(drafts) == 1
    assert "no column 'name'" in problems[0].message


def test_a_list_in_a_pushed_row_is_json_to_the_history_and_a_list_after_it():
    steps = [addition("title", "by", "value.parseJson()[1]")]
    source = source_with(steps)
    source.metadata["name"] = "{by}"
    (draft,), _ = make_drafts(source, [{"by": ["First Office", "Second Office"]}])
    assert (draft.title, draft.names) == ("Second Office", ("First Office", "Second Office"))


def test_a_history_survives_the_source_file():
    edits = [{"from": ["“Atlas”", "007", "true", " ", "a: b #c"], "to": 1.5}]
    steps = [step("mass-edit", columnName="title", expression="value", edits=edits)]
    steps += [one for history in cases.HISTORIES.values() for one in history]
    assert parse_source(dump_source(source_with(steps))).refine == steps


@given(st.lists(st.lists(st.text("abc é", min_size=1).filter(str.strip), min_size=1), min_size=1))
def test_joining_undoes_splitting(lists):
    lines = [["id", "a"], *([str(n), "|".join(items)] for n, items in enumerate(lists))]
    steps = [split_cells("a", "id", "|"), join_cells("a", "id", "|")]
    assert refined(steps, csv_of(lines))[0] == lines


@given(st.lists(st.tuples(*[st.none() | st.text(' \t\r\n",=-1a')] * 2)))
def test_a_whole_table_is_written_as_its_lines_are(pairs):
    rows = [{"=a": one, "b": other} for one, other in pairs]
    for columns in (["=a", "b"], ["b"]):
        whole = csv_text({name: [row[name] for row in rows] for name in columns})
        assert whole == "".join(csv_lines(columns, rows))


NAMES = sorted({n for one in cases.OF_TEXT + cases.OF_DATES for n in re.findall(r"(\w+)\(", one)})
ATOMS = [
    *("value", "cells", "row", "row.record", "cell", "null", "true", "0", "-1", "2.5", "(0/0)"),
    *("(1.0/0)", "''", "'a'", "'%d'", "'yyyy'", "/a|/", "[]", "[1,'a',null]", "now()"),
    *("'[1,{}]'.parseJson()", "'<p>'.parseHtml()"),
]
EXPRESSIONS = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: (
        st.builds(
            "{}({})".format, st.sampled_from(NAMES), st.lists(inner, max_size=3).map(",".join)
        )
        | st.builds("({}{}{})".format, inner, st.sampled_from([*"+-*/%<", "=="]), inner)
    ),
    max_leaves=6,
)


@given(EXPRESSIONS)
def test_an_expression_is_refused_or_gives_each_row_a_cell(expression):
    with contextlib.suppress(BadInput):
        lines, _ = refined([transform("a", expression)], b"id,a\n1,12\n2,\n3,x y\n")
        assert [line[0] for line in lines] == ["id", "1", "2", "3"]
