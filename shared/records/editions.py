"""The versions of a record that have been published, and when."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import Row
from accessio.shared.db.tables.records import history, records, versions
from accessio.shared.records.access import Aspect, may_see
from accessio.shared.records.queries import OUTGOING
from accessio.shared.records.statuses import RecordStatus, VersionStatus

_r, _v, _h = records.c, versions.c, history.c
_OF_RECORD = _v.record_id == _r.id


class Edition(NamedTuple):
    number: int
    since: float  # its approval
    is_withdrawn: bool


def editions(
    held: Iterable[Any], entries: Iterable[Any], published_version: int | None
) -> list[Edition]:
    """From a record's versions and its history, both oldest first.

    A withdrawal takes every version so far with it. Only undoing it brings them all back, so that
    withdrawing a record and approving its correction leaves nothing of the fault in view.
    """
    standing: list[Any] = []
    for entry in entries:
        if entry.action == "undone":
            del standing[-1:]
        elif entry.action == "approved" or entry.undo is not None:
            standing.append(entry)
    since: dict[int, float] = {}
    withdrawn: set[int] = set()
    latest = None
    for entry in standing:
        if entry.action == "approved":
            if _is_of_format_1(entry):
                withdrawn.update(since)
            since.setdefault(latest := entry.version, entry.at)
            withdrawn.discard(latest)
        elif entry.action == "withdrawn" or (entry.action, entry.version) == ("rejected", latest):
            withdrawn.update(since)
    return [
        Edition(
            version.number,
            since.get(version.number, version.created_at),
            version.number != published_version
            and (version.number in withdrawn or version.number > (published_version or 0)),
        )
        for version in held
        if version.status == VersionStatus.APPROVED or version.number == published_version
    ]


def _is_of_format_1(approval: Any) -> bool:
    """It took the earlier version out of view, and staff may have meant just that."""
    return approval.undo is not None and "filename" not in approval.undo


def editions_of(connection: Connection, record_id: int) -> list[Edition]:
    held = sa.select(*_v["number", "status", "created_at"]).filter_by(record_id=record_id)
    entries = sa.select(*_h["action", "version", "at", "undo"]).filter_by(record_id=record_id)
    return editions(
        connection.execute(held.order_by(_v.number)).all(),
        connection.execute(entries.order_by(_h.revision)).all(),
        connection.scalar(sa.select(_r.published_version).filter_by(id=record_id)),
    )


def visible_versions(
    connection: Connection, record_id: int, numbers: Collection[int], *, on_campus: bool = False
) -> dict[int, Row]:
    """As `published_versions`, of editions that the caller knows are not withdrawn.

    The files of an earlier one are open only while those of the present one are.
    """
    is_open = may_see(Aspect.FILES, on_campus=on_campus)
    query = sa.select(*OUTGOING, *_v["title", "date", "cause"], is_open.label("is_open"))
    query = query.join_from(records, versions, _OF_RECORD).where(_r.id == record_id)
    query = query.where(may_see(Aspect.DESCRIPTION))
    present = query.where(_v.number == _r.published_version).with_only_columns(is_open)
    if (are_open := connection.execute(present).first()) is None:
        return {}
    if not are_open[0]:
        query = query.with_only_columns(*query.selected_columns[:-1], sa.false().label("is_open"))
    return {row.number: row for row in connection.execute(query.where(_v.number.in_(numbers)))}


def withdrawn_version(connection: Connection, record_id: int) -> Row | None:
    """The last that was public, if the record is withdrawn and nothing else hides it."""
    withdrawals = sa.select(sa.func.max(_h.at)).filter_by(record_id=record_id, action="withdrawn")
    query = sa.select(*_v["number", "mods"], _r.withdrawn_by, withdrawals.label("withdrawn_at"))
    query = query.join_from(records, versions, _OF_RECORD).where(
        _r.id == record_id,
        _r.status == RecordStatus.WITHDRAWN,
        _v.status == VersionStatus.APPROVED,
        may_see(Aspect.DESCRIPTION),
    )
    return connection.execute(query.order_by(_v.number.desc()).limit(1)).first()


def public_numbers(published: Sequence[Edition]) -> list[int]:
    return [edition.number for edition in published if not edition.is_withdrawn]


def withdrawn_numbers(connection: Connection, record_id: int) -> set[int]:
    return {
        edition.number for edition in editions_of(connection, record_id) if edition.is_withdrawn
    }
