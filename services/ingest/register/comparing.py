"""Finds the words and cells that differ between the files of the register's entries."""

import logging
import re
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from accessio.services.ingest.review.differences import text_changes
from accessio.shared.context import Context
from accessio.shared.db.database import Row, storable
from accessio.shared.db.tables.finding_aids import file_comparisons
from accessio.shared.errors import Unavailable, as_outage
from accessio.shared.files.formats import BY_MEDIA_TYPE, UNKNOWN
from accessio.shared.files.text import comparable_lines
from accessio.shared.records.captures import document_key
from accessio.shared.register.alterations import Compared

log = logging.getLogger(__name__)

MOST_PASSAGES = 50
LONGEST_PASSAGE = 600
COMPARING_SECONDS = 120
_TABLES = {"csv", "tsv", "xlsx", "xlsm", "xls", "ods"}
_CELL = re.compile(r"((?:[^:]*?!)?[A-Z]+\d+)( \(.*?\))?: (.*)")
_WAITING = file_comparisons.select().filter_by(result=Compared.WAITING).limit(1)


class _Cell(NamedTuple):
    place: str
    label: str
    value: str


async def compare_waiting(context: Context) -> None:
    """One at a time, which leaves the other child processes to new records."""
    while row := await context.database.read(lambda db: db.execute(_WAITING).first()):
        try:
            found = await _passages(context, row)
            result = Compared.PARTLY if len(found) > MOST_PASSAGES else Compared.DONE
        except Exception as error:  # or one odd file would hold up all that follow it
            if isinstance(as_outage(error), Unavailable):
                raise
            log.warning("The files of record %d could not be compared: %r", row.record_id, error)
            found, result = [], Compared.UNREADABLE
        same = {name: getattr(row, name) for name in ("record_id", "before", "after")}
        save = file_comparisons.update().filter_by(**same)
        save = save.values(result=result, passages=list(map(_shortened, found[:MOST_PASSAGES])))
        await context.database.write(lambda tx, statement: tx.execute(statement), save)


def changed_passages(before: Path, after: Path, *types: str) -> list[dict[str, Any]]:
    """Runs in a child process."""
    if {BY_MEDIA_TYPE.get(media_type, UNKNOWN).extension for media_type in types} <= _TABLES:
        return _changed_cells(_cells(before, types[0]), _cells(after, types[1]))
    return text_changes(before, after, *types)


async def _passages(context: Context, row: Row) -> list[dict[str, Any]]:
    async with (
        context.store.local(document_key(row.before)) as before,
        context.store.local(document_key(row.after)) as after,
    ):
        types = (row.before_type, row.after_type)
        return await context.pool.call(
            changed_passages, before, after, *types, seconds=COMPARING_SECONDS
        )


def _cells(path: Path, media_type: str) -> list[_Cell]:
    lines = map(_CELL.fullmatch, comparable_lines(path, media_type))
    return [_Cell(*cell.groups("")) for cell in lines if cell]


def _changed_cells(old: list[_Cell], new: list[_Cell]) -> list[dict[str, Any]]:
    """By their labels and not their places, since one new row moves all below it."""
    matcher = SequenceMatcher(None, [cell[1:] for cell in old], [cell[1:] for cell in new])
    passages = []
    for tag, i1, i2, j1, j2 in matcher.get_opcodes():
        for was, now in zip_longest(old[i1:i2], new[j1:j2]) if tag != "equal" else ():
            removed, added = (cell.value if cell else "" for cell in (was, now))
            if removed != added and (cell := now or was):
                place = {"page": 0, "leading": f"{cell.place}{cell.label}:", "trailing": ""}
                passages.append(place | {"removed": removed, "added": added})
    return passages[: MOST_PASSAGES + 1]


def _shortened(passage: dict[str, Any]) -> dict[str, Any]:
    def cut(text: str) -> str:
        return storable(text[:LONGEST_PASSAGE] + "…" * (len(text) > LONGEST_PASSAGE))

    words = {name: cut(passage[name]) for name in ("leading", "removed", "added", "trailing")}
    return {"page": passage["page"], **words}
