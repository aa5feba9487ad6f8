"""Makes versions: the publisher's description, with staff's edits laid over it, and a file."""

from collections.abc import Iterable

from msgspec.structs import replace

from accessio.services.ingest.records.model import Record, Version, address
from accessio.services.ingest.records.record_set import SYSTEM, RecordSet
from accessio.shared.db.database import settings_of
from accessio.shared.records import mods
from accessio.shared.records.captures import Document
from accessio.shared.records.dpla import dpla_flags
from accessio.shared.records.drafts import Flag
from accessio.shared.records.statuses import Cause, RecordStatus, VersionStatus

NO_DOCUMENT = "no_document"
MAYBE_HELD = "maybe_already_held"
POSSIBLE_DUPLICATE = "possible_duplicate"
POSSIBLE_REVISION = "possible_revision"
_OWN_FLAGS = {NO_DOCUMENT, MAYBE_HELD, POSSIBLE_DUPLICATE, POSSIBLE_REVISION}


def describe(record_set: RecordSet, record: Record, version: Version) -> None:
    draft = record.draft
    version.url = address(draft)
    version.mods, version.title, version.date = draft.mods, draft.title, draft.date
    version.names = draft.names
    flags: Iterable[Flag] = draft.flags
    if edits := dict(record.edits):
        given = edits.pop("mods", draft.mods)
        version.mods = mods.apply_edits(*record_set.names.with_edited_names(given, edits))
        said = mods.describe(version.mods)
        version.title, version.date, version.names = said.title, said.date, tuple(said.names)
        flags = [flag for flag in flags if flag.code not in mods.MODS_FLAG_CODES]
        flags += mods.flags_of(version.mods, record_set.source.required)
    version.mods, version.names, name_flags = record_set.names.apply(version.mods, version.names)
    flags = [*flags, *name_flags]
    # Only an installation with a public address can be harvested by an aggregator.
    if settings_of(record_set.tx).public_url:
        flags = [*flags, *dpla_flags(version.mods)]
    own = [flag for flag in version.flags if flag.code in _OWN_FLAGS]
    version.flags = tuple(dict.fromkeys([*flags, *own]))
    _drop_missing_flag(version)


def attach(version: Version, document: Document) -> None:
    version.sha256, version.size, version.pages = document.sha256, document.size, document.pages
    _drop_missing_flag(version)


def next_version(
    record_set: RecordSet, record: Record, cause: Cause, run_id: str | None
) -> Version:
    """A copy of the shown version, waiting for review. What is published stays published."""
    before = record_set.shown(record)
    if before.status is VersionStatus.PENDING:
        before.status = VersionStatus.SUPERSEDED
    record.status = RecordStatus.PENDING
    record.version = record.latest_version = record.latest_version + 1
    version = replace(
        before,
        number=record.version,
        status=VersionStatus.PENDING,
        cause=cause,
        run_id=run_id or before.run_id,
        created_at=record_set.now,
        # Questions about the record's identity were answered when it was approved.
        flags=before.flags if record.published_version is None else (),
    )
    record_set.history.versions(record)[version.number] = version
    return version


def open_version(
    record_set: RecordSet, record: Record, cause: Cause, run_id: str | None = None
) -> Version:
    """The version to change in place: the one under review, or else a new one."""
    shown = record_set.shown(record)
    return (
        shown
        if shown.status is VersionStatus.PENDING
        else next_version(record_set, record, cause, run_id)
    )


def publish(record_set: RecordSet, record: Record) -> None:
    record_set.shown(record).status, record.status = VersionStatus.APPROVED, RecordStatus.APPROVED
    record.published_version = record.version


def publish_unreviewed(record_set: RecordSet, record: Record, run_id: str | None) -> None:
    """For a source with `review: false`. A record still waits for a missing document."""
    source = record_set.source
    whole = record_set.shown(record).sha256 or not (
        record.draft.parts or source.document or source.feed
    )
    if not source.review and record.status is RecordStatus.PENDING and whole:
        publish(record_set, record)
        note = "The source needs no review."
        record_set.changed(record, "approved", actor=SYSTEM, note=note, run_id=run_id)


def _drop_missing_flag(version: Version) -> None:
    if version.sha256:
        version.flags = tuple(flag for flag in version.flags if flag.code != NO_DOCUMENT)
