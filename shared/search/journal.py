"""The journal of changes, by which an index learns in one query whether it is up to date."""

import secrets
from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import lock
from accessio.shared.db.tables.search import search_journal

KEPT_ROWS = 10_000

_j = search_journal.c
_HEAD = sa.select(_j.number, _j.token).order_by(_j.number.desc()).limit(1)


class Position(NamedTuple):
    number: int = 0
    token: str = ""


class Changes(NamedTuple):
    entries: set[int]  # records by their ids, and other pages by the negatives of theirs
    sources: set[str]  # whose access has changed

    def __call__(self, tx: Connection) -> None:
        """Last in its transaction, so that the lock is brief and cannot be part of a deadlock."""
        lock(tx, ["search journal"])
        number = head(tx).number + 1
        row = {"entries": sorted(self.entries), "sources": sorted(self.sources)}
        tx.execute(
            search_journal.insert(), {"number": number, "token": secrets.token_hex(8), **row}
        )
        if number % 100 == 0:
            tx.execute(search_journal.delete().where(_j.number <= number - KEPT_ROWS))


def note(tx: Connection, entries: Iterable[int] = (), sources: Iterable[str] = ()) -> None:
    """Say that these have changed, come or gone."""
    noted = Changes(set(entries), set(sources))
    if noted.entries or noted.sources:
        pending = tx.info["last"].setdefault(search_journal.name, noted)
        pending.entries.update(noted.entries)
        pending.sources.update(noted.sources)


def head(connection: Connection) -> Position:
    return Position(*connection.execute(_HEAD).first() or ())


def since(connection: Connection, position: Position) -> Changes | None:
    """None if the journal does not have that position: it is too old, or another database's."""
    later = search_journal.select().where(_j.number >= position.number).order_by(_j.number)
    rows = connection.execute(later).all()
    if not rows or Position(rows[0].number, rows[0].token) != position:
        return None
    return Changes(
        {entry for row in rows[1:] for entry in row.entries},
        {source for row in rows[1:] for source in row.sources},
    )
