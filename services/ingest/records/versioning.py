"""Makes versions: the publisher's description, with staff's edits laid over it, and a file."""

from collections.abc import Iterable
from itertools import count

from msgspec.structs import replace

from accessio.services.ingest.authorities.mods_names import without_matches
from accessio.services.ingest.records.filenames import path_hash, taken
from accessio.services.ingest.records.model import Record, Version, address
from accessio.services.ingest.records.record_set import SYSTEM, RecordSet
from accessio.shared.db.database import settings_of
from accessio.shared.describing.layer import proposed_in, with_proposals
from accessio.shared.errors import Conflict
from accessio.shared.fetching.signed_addresses import unsigned
from accessio.shared.public.settings import PublicSettings
from accessio.shared.records import mods
from accessio.shared.records.captures import Document
from accessio.shared.records.dpla import dpla_flags
from accessio.shared.records.drafts import Flag
from accessio.shared.records.files import MAIN, File, files_of
from accessio.shared.records.mods.layers import difference, laid_over
from accessio.shared.records.mods.restrictions import restriction_in
from accessio.shared.records.statuses import Cause, RecordStatus, VersionStatus

NO_DOCUMENT = "no_document"
MAYBE_HELD = "maybe_already_held"
POSSIBLE_DUPLICATE = "possible_duplicate"
POSSIBLE_REVISION = "possible_revision"
MISSING_FILE = "missing_file"
_OWN_FLAGS = {NO_DOCUMENT, MISSING_FILE, MAYBE_HELD, POSSIBLE_DUPLICATE, POSSIBLE_REVISION}


def given_of(record: Record, version: Version) -> str:
    """The publisher's layer. Of format 1 only the result is known, which the steps leave alone."""
    if version.given is None:
        return without_matches(version.mods, record.edits.get("mods", record.draft.mods))
    return version.given or version.mods


def unmatched(record: Record, version: Version) -> str:
    """The description with its names as the publisher or staff wrote them."""
    given = beneath_edits(record, version)
    return given if version.given is None else laid_over(given, record.edits)


def beneath_edits(record: Record, version: Version) -> str:
    """The publisher's layer, over what is proposed from the file."""
    return with_proposals(given_of(record, version), proposed_in(version.files))


def describe(
    record_set: RecordSet, record: Record, version: Version, given: str | None = None
) -> None:
    """`given` is the publisher's layer: by default the latest, which staff may have rejected."""
    draft = record.draft
    if given is None:
        given, version.url = draft.mods, address(draft)
    version.mods, version.title, version.date = given, draft.title, draft.date
    version.names = draft.names
    flags: Iterable[Flag] = draft.flags if given == draft.mods else ()
    filled = with_proposals(given, proposed_in(version.files))
    if record.edits or filled != draft.mods:
        version.mods = laid_over(filled, record.edits)
        said = mods.describe(version.mods)
        version.title, version.date, version.names = said.title, said.date, tuple(said.names)
        flags = [flag for flag in flags if flag.code not in mods.MODS_FLAG_CODES]
        flags += mods.flags_of(version.mods, record_set.source.required)
    version.mods, version.names, name_flags = record_set.names.apply(version.mods, version.names)
    version.given = "" if given == version.mods else given
    version.edits, version.restriction = record.edits, restriction_in(version.mods)
    flags = [*flags, *name_flags]
    if settings_of(record_set.tx).of(PublicSettings).feeds_dpla:
        flags = [*flags, *dpla_flags(version.mods)]
    own = [flag for flag in version.flags if flag.code in _OWN_FLAGS]
    if not draft.parts:  # nothing "will be tried again"
        own = [flag for flag in own if flag.code != NO_DOCUMENT or flag in draft.flags]
    version.flags = tuple(dict.fromkeys([*flags, *own]))
    _drop_missing_flag(version)


def attach(version: Version, document: Document, url: str | None, now: float) -> None:
    """As the main file. It has no `url` if staff supplied it."""
    if url is None and document.proposed is None:  # a better copy leaves the description alone
        document = replace(document, proposed=proposed_in(version.files))
    version.sha256, version.size, version.pages = document.sha256, document.size, document.pages
    others = [file for file in version.files if file.number != MAIN]
    version.files = (file_of(document, MAIN, "", url, now), *others)
    attach_parts(version, document, now)
    _drop_missing_flag(version)


def attach_parts(version: Version, main: Document, now: float) -> None:
    """In place of those that it has. A part keeps its number from version to version."""
    held = files_of(version)
    files = [file for file in held if not file.is_part]
    numbers = {unsigned(file.url or ""): file.number for file in held if file.is_part}
    unused = count(max(file.number for file in held) + 1)
    distinct = {part.sha256: part for part in reversed(main.stored_parts)}
    for place, part in enumerate(dict.fromkeys(part.sha256 for part in main.stored_parts), 1):
        original = distinct[part]
        number = numbers.pop(unsigned(original.origin or ""), None) or next(unused)
        label = f"Part {place}: {original.title}".removesuffix(": ")
        files.append(replace(file_of(original, number, label, original.origin, now), is_part=True))
    version.files = tuple(sorted(files, key=lambda file: file.number))


def file_of(document: Document, number: int, label: str, url: str | None, now: float) -> File:
    return File(
        number=number,
        label=label,
        url=url,
        sha256=document.sha256,
        size=document.size,
        media_type=document.media_type,
        extension=document.extension,
        puid=document.puid,
        arrival=document.arrival,
        proposed=document.proposed,
        captured_at=document.captured_at or now,
        printed=document.printed or any(part.printed for part in document.parts),
        merged_from=tuple(part.origin for part in document.parts if part.origin),
    )


def is_alike(record: Record, one: Version, other: Version) -> bool:
    """Whether a reviewer would find no difference."""

    def contents(version: Version) -> object:
        files = [
            (file.number, file.sha256, file.label) for file in files_of(version) if not file.is_part
        ]
        return files, version.filename or record.filename

    if contents(one) != contents(other):
        return False
    if one.mods == other.mods:
        return True
    return one.names == other.names and not difference(one.mods, other.mods)


def take_layers(record: Record, version: Version, alike: Version) -> None:
    """Other layers can give the same result, and it is those that later changes build on."""
    version.given, version.edits, version.flags = given_of(record, alike), record.edits, alike.flags


def settle(record_set: RecordSet, record: Record) -> bool:
    """A version that differs in nothing from the approved one does not wait for review."""
    if record.status is not RecordStatus.PENDING or not record.published_version:
        return False
    shown = record_set.shown(record)
    approved = record_set.history.versions(record)[record.published_version]
    if not is_alike(record, shown, approved):
        return False
    shown.status = VersionStatus.SUPERSEDED
    take_layers(record, approved, shown)
    record.status, record.version = RecordStatus.APPROVED, approved.number
    return True


def rename(record_set: RecordSet, record: Record, filename: str) -> None:
    require_free(record_set, record, filename)
    if filename != record.filename:
        record.filename, record.path_hash = filename, path_hash(record.s3_path, filename)
        record_set.names_given.add(record.path_hash)


def require_free(record_set: RecordSet, record: Record, filename: str) -> None:
    wanted = path_hash(record.s3_path, filename)
    is_other = filename != record.filename and wanted != record.path_hash
    if is_other and (wanted in record_set.names_given or taken(record_set.tx, [wanted])):
        raise Conflict(f"Another record in {record.s3_path} is called {filename}")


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
        flags=tuple(
            flag
            for flag in before.flags
            if not record.published_version or flag.code == MISSING_FILE
        ),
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
    shown = record_set.shown(record)
    rename(record_set, record, shown.filename or record.filename)
    shown.status, record.status = VersionStatus.APPROVED, RecordStatus.APPROVED
    record.published_version, record.withdrawn_by = record.version, None


def publish_unreviewed(record_set: RecordSet, record: Record, run_id: str | None) -> None:
    """For a source with `review: false`. A record still waits for a missing document."""
    source = record_set.source
    whole = record_set.shown(record).sha256 or not (
        record.draft.parts or source.document or source.feed
    )
    is_renamed = record_set.shown(record).filename not in (None, record.filename)
    if not source.review and record.status is RecordStatus.PENDING and whole and not is_renamed:
        publish(record_set, record)
        note = "The source needs no review."
        record_set.changed(record, "approved", actor=SYSTEM, note=note, run_id=run_id)


def _drop_missing_flag(version: Version) -> None:
    if version.sha256:
        version.flags = tuple(flag for flag in version.flags if flag.code != NO_DOCUMENT)
