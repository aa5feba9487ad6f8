"""One source's records within one transaction: read in bulk, changed in memory, saved together."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
import sqlalchemy as sa
from msgspec.structs import asdict
from sqlalchemy import Connection

from accessio.services.ingest.alerts.events import announce, record_events
from accessio.services.ingest.authorities.matching import NameCheck
from accessio.services.ingest.model import Record, Version, address
from accessio.services.ingest.terms import terms_of
from accessio.shared import outbox
from accessio.shared.bulk import insert_rows
from accessio.shared.database import in_chunks, lock, storable
from accessio.shared.drafts import Draft
from accessio.shared.messages import Message
from accessio.shared.messages.pipeline import (
    DeliverRecord,
    DocumentHeld,
    PublicationChanged,
    WriteManifest,
    run_began,
)
from accessio.shared.saved_sources import load_saved
from accessio.shared.settings import Settings
from accessio.shared.tables.records import history, record_terms, records, run_log, versions
from accessio.shared.tables.sources import runs

SYSTEM = "Accessio"

_update_record = records.update().where(records.c.id == sa.bindparam("_id"))
_update_version = versions.update().where(
    versions.c.record_id == sa.bindparam("_id"), versions.c.number == sa.bindparam("_number")
)
_delete_term = record_terms.delete().where(
    record_terms.c.term == sa.bindparam("term"),
    record_terms.c.record_id == sa.bindparam("record_id"),
)


class Ledger:
    """Holds the source's lock, so that nothing else changes its records meanwhile."""

    def __init__(self, tx: Connection, source_id: str) -> None:
        self.tx = tx
        self.source_id = source_id
        self.source, self.source_version = load_saved(tx, source_id)
        self.now = time.time()
        # Only an installation with a public address can be harvested by an aggregator.
        self.is_public = Settings.load().public_url is not None
        self.outgoing: list[Message] = []
        self.names = NameCheck(tx, self.outgoing)
        self._runs: dict[str, sa.Row[Any] | None] = {}
        self._loaded: dict[int, Record] = {}
        self._versions: dict[Record, dict[int, Version]] = {}
        # As they stand in the database, to tell what saving has to do.
        self._saved: dict[Record, tuple[set[int], set[str], set[str | None], Any]] = {}
        self._touched: dict[Record, None] = {}
        self._history: dict[Record, list[dict[str, Any]]] = defaultdict(list)
        self._run_of: dict[Record, str | None] = {}
        self._log: list[tuple[Record | None, dict[str, Any]]] = []

    def find(self, *where: sa.ColumnElement[bool], limit: int | None = None) -> list[Record]:
        ours = records.select().where(records.c.source_id == self.source_id, *where)
        return self._records(ours.limit(limit))

    def find_by(
        self, column: sa.Column[Any], values: Collection[Any], *where: sa.ColumnElement[bool]
    ) -> list[Record]:
        # Only a key's index begins with the source.
        ours = records.c.source_id == self.source_id
        query = records.select().where(ours if column is records.c.key_hash else self.ours, *where)
        chunks = in_chunks(list(values))
        return [r for chunk in chunks for r in self._records(query.where(column.in_(chunk)))]

    def count(self, *where: sa.ColumnElement[bool]) -> int:
        ours = sa.select(sa.func.count()).where(records.c.source_id == self.source_id, *where)
        return self.tx.scalar(ours) or 0

    @property
    def ours(self) -> sa.ColumnElement[bool]:
        """This source's records, put so that the planner does not scan them all by its index."""
        return records.c.source_id.concat("") == self.source_id

    def rechecks_all(self, run_id: str) -> bool:
        return bool((run := self._run(run_id)) and run.recheck_all)

    def skipped_pages(self, run_id: str) -> bool:
        """Whether the run walked the listing, but not all of it."""
        return bool((run := self._run(run_id)) and run.pages and not run.complete)

    def sequence(self, run_id: str) -> float:
        """Retries reorder messages, so this, not arrival, says which of two listings is newer."""
        return float(run.sequence) if (run := self._run(run_id)) else run_began(run_id)

    def load_runs(self, run_ids: Iterable[str]) -> None:
        if missing := set(run_ids) - self._runs.keys():
            found = self.tx.execute(runs.select().where(runs.c.id.in_(missing)))
            self._runs |= dict.fromkeys(missing) | {run.id: run for run in found}

    def _run(self, run_id: str) -> sa.Row[Any] | None:
        self.load_runs([run_id])
        return self._runs[run_id]

    def load_versions(self, wanted: Iterable[Record]) -> None:
        missing = {record.id: record for record in wanted if record not in self._versions}
        for chunk in in_chunks(list(missing)):
            for row in self.tx.execute(versions.select().where(versions.c.record_id.in_(chunk))):
                held = self._versions.setdefault(missing[row.record_id], {})
                held[row.number] = msgspec.convert(row, Version, from_attributes=True)
        for record in missing.values():
            held = self._versions[record]
            terms = terms_of(record, held[record.version])
            files = {version.sha256 for version in held.values()}
            self._saved[record] = (set(held), terms, files, _publication(record))

    def versions(self, record: Record) -> dict[int, Version]:
        """Ask for them before changing what staff or the public see of the record."""
        if record not in self._versions:
            self.load_versions([record])
        return self._versions[record]

    def shown(self, record: Record) -> Version:
        return self.versions(record)[record.version]

    def add(self, record: Record, version: Version) -> None:
        self._versions[record] = {version.number: version}
        self._saved[record] = (set(), set(), {None}, None)

    def touch(self, record: Record) -> None:
        """Save a change that only Accessio's own bookkeeping sees."""
        self._touched[record] = None

    def changed(
        self,
        record: Record,
        action: str,
        *,
        actor: str = SYSTEM,
        note: str = "",
        run_id: str | None = None,
        undo: dict[str, Any] | None = None,
    ) -> None:
        """Save a change that belongs in the record's history."""
        record.revision += 1
        record.updated_at = self.now
        record.sort_date = self.shown(record).date or ""
        self._run_of[record] = run_id
        self._history[record].append(
            {
                "revision": record.revision,
                "at": self.now,
                "actor": actor,
                "action": action,
                "version": record.version,
                "note": storable(note),
                "undo": undo,
            }
        )
        self.touch(record)

    def log(
        self,
        run_id: str,
        outcome: str,
        reason: str,
        draft: Draft | None = None,
        record: Record | None = None,
        row_number: int | None = None,
    ) -> None:
        entry = {
            "run_id": run_id,
            "at": self.now,
            "row_number": (draft.row_number if draft else row_number) or None,
            "outcome": outcome,
            "title": draft.title if draft else None,
            "url": address(draft) if draft else None,
            "reason": storable(reason),
        }
        self._log.append((record, entry))

    def save(self) -> None:
        self._save_records()
        self._save_history()
        entries = [entry | {"record_id": r.id if r else None} for r, entry in self._log]
        insert_rows(self.tx, run_log, entries)
        outbox.send(self.tx, self.outgoing)
        for saved in (self._touched, self._history, self._log, self.outgoing):
            saved.clear()
        self._versions.clear()

    def _save_records(self) -> None:
        new = [record for record in self._touched if not record.id]
        # First, since a new record can take over an old one's key.
        held = [asdict(record) for record in self._touched if record.id]
        self._many(_update_record, [{"_id": row.pop("id"), **row} for row in held])
        if new:
            rows = [asdict(record) for record in new]
            for row in rows:
                del row["id"]
            insert = records.insert().returning(records.c.path_hash, records.c.id)
            ids = {row.path_hash: row.id for row in self.tx.execute(insert, rows)}
            for record in new:
                record.id = ids[record.path_hash]
                self._loaded[record.id] = record

    def _save_history(self) -> None:
        """Versions and search terms change only along with an entry in the history."""
        added, updated, new_terms, old_terms, entries = (list[dict[str, Any]]() for _ in range(5))
        for record, happened in self._history.items():
            own = {"record_id": record.id}
            numbers, terms, files, publication = self._saved[record]
            entries += [entry | own for entry in happened]
            for number, version in self._versions[record].items():
                if number in numbers:
                    updated.append({"_id": record.id, "_number": number, **asdict(version)})
                else:
                    added.append(asdict(version) | own)
            now_terms = terms_of(record, self.shown(record))
            new_terms += [{"term": term, **own} for term in now_terms - terms]
            old_terms += [{"term": term, **own} for term in terms - now_terms]
            self.outgoing += self._announcements(record, files, publication)
        self._many(_update_version, updated)
        self._many(_delete_term, old_terms)
        for table, rows in ((versions, added), (record_terms, new_terms), (history, entries)):
            insert_rows(self.tx, table, rows)
        if entries:
            announce(self.tx, record_events(self._history))

    def _announcements(
        self, record: Record, files: set[str | None], publication: object
    ) -> Iterator[Message]:
        shown = self.shown(record)
        about: dict[str, Any] = {"record_id": record.id, "trace": shown.run_id}
        yield WriteManifest(run_id=self._run_of[record], **about)
        if self.source.robustify and shown.sha256 and shown.sha256 not in files:
            yield DocumentHeld(
                version=shown.number, source_id=self.source_id, sha256=shown.sha256, **about
            )
        if _publication(record) != publication:
            yield PublicationChanged(**about)
            yield DeliverRecord(**about)

    def _records(self, query: sa.Select[Any]) -> list[Record]:
        rows = self.tx.execute(query).all()
        for row in rows:
            if row.id not in self._loaded:
                self._loaded[row.id] = msgspec.convert(row, Record, from_attributes=True)
        return [self._loaded[row.id] for row in rows]

    def _many(self, statement: sa.Executable, rows: list[dict[str, Any]]) -> None:
        if rows:
            self.tx.execute(statement, rows)


@contextmanager
def ledgers(tx: Connection, source_ids: Iterable[str]) -> Iterator[dict[str, Ledger]]:
    """A ledger for each source, saved at the end of the block."""
    ids = set(source_ids)
    lock(tx, (f"records:{source_id}" for source_id in ids))
    opened = {source_id: Ledger(tx, source_id) for source_id in sorted(ids)}
    yield opened
    for ledger in opened.values():
        ledger.save()


def _publication(record: Record) -> object:
    return record.published_version and (record.published_version, record.path_hash)
