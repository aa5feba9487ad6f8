"""What an edit of a source does to its held records, and their approval once a run has made it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.answers import BatchPreview, Example
from accessio.services.ingest.batches.previews import show_change
from accessio.shared.db.database import Row, where_in
from accessio.shared.db.tables import short_hash
from accessio.shared.db.tables.records import records, versions, with_version
from accessio.shared.records.drafts import Draft
from accessio.shared.records.files import files_of
from accessio.shared.records.mods.fields import values_of
from accessio.shared.records.mods.layers import difference, laid_over, rebased
from accessio.shared.records.statuses import FOLLOWED, Cause, RecordStatus, VersionStatus

MOST_EXAMPLES = 5

_r, _v = records.c, versions.c
_PUBLISHERS = (Cause.CONTENT, Cause.DESCRIPTION, Cause.UPLOAD)


@dataclass(kw_only=True)
class Effect:
    """What the listed drafts would do to the source's held records."""

    total: int
    compared: int = field(metadata={"description": "The held records that the preview has met."})
    changing: int = field(metadata={"description": "Of the compared."})
    new: int = field(metadata={"description": "Listed publications that match no held record."})
    examples: list[Example]


def effect_of(connection: Connection, source_id: str, drafts: Sequence[Draft]) -> Effect | None:
    """None while the source has no records."""
    ours = _r.source_id == source_id
    if not (
        total := connection.scalar(sa.select(sa.func.count()).where(ours, _r.status.in_(FOLLOWED)))
    ):
        return None
    listed = {short_hash(draft.key): draft for draft in drafts}
    state = sa.select(*_r["id", "key_hash", "status", "draft", "edits"]).where(ours)
    found = where_in(connection, state, _r.key_hash, listed)
    held = sorted((row for row in found if row.status in FOLLOWED), key=lambda row: row.id)
    seen = BatchPreview(summary="", as_of=0, total=total, examined=len(held))
    for row in held:
        if (draft := listed[row.key_hash]).digest != row.draft["digest"]:
            _compare(seen, row, draft)
    return Effect(
        total=total,
        compared=len(held),
        changing=seen.changing,
        new=len(listed) - len(found),
        examples=seen.examples[:MOST_EXAMPLES],
    )


def _compare(seen: BatchPreview, held: Row, draft: Draft) -> None:
    """As staff see it: a field that they have set does not follow the template."""
    edits = rebased(held.edits, held.draft["mods"])
    old, new = laid_over(held.draft["mods"], edits), laid_over(draft.mods, edits)
    before, after = values_of(old), values_of(new)
    changed = {name: values for name, values in after.items() if values != before[name]}
    if len(held.draft.get("files", ())) != len(draft.files):
        before["files"] = [part["url"] for part in held.draft.get("files", ())]
        changed["files"] = [part.url for part in draft.files]
    if changed:
        show_change(seen, held.id, held.draft["title"], before, changed)
    elif difference(old, new):
        seen.changing += 1


def behind(connection: Connection, source_id: str) -> dict[int, int]:
    """How many listed records were last described by each version of the source."""
    counted = sa.select(_r.source_version, sa.func.count()).where(
        _r.source_id == source_id, _r.status.in_(FOLLOWED), _r.gone_at.is_(None)
    )
    return {row[0]: row[1] for row in connection.execute(counted.group_by(_r.source_version))}


def revised_by_edit(tx: Connection, source_id: str, run_id: str) -> list[dict[str, Any]]:
    """The published records that the run revised. One with more than the edit gets a message."""
    revised = sa.select(*_r["id", "revision", "version", "published_version"])
    revised = revised.select_from(with_version()).where(
        _r.source_id == source_id,
        _r.status == RecordStatus.PENDING,
        _r.published_version.is_not(None),
        _v.cause == Cause.SOURCE,
        _v.run_id == run_id,
    )
    found, own = tx.execute(revised).all(), defaultdict[int, dict[int, Row]](dict)
    state = sa.select(*(column for column in _v if column.name not in ("mods", "given")))
    for version in where_in(tx, state, _v.record_id, (row.id for row in found)):
        own[version.record_id][version.number] = version
    rows = []
    for row in found:
        since = [v for n, v in own[row.id].items() if row.published_version < n < row.version]
        is_alone = _is_edit_alone(
            own[row.id][row.published_version], since, own[row.id][row.version]
        )
        message = None if is_alone else f"Record {row.id} has other changes that wait for review."
        rows.append({"record_id": row.id, "revision": row.revision, "message": message})
    return rows


def _is_edit_alone(published: Row, since: Collection[Row], shown: Row) -> bool:
    if any(v.cause in _PUBLISHERS and v.status == VersionStatus.SUPERSEDED for v in since):
        return False
    has_same_files = {f.sha256 for f in files_of(published)} == {f.sha256 for f in files_of(shown)}
    is_renamed = shown.filename not in (None, published.filename)
    return has_same_files and not is_renamed and (published.edits or {}) == (shown.edits or {})
