"""Makes records of publications that are not held yet."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from accessio.services.ingest import versioning
from accessio.services.ingest.filenames import assign_filenames
from accessio.services.ingest.ledger import Ledger
from accessio.services.ingest.model import Record, Version, address_hash, title_hash
from accessio.services.ingest.rechecks import schedule_recheck
from accessio.shared.database import in_chunks
from accessio.shared.drafts import Flag
from accessio.shared.messages.pipeline import DocumentCaptured
from accessio.shared.tables import short_hash
from accessio.shared.tables.records import records

_r = records.c


class Arrivals:
    """Looks up, in bulk, the records that a batch of sightings resembles."""

    def __init__(self, ledger: Ledger, batch: Sequence[DocumentCaptured]) -> None:
        self._ledger = ledger
        self._new: list[Record] = []
        self._reserved: set[Record] = set()
        ledger.names.load(name for seen in batch for name in seen.draft.names)
        documents = (seen.outcome.document for seen in batch)
        contents = {document.sha256 for document in documents if document}
        titles = {title_hash(seen.draft) for seen in batch if seen.draft.title}
        # The same file may be held from another source; the same title and date means less.
        self._same_content = self._one_each(_r.content_hash, contents)
        self._same_title = self._one_each(_r.title_hash, titles, ledger.ours)
        self._unlisted: dict[str | None, list[Record]] = defaultdict(list)
        if batch and (self._same_content or self._same_title):
            began = max(ledger.sequence(seen.run_id) for seen in batch)
            failed = {title_hash(s.draft) for s in batch if s.outcome.result == "failed"}
            may_move = (_r.listed_at < began, _r.key_hash.is_not(None))
            for record in ledger.find_by(_r.content_hash, self._same_content, *may_move):
                self._unlisted[record.content_hash].append(record)
            for record in ledger.find_by(_r.title_hash, failed & set(self._same_title), *may_move):
                self._unlisted[record.title_hash].append(record)

    def may_have_moved(self, seen: DocumentCaptured) -> Record | None:
        """A held record that this run has not listed, and whose place this may be taking."""
        if not seen.draft.keyed_by_address:
            return None
        draft, document = seen.draft, seen.outcome.document
        candidates = [
            record
            for record in self._unlisted.get(document.sha256 if document else title_hash(draft), ())
            if record.origin and record.listed_at < self._ledger.sequence(seen.run_id)
        ]

        # The same bytes under another title and another date are another publication.
        def likeness(record: Record) -> int:
            return 2 * (record.draft.title == draft.title) + (record.draft.date == draft.date)

        return max(filter(likeness, candidates), key=likeness, default=None)

    def add(self, seen: DocumentCaptured, *flags: Flag) -> None:
        ledger, draft, document = self._ledger, seen.draft, seen.outcome.document
        began = ledger.sequence(seen.run_id)
        record = Record(
            source_id=ledger.source_id,
            key=draft.key,
            key_hash=short_hash(draft.key),
            s3_path=draft.s3_path,
            filename=draft.filename,
            listed_at=began,
            checked_at=began,
            source_version=ledger.source_version,
            created_at=ledger.now,
            updated_at=ledger.now,
            draft=draft,
        )
        record.follow(draft, document)
        flags += self._duplicate_flags(record)
        problem = seen.outcome.problem
        if seen.outcome.result == "failed":
            record.failures = 1
            flags += (Flag(versioning.NO_DOCUMENT, f"{problem} It will be tried again."),)
        if any(flag.code == versioning.MAYBE_HELD for flag in draft.flags):
            self._reserved.add(record)
        version = Version(
            number=1,
            status="pending",
            cause="new",
            run_id=seen.run_id,
            created_at=ledger.now,
            flags=flags,
        )
        if document:
            versioning.attach(version, document)
        versioning.describe(ledger, record, version)
        ledger.add(record, version)
        schedule_recheck(ledger, record)
        ledger.changed(record, "created", run_id=seen.run_id)
        outcome = "failed" if record.failures else "new"
        ledger.log(seen.run_id, outcome, problem or "It was not held before.", draft, record)
        versioning.publish_unreviewed(ledger, record, seen.run_id)
        self._new.append(record)

    def name_files(self) -> None:
        """Call it once, after the last `add`."""
        assign_filenames(self._ledger.tx, self._new, self._reserved)
        # Under an explicit key, each issue may take the address of the one before. What is
        # there now says nothing about the older record.
        newest = {address_hash(r.draft): r for r in self._new if not r.draft.keyed_by_address}
        for older in self._ledger.find_by(_r.address_hash, newest.keys() - {None}):
            if older.listed_at < newest[older.address_hash].listed_at:
                older.address_reused, older.next_check_at = True, None
                self._ledger.touch(older)

    def _duplicate_flags(self, record: Record) -> tuple[Flag, ...]:
        flags = []
        for known, value, what in (
            (self._same_content, record.content_hash, "file"),
            (self._same_title, record.draft.title and record.title_hash, "title and date"),
        ):
            if value and value in known:
                other = f"Record {known[value]}" if known[value] else "Another new record"
                flags.append(Flag(versioning.POSSIBLE_DUPLICATE, f"{other} has the same {what}."))
            elif value:
                known[value] = 0
        return tuple(flags[:1])

    def _one_each(
        self, column: sa.Column[Any], values: set[str], *where: sa.ColumnElement[bool]
    ) -> dict[str, int]:
        first = sa.select(column, sa.func.min(_r.id)).where(*where).group_by(column)
        return {
            value: record_id
            for chunk in in_chunks(list(values))
            for value, record_id in self._ledger.tx.execute(first.where(column.in_(chunk)))
        }
