"""Each operation and function gives the table that Debian's OpenRefine gives."""

import importlib
import json
import re

import pytest

from accessio.services.transformer.refine import functions
from accessio.services.transformer.refine.controls import CONTROLS
from accessio.services.transformer.refine.history import OPERATIONS
from tests.services.transformer.refine import cases, samples
from tests.services.transformer.refine.histories import addition, csv_of, lines_of, refined, step

GROUPS = [
    (cases.TEXTS, cases.OF_TEXT),
    (cases.DATES, cases.OF_DATES),
    (cases.DOCUMENTS, cases.OF_DOCUMENTS),
]
# Steps of later versions, each beside what does the same in 3.6.
REPEATED = {"type": "list", "columnName": "id", "expression": "value", "selectBlank": True}
LATER = [
    (step("column-multi-removal", columnNames=["year"]), step("column-removal", columnName="year")),
    *(
        (
            step(f"column-move-{way}", columnName="subject"),
            step("column-move", columnName="subject", index=to),
        )
        for way, to in {"first": 0, "left": 1, "right": 3, "last": 4}.items()
    ),
    (step("row-keep-matched", REPEATED), step("row-removal", REPEATED | {"invert": True})),
    (
        step("row-duplicate-removal", criteria=["id"]),
        step("row-removal", cases.choices("id", 2, 3, 5, 7, 10, expression="rowIndex")),
    ),
]

# Steps of extensions that Debian does not have.
EXTENSIONS = [
    {"op": "rdf-extension/save-rdf-schema", "schema": {"rootNodes": []}},
    {"op": "rdf-transform/save-rdf-transform", "rdf-transform": {"subjectMappings": []}},
]
ADDED_ROWS = [
    step("row-addition", index=2, addedRows=[{"starred": False, "cells": []}] * 2),
    step("row-addition", index=2, rows=[{"cells": [{"v": "edited later"}]}] * 2),
]


def assert_same(openrefine, steps, lines, their_steps=None, numbers=False):
    data = csv_of(lines)
    exported, applied = openrefine.round_trip(their_steps or steps, data, numbers)
    ours, _ = refined(steps, data, numbers)
    assert applied == len(steps)
    assert ours == lines_of(exported)
    return ours


@pytest.mark.parametrize(
    ("values", "expression"),
    [pytest.param(values, one, id=one[:60]) for values, listed in GROUPS for one in listed],
)
def test_an_expression(openrefine, values, expression):
    # The type is written too: an export shows null, "" and an error alike.
    typed = f"with({expression}, r, if(isError(r), 'error', r.type() + ' ' + r.toString()))"
    is_whole = expression.count("(") >= expression.count(")") or "/" in expression
    steps = [addition("result", "text", f"grel:{typed if is_whole else expression}")]
    ours = assert_same(openrefine, steps, [["id", "text"], *enumerate(values)])
    assert any(row[1] for row in ours[1:])


@pytest.mark.parametrize("name", cases.HISTORIES)
def test_a_history(openrefine, name):
    assert assert_same(openrefine, cases.HISTORIES[name], cases.CATALOGUE) != cases.CATALOGUE


@pytest.mark.parametrize(("later", "older"), LATER, ids=[later["op"] for later, _ in LATER])
def test_a_step_of_a_later_version(openrefine, later, older):
    assert_same(openrefine, [later], cases.CATALOGUE, [older])


@pytest.mark.parametrize("added", ADDED_ROWS)
def test_added_rows_are_like_empty_rows_in_the_file(openrefine, added):
    steps = [addition("at", "id", "rowIndex"), step("fill-down", columnName="title")]
    lines = [*cases.CATALOGUE[:3], *[[""] * 5] * 2, *cases.CATALOGUE[3:]]
    exported, _ = openrefine.round_trip(steps, csv_of(lines))
    assert refined([added, *steps], csv_of(cases.CATALOGUE))[0] == lines_of(exported)


def test_the_export_settings_of_extensions_change_nothing(openrefine):
    steps, data = [*EXTENSIONS, addition("copy", "id", "value")], csv_of(cases.CATALOGUE)
    ours, notices = refined(steps, data)
    assert ours == lines_of(openrefine.round_trip(steps, data)[0])
    assert [(notice.step, notice.is_fault) for notice in notices] == [(1, False), (2, False)]


def test_steps_that_do_not_fit_the_columns_are_left_out_by_both(openrefine):
    steps = [
        step("column-rename", oldColumnName="absent", newColumnName="new"),
        step("column-rename", oldColumnName="id", newColumnName="title"),
        step("column-move", columnName="id", index=5),
        addition("new", "id", "value", columnInsertIndex=6),
        addition("title", "id", "value"),
        addition("copy", "id", "value"),
    ]
    exported, applied = openrefine.round_trip(steps, csv_of(cases.CATALOGUE))
    ours, notices = refined(steps, csv_of(cases.CATALOGUE))
    assert (ours, applied) == (lines_of(exported), 1)
    assert [(notice.step, notice.is_fault) for notice in notices] == [
        (n, True) for n in range(1, 6)
    ]


@pytest.mark.parametrize("name", samples.FOR_CORPUS)
def test_a_real_history(openrefine, corpora, name):
    steps = json.loads((corpora / "openrefine" / f"{name}.json").read_text())
    lines = list(samples.FOR_CORPUS[name](240))
    # This one was recorded on rows whose digits had been imported as numbers.
    numbers = name == "powerhouse-museum"
    assert len(assert_same(openrefine, steps, lines, samples.modernised(steps), numbers)) > 30


def test_every_operation_and_function_is_compared():
    for module in functions.MODULES:
        importlib.import_module(f"{functions.__name__}.{module}")
    called = set(re.findall(r"(\w+)\(", " ".join(one for _, listed in GROUPS for one in listed)))
    assert {*functions.FUNCTIONS, *CONTROLS} - called == {"[]"}
    steps = [*(s for history in cases.HISTORIES.values() for s in history), *(s for s, _ in LATER)]
    assert {step["op"] for step in steps + EXTENSIONS + ADDED_ROWS} == set(OPERATIONS)
