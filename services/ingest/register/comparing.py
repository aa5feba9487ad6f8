"""Finds the words and cells that differ between the files of the register's entries."""

import logging
from typing import Any

from accessio.services.ingest.review.differences import text_changes
from accessio.shared.context import Context
from accessio.shared.db.database import Row, storable
from accessio.shared.db.tables.finding_aids import file_comparisons
from accessio.shared.errors import Unavailable, as_outage
from accessio.shared.records.captures import document_key
from accessio.shared.register.alterations import Compared

log = logging.getLogger(__name__)

MOST_PASSAGES = 50
LONGEST_PASSAGE = 600
COMPARING_SECONDS = 120
_WAITING = file_comparisons.select().filter_by(result=Compared.WAITING).limit(1)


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


async def _passages(context: Context, row: Row) -> list[dict[str, Any]]:
    async with (
        context.store.local(document_key(row.before)) as before,
        context.store.local(document_key(row.after)) as after,
    ):
        types = (row.before_type, row.after_type)
        return await context.pool.call(
            text_changes, before, after, *types, seconds=COMPARING_SECONDS
        )


def _shortened(passage: dict[str, Any]) -> dict[str, Any]:
    def cut(text: str) -> str:
        return storable(text[:LONGEST_PASSAGE] + "…" * (len(text) > LONGEST_PASSAGE))

    words = {name: cut(passage[name]) for name in ("leading", "removed", "added", "trailing")}
    return {"page": passage["page"], **words}
