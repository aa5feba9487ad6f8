"""Tells the publisher's changes from the library's own, in a record's versions. It is pure."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from accessio.services.ingest.records.model import Version
from accessio.services.ingest.records.versioning import MISSING_FILE
from accessio.shared.errors import BadInput
from accessio.shared.records.files import MAIN, File, files_of
from accessio.shared.records.mods.reading import describe
from accessio.shared.records.statuses import Cause, VersionStatus
from accessio.shared.register.alterations import FieldChange, FileChange
from accessio.shared.sources.edits import SourceEdit

LONGEST_VALUE = 2000
_PRINTING = {"content", "hide", "follow"}
# Keys of a source that change nothing of what it brings in.
_ROUTINE = {"name", "cron", "timezone", "recheck", "review", "access", "embargo", "robustify"}
_DESCRIBING = {"metadata", "required", "filenames", "s3_path", "date", "date_order"}
_PUT_BACK = re.compile(r"Version (\d+) belonged to the next issue")


class Alteration(NamedTuple):
    before: int
    version: int
    noticed_at: float
    seen_at: float | None
    fields: list[FieldChange]
    files: list[FileChange]


class _Held(NamedTuple):
    version: Version
    file: File


def own_versions(held: Sequence[Version], entries: Sequence[Any]) -> list[Version]:
    """Less those that turned out to be the next issue at the same address."""
    mistaken = [(int(n[1]), entry.at) for entry in entries if (n := _PUT_BACK.match(entry.note))]
    return [v for v in held if not any(v.number >= n and v.created_at < at for n, at in mistaken)]


def publishers_alterations(
    held: Sequence[Version], seen_at: Mapping[str, float | None], edits: Sequence[SourceEdit]
) -> list[Alteration]:
    """`seen_at` says when each file, by its SHA-256, was last at the publisher's."""
    found, before, files = [], held[0], _given_files(held[0], {})
    heard_at = before.created_at  # of the last version that came from the publisher
    for version in held[1:]:
        offered, changes = _given_files(version, files), []
        if version.cause is Cause.CONTENT:
            changes = list(_file_changes(before, files, version, offered, seen_at, edits))
        is_edited = _edited(edits, heard_at, version.created_at) - _ROUTINE
        is_theirs = version.cause is Cause.DESCRIPTION or (
            version.cause is Cause.CONTENT and not is_edited
        )
        fields = _field_changes(_given(before), _given(version)) if is_theirs else []
        if changes or fields:
            seen = [_last_seen(files[c.number], seen_at) for c in changes if c.before]
            last = min(max(seen, default=0), version.created_at) or None
            found.append(
                Alteration(before.number, version.number, version.created_at, last, fields, changes)
            )
        if version.status is not VersionStatus.REJECTED:
            before = version
            if version.cause not in (Cause.EDIT, Cause.UPLOAD):
                files, heard_at = offered, version.created_at
    return found


def public_alterations(
    published: Sequence[Version], found: Sequence[Alteration]
) -> Iterator[Alteration]:
    """From each published version to the next, what shows in them of the publisher's changes."""
    for before, after in pairwise(published):
        between = [one for one in found if before.number < one.version <= after.number]
        if not between:
            continue
        were = {(c.field, c.before) for one in between for c in one.fields}
        are = {(c.field, c.after) for one in between for c in one.fields}
        fields = [
            change
            for change in _field_changes(_values(before.mods), _values(after.mods))
            if (change.field, change.before) in were and (change.field, change.after) in are
        ]
        theirs = [change for one in between for change in one.files]
        old, new = ({f.number: _Held(v, f) for f in files_of(v)} for v in (before, after))
        changes = (_file_change(old.get(n), new.get(n)) for n in sorted({c.number for c in theirs}))
        # Or else staff have put a file of their own on one side.
        files = [
            change
            for change in filter(None, changes)
            if change.before in {c.before for c in theirs}
            and change.after in {c.after for c in theirs}
        ]
        if fields or files:
            first = between[0]
            yield Alteration(
                before.number, after.number, first.noticed_at, first.seen_at, fields, files
            )


def _given_files(version: Version, earlier: Mapping[int, _Held]) -> dict[int, _Held]:
    """For a file that staff supplied, the publisher's earlier one. Parts show in their whole."""
    given = {file.number: _Held(version, file) for file in files_of(version) if not file.is_part}
    if MAIN in given and not given[MAIN].file.url:
        del given[MAIN]
    return ({MAIN: earlier[MAIN]} if MAIN in earlier else {}) | given


def _file_changes(
    before: Version,
    old: Mapping[int, _Held],
    after: Version,
    new: Mapping[int, _Held],
    seen_at: Mapping[str, float | None],
    edits: Sequence[SourceEdit],
) -> Iterator[FileChange]:
    was_incomplete = any(flag.code == MISSING_FILE for flag in before.flags)
    for number in sorted(old.keys() | new.keys()):
        was, now = old.get(number), new.get(number)
        if (change := _file_change(was, now)) is None:
            continue
        since = _last_seen(was, seen_at) if was else _last_heard(old, before)
        edited = _edited(edits, since, after.created_at)
        if was and now:
            places = {(one.file.url, one.file.merged_from) for one in (was, now)}
            is_ours = edited & _PRINTING or (len(places) > 1 and edited - _ROUTINE - _DESCRIBING)
        else:
            is_ours = edited - _ROUTINE - _DESCRIBING
        is_late_arrival = not was and (number == MAIN or was_incomplete)
        if not (is_ours or is_late_arrival):
            yield change


def _file_change(was: _Held | None, now: _Held | None) -> FileChange | None:
    before, after = (one.file.sha256 if one else None for one in (was, now))
    if before == after or not (either := now or was):
        return None
    return FileChange(
        number=either.file.number,
        label=either.file.label,
        change="replaced" if was and now else "added" if now else "removed",
        before_version=was.version.number if was else None,
        before=before,
        after=after,
    )


def _last_seen(held: _Held, seen_at: Mapping[str, float | None]) -> float:
    return seen_at.get(held.file.sha256) or held.file.captured_at or held.version.created_at


def _last_heard(files: Mapping[int, _Held], before: Version) -> float:
    return max((one.version.created_at for one in files.values()), default=before.created_at)


def _edited(edits: Sequence[SourceEdit], since: float, until: float) -> set[str]:
    """A file that came back as it was has been seen since, so then every earlier edit counts."""
    first = since if since <= until else 0
    return {key for edit in edits if first < edit.at <= until for key in edit.keys}


def _given(version: Version) -> dict[str, str]:
    """The publisher's layer. In format 1 it cannot be told from staff's, so it says nothing."""
    return {} if version.given is None else _values(version.given or version.mods)


def _values(mods: str) -> dict[str, str]:
    try:
        said = describe(mods)
    except BadInput:
        return {}
    return {
        "Title": said.title,
        "Date": said.date_text,
        "Names": "; ".join(said.names),
        "Number": said.part_number,
        "Series": said.host,
        "Publisher": said.publisher,
        "Summary": said.abstract,
        "Contents": said.contents,
        "Subjects": "; ".join(sorted(said.subjects)),
        "Identifiers": "; ".join(sorted(said.identifiers)),
        "Rights": said.rights,
    }


def _field_changes(old: Mapping[str, str], new: Mapping[str, str]) -> list[FieldChange]:
    return [
        FieldChange(field, old[field][:LONGEST_VALUE], new[field][:LONGEST_VALUE])
        for field in old
        if field in new and old[field] != new[field]
    ]
