"""Knows where an index differs from the database.

The journal says which entries to compare. Where it cannot, as after a restore, all are compared.
"""

import hashlib
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection
from tantivy import Document, Query

from accessio.shared.records import searchable
from accessio.shared.records.access import today
from accessio.shared.search import journal
from accessio.shared.search.index import Index, Snapshot

ERASED = 0  # the stamp of an entry of which nothing may be kept


class State(NamedTuple):
    id: int
    stamp: int
    is_public: bool = False


# Of these entries, as far as they exist, or of all. The most urgent come last.
States = Callable[[Connection, Collection[int] | None], Iterable[State]]


def stamp_of(*facts: object) -> int:
    """They should include the time of the change: a restored database gives its revisions anew."""
    return int.from_bytes(hashlib.blake2b(repr(facts).encode(), digest_size=7).digest()) + 1


class Standing(NamedTuple):
    snapshot: Snapshot
    outdated: Query | None  # what it holds, but not as it now is
    waiting: int
    public_waiting: int


class _Moment(NamedTuple):
    position: journal.Position
    day: str  # embargoes end without a change


class Tracker:
    """Any thread may call it, but only one at a time may write."""

    def __init__(self, index: Index, states: States) -> None:
        self.index, self._states = index, states
        self._bookmark = index.folder / "position.json"
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._moment: _Moment | None = None
        self._standing: Standing | None = None
        self._is_writing = False
        self._written: set[int] = set()  # and not compared since
        self._waiting: dict[int, bool] = {}  # whether each is public
        self._outdated: set[int] = set()
        self._to_erase: set[int] = set()

    def look(self, connection: Connection) -> Standing:
        """While nothing changes this costs one row, however large the collection."""
        with self._lock:
            snapshot = self._current_snapshot()
            now = _Moment(journal.head(connection), today())
            if self._standing is None or now != self._moment:
                self._standing = None
                self._compare(connection, snapshot, self._changed(connection, now))
                self._moment, self._written = now, set()
                ids = list(self._outdated)
                outdated = Query.term_set_query(snapshot.schema, "id", ids) if ids else None
                waiting = self._waiting.values()
                self._standing = Standing(snapshot, outdated, len(waiting), sum(waiting))
                if not waiting and now.position.number:
                    with suppress(OSError):  # it only spares the next process a comparison
                        self._bookmark.write_bytes(msgspec.json.encode((snapshot.commit, now)))
            return self._standing

    def waiting(self, most: int | None = None) -> list[int]:
        """As of the last look, the most urgent first."""
        with self._lock:
            return list(islice(reversed(self._waiting), most))

    def to_erase(self) -> set[int]:
        with self._lock:
            return set(self._to_erase)

    def put(self, ids: Collection[int], documents: Iterable[Document]) -> None:
        with self._writing():
            self._adopt(ids, *self.index.put(ids, documents))

    def rewrite(self, ids: Collection[int], kept: Callable[[Snapshot], Iterable[Document]]) -> None:
        """`kept` gives all entries but these as they were."""
        with self._writing():
            self._adopt(ids, *self.index.rewrite(kept))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Meanwhile answers come from the commit before, of which the differences are known."""
        self._is_writing = True
        try:
            yield
        finally:
            self._is_writing = False

    def _adopt(self, ids: Collection[int], before: str, after: Snapshot) -> None:
        with self._lock:
            if self._snapshot and self._snapshot.commit == before:
                self._snapshot, self._standing = after, None
                self._written.update(ids)

    def _current_snapshot(self) -> Snapshot:
        if self._snapshot and (self._is_writing or self._snapshot.commit == self.index.commit()):
            return self._snapshot
        self._snapshot = snapshot = self.index.snapshot()
        self._moment = self._standing = None
        self._forget(None)
        with suppress(OSError, msgspec.DecodeError):
            commit, moment = msgspec.json.decode(
                self._bookmark.read_bytes(), type=tuple[str, _Moment]
            )
            self._moment = moment if commit == snapshot.commit else None
        return snapshot

    def _changed(self, connection: Connection, now: _Moment) -> set[int] | None:
        if self._moment is None:
            return None
        position, day = self._moment
        ids = set(self._written)
        if position != now.position:
            if (changes := journal.since(connection, position)) is None:
                return None
            ids |= changes.entries | searchable.ids_of_sources(connection, changes.sources)
        if day != now.day:
            ids |= searchable.ids_opening_between(connection, *sorted((day, now.day)))
        return ids

    def _compare(self, connection: Connection, snapshot: Snapshot, ids: set[int] | None) -> None:
        if ids is not None and not ids:
            return
        held = snapshot.stamps(ids)
        self._forget(ids)
        for state in self._states(connection, ids):
            if (stamp := held.pop(state.id, None)) != state.stamp:
                self._waiting[state.id] = state.is_public
                if stamp is not None:
                    self._outdated.add(state.id)
                    if state.stamp == ERASED:
                        self._to_erase.add(state.id)
        self._waiting.update(dict.fromkeys(held, False))
        self._outdated.update(held)

    def _forget(self, ids: set[int] | None) -> None:
        if ids is None:
            self._waiting, self._outdated, self._to_erase = {}, set(), set()
        else:
            for id_ in ids:
                self._waiting.pop(id_, None)
            self._outdated -= ids
            self._to_erase -= ids
