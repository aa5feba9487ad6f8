"""Records' versions and history, and all that follows when either changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from typing import Any, NamedTuple

import sqlalchemy as sa
from msgspec.structs import asdict
from sqlalchemy import Connection

from accessio.services.ingest.alerts.events import announce, record_events
from accessio.services.ingest.exports.delivery import is_delivering
from accessio.services.ingest.finding_aids.backlog import reindex
from accessio.services.ingest.messages import DeliverRecord
from accessio.services.ingest.records.model import Record, Version
from accessio.services.ingest.records.saving import as_structs, update_changed
from accessio.shared.db.database import insert_rows, settings_of, where_in
from accessio.shared.db.tables.records import history, record_files, versions
from accessio.shared.db.upsert import insert_missing
from accessio.shared.queue.messages import Message
from accessio.shared.queue.messages.pipeline import DocumentHeld, PublicationChanged, WriteManifest
from accessio.shared.records.files import files_of
from accessio.shared.search import journal

_update_version = versions.update().where(
    versions.c.record_id == sa.bindparam("_id"), versions.c.number == sa.bindparam("_number")
)


class _Stored(NamedTuple):
    """A record as it stands in the database, to tell what saving has to do."""

    versions: dict[int, Version]
    publication: object


class History:
    def __init__(self, tx: Connection, robustifies: bool) -> None:
        self._tx, self._robustifies = tx, robustifies
        self._delivers = is_delivering(tx, settings_of(tx))
        self._versions: dict[Record, dict[int, Version]] = {}
        self._stored: dict[Record, _Stored] = {}
        self._entries: dict[Record, list[dict[str, Any]]] = defaultdict(list)
        self._run_of: dict[Record, str | None] = {}

    def load(self, wanted: Iterable[Record]) -> None:
        missing = {record.id: record for record in wanted if record not in self._versions}
        rows = where_in(self._tx, versions.select(), versions.c.record_id, missing)
        for row, version in zip(rows, as_structs(rows, Version), strict=True):
            self._versions.setdefault(missing[row.record_id], {})[version.number] = version
        for record in missing.values():
            own = {number: copy(version) for number, version in self._versions[record].items()}
            self._stored[record] = _Stored(own, _publication(record))

    def versions(self, record: Record) -> dict[int, Version]:
        """Ask for them before changing what staff or the public see of the record."""
        if record not in self._versions:
            self.load([record])
        return self._versions[record]

    def begin(self, record: Record, version: Version) -> None:
        self._versions[record] = {version.number: version}
        self._stored[record] = _Stored({}, None)

    def add(self, record: Record, run_id: str | None, entry: dict[str, Any]) -> None:
        self._run_of[record] = run_id
        self._entries[record].append(entry)

    def save(self) -> list[Message]:
        """Versions change only along with an entry. Returns whom to tell."""
        added, entries = list[dict[str, Any]](), list[dict[str, Any]]()
        updated: list[tuple[dict[str, Any], Version, Version]] = []
        outgoing: list[Message] = []
        files: list[dict[str, Any]] = []
        for record, happened in self._entries.items():
            own, stored = {"record_id": record.id}, self._stored[record]
            entries += [entry | own for entry in happened]
            for number, version in self._versions[record].items():
                if (before := stored.versions.get(number)) is None:
                    added.append(asdict(version) | own)
                elif version != before:
                    updated.append(({"_id": record.id, "_number": number}, before, version))
                if not before or (before.sha256, before.files) != (version.sha256, version.files):
                    files += file_rows(record.id, [version])
            outgoing += self._announcements(record, stored)
        update_changed(self._tx, _update_version, updated)
        for table, rows in ((versions, added), (history, entries)):
            insert_rows(self._tx, table, rows)
        insert_missing(self._tx, record_files, files)
        if entries:
            reindex(self._tx, [record.id for record in self._entries])
            journal.note(self._tx, (record.id for record in self._entries))
            announce(self._tx, record_events(self._entries))
        self._entries.clear()
        self._versions.clear()
        return outgoing

    def _announcements(self, record: Record, stored: _Stored) -> Iterator[Message]:
        shown = self._versions[record][record.version]
        about: dict[str, Any] = {"record_id": record.id, "trace": shown.run_id}
        yield WriteManifest(run_id=self._run_of[record], **about)
        if (
            self._robustifies
            and shown.sha256
            and all(shown.sha256 != held.sha256 for held in stored.versions.values())
            and is_pdf(shown)
        ):
            yield DocumentHeld(
                version=shown.number, source_id=record.source_id, sha256=shown.sha256, **about
            )
        if _publication(record) != stored.publication:
            yield PublicationChanged(**about)
            if self._delivers:
                yield DeliverRecord(**about)


def _publication(record: Record) -> object:
    terms = (record.published_version, record.path_hash, record.access, record.embargo)
    return record.published_version and terms


def is_pdf(version: Version) -> bool:
    return any(file.is_main_pdf for file in files_of(version))


def file_rows(record_id: int, held: Iterable[Version]) -> list[dict[str, Any]]:
    digests = {file.sha256 for version in held for file in files_of(version)}
    return [{"sha256": sha256, "record_id": record_id} for sha256 in sorted(digests)]
