"""Rows that speak about a table's columns and are no data: units and totals."""

import math
import re

_TOTAL = re.compile(
    r"(?i)(?:(?:grand |sub-?)?totals?|totale|totaal|totaux|total général|sum|summe|suma|gesamt"
    r"|gesamtsumme|insgesamt|итого|всего|合計|合计)(?: (?:rows|records|items|files|count))?"
    r"(?P<count> ?[:=] ?\d+| \(\d+(?: \w+)?\))? ?:?"
)
_NUMBER = re.compile(r"[-+$€£(]{0,2} ?\d[\d.,' \xa0]{0,30}[%$€£)]?|-")
_UNIT = (
    r"%|[$€£]|usd|eur|gbp|[kmg]i?b|bytes|[mck]?m|[mk]?g|pp\.?|pages|years?|days|count|units?"
    r"|(?:in )?(?:thousands|millions)|text|string|number|integer|date|url|n/a|-"
    r"|(?:yyyy|yy|mm|dd)(?:[-/.](?:yyyy|yy|mm|dd)){0,2}"
)
_UNIT_CELL = re.compile(rf"(?i){_UNIT}|\([^\d()]{{1,20}}\)|\[[^\d\[\]]{{1,20}}\]")
_SAMPLE = 20  # rows that show what a column holds


def summary_rows(body: list[list[str]]) -> set[int]:
    """Their positions among the lines beneath the header."""
    found = {0} if body[1:] and _is_units(body[0], body[1 : _SAMPLE + 1]) else set[int]()
    start = len(found)
    for at, cells in enumerate(body):
        if at and (label := _TOTAL.fullmatch(next(filter(None, map(str.strip, cells)), ""))):
            is_last = at == len(body) - 1
            if _is_total(cells, body[start:at] or body[:1], is_last and bool(label["count"])):
                found.add(at)
            start = at + 1
    return found


def _is_units(cells: list[str], beneath: list[list[str]]) -> bool:
    """A unit stands over figures. "[Untitled]" stands over other titles."""
    filled = {at: cell.strip() for at, cell in enumerate(cells) if cell.strip()}
    if len(cells) < 2 or not all(map(_UNIT_CELL.fullmatch, filled.values())):
        return False
    if set(filled.values()) == {"-"}:
        return True
    units = (at for at, cell in filled.items() if cell.lower() not in ("-", "n/a"))
    columns = ([text for row in beneath if (text := _cell(row, at))] for at in units)
    return any(column and all(text[0].isdigit() for text in column) for column in columns)


def _is_total(cells: list[str], above: list[list[str]], has_count: bool) -> bool:
    """A work may be called "Total". Its row has no gaps, and its figures sum nothing."""
    _, *figures = (at for at, cell in enumerate(cells) if cell.strip())
    if not all(_NUMBER.fullmatch(_cell(cells, at)) for at in figures):
        return False
    always_filled = (
        at for at in range(len(above[0])) if all(_cell(row, at) for row in above[:_SAMPLE])
    )
    if has_count or (figures and any(not _cell(cells, at) for at in always_filled)):
        return True
    sums = ((_amount(cells, at), sum(_amount(row, at) for row in above)) for at in figures)
    return any(given == len(above) or math.isclose(given, summed) for given, summed in sums)


def _cell(cells: list[str], at: int) -> str:
    return cells[at].strip() if at < len(cells) else ""


def _amount(cells: list[str], at: int) -> float:
    """A mark before three digits groups thousands."""
    digits = re.sub(r"[^\d.,-]|[.,](?=\d{3}\b)", "", _cell(cells, at)[:40]).replace(",", ".")
    return float(digits) if re.fullmatch(r"-?\d+(\.\d+)?", digits) else 0.0
