"""Short ways to write steps, and to run them."""

import csv
import io

from accessio.services.transformer.refine.files import as_rows, table_of
from accessio.services.transformer.refine.history import History


def step(op, *facets, records=False, **fields):
    engine = {"facets": list(facets), "mode": "record-based" if records else "row-based"}
    return {"op": f"core/{op}", "engineConfig": engine, **fields}


def transform(column, expression, *facets, **fields):
    fields = {"onError": "keep-original", "repeat": False, "repeatCount": 10} | fields
    return step("text-transform", *facets, columnName=column, expression=expression, **fields)


def addition(name, base, expression, *facets, **fields):
    fields = {"onError": "set-to-blank", "columnInsertIndex": 1, "expression": expression} | fields
    return step("column-addition", *facets, newColumnName=name, baseColumnName=base, **fields)


def split_cells(column, key, separator, **fields):
    fields = {"mode": "separator", "regex": False, "separator": separator} | fields
    return step("multivalued-cell-split", columnName=column, keyColumnName=key, **fields)


def join_cells(column, key, separator):
    return step("multivalued-cell-join", columnName=column, keyColumnName=key, separator=separator)


def split_column(column, separator, *facets, **fields):
    usual = {"mode": "separator", "regex": False, "maxColumns": 0, "removeOriginalColumn": True}
    fields = usual | {"guessCellType": False, "separator": separator} | fields
    return step("column-split", *facets, columnName=column, **fields)


def sort(*criteria, mode="row-based"):
    return {"op": "core/row-reorder", "mode": mode, "sorting": {"criteria": list(criteria)}}


def choices(column, *values, expression="value", **fields):
    selection = [{"v": {"v": value, "l": str(value)}} for value in values]
    facet = {"type": "list", "name": column, "columnName": column, "expression": expression}
    return facet | {"selection": selection} | fields


def search(column, query, **fields):
    return {"type": "text", "columnName": column, "query": query, "mode": "text"} | fields


def csv_of(lines):
    text = io.StringIO()
    csv.writer(text).writerows(lines)
    return text.getvalue().encode()


def lines_of(text):
    return [line or [""] for line in csv.reader(io.StringIO(text, newline=""))]


def refined(steps, data, numbers=False):
    """The header and the rows that Accessio makes of a CSV, and its notices."""
    table, _ = table_of(data, "rows.csv", numbers=numbers)
    notices = History(steps).apply(table)
    rows = [[cell or "" for cell in row.values()] for row in as_rows(table)]
    return [list(table.columns), *rows], notices
