"""Which records a batch is for."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.batches.orders import Action
from accessio.services.ingest.records.searching import Search, selection
from accessio.services.ingest.records.views import find_ids
from accessio.shared.db.database import storable
from accessio.shared.db.tables.records import history, records
from accessio.shared.errors import BadInput
from accessio.shared.records.statuses import FOLLOWED, RecordStatus

MOST_NAMED = 10_000

_r = records.c
# Unless the filter asks for a status, nothing brings back what staff have turned down.
_FITTING = {
    Action.APPROVE: _r.status == RecordStatus.PENDING,
    Action.WITHDRAW: _r.published_version.is_not(None),
}
_FILTER_WORDS = {
    "status": "{}",
    "source": "from the source {}",
    "flag": "with the flag “{}”",
    "q": "with the words “{}”",
    "date_from": "published from {}",
    "date_to": "published up to {}",
    "published": "in the collection",
}
_PLAINER = {("status", RecordStatus.PENDING): "to review", ("flag", "any"): "with any flag"}


@dataclass(frozen=True)
class Choice:
    """Named records, or all that match a search."""

    ids: Sequence[int] | None = None
    search: Search | None = None
    as_of: float | None = None  # of the preview: what has arrived since was not meant

    @property
    def in_words(self) -> str:
        given = {k: v for k, v in asdict(self.search or Search()).items() if v and k != "order"}
        said = ", ".join(
            _PLAINER.get((name, value)) or _FILTER_WORDS[name].format(str(value)[:100])
            for name, value in given.items()
        )
        return storable(f"all records {said}".strip()) if self.search else "named records"


def chosen(connection: Connection, choice: Choice, action: Action) -> sa.Select[Any, Any]:
    """Each one's id, and the revision that the batch's author saw."""
    if (choice.ids is None) == (choice.search is None):
        raise BadInput("Name the records, or give a filter, but not both.")
    if choice.search:
        find_ids(connection, choice.search, None, 1)  # refuses a misspelt source or flag
        query = selection(connection, choice.search)
        if not choice.search.status:
            query = query.where(_FITTING.get(action, _r.status.in_(FOLLOWED)))
    elif len(choice.ids or ()) > MOST_NAMED:
        raise BadInput(f"Name at most {MOST_NAMED:,} records, or use a filter.")
    else:
        query = sa.select(_r.id).where(_r.id.in_(choice.ids or ()))
    if choice.as_of is None:
        return query.add_columns(_r.revision)
    then = sa.select(sa.func.max(history.c.revision)).where(
        history.c.record_id == _r.id, history.c.at <= choice.as_of
    )
    seen = sa.case((_r.updated_at <= choice.as_of, _r.revision), else_=then.scalar_subquery())
    return query.where(_r.created_at <= choice.as_of).add_columns(seen.label("revision"))
