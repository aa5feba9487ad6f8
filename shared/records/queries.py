"""Named queries on records, for the services that do not write them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import Row, where_in
from accessio.shared.db.tables.preservation import takedowns
from accessio.shared.db.tables.records import (
    holdings,
    quarantines,
    records,
    run_log,
    staged_changes,
    versions,
    with_version,
)
from accessio.shared.records.access import LEVEL, OPENS_ON, Aspect, may_see
from accessio.shared.records.statuses import RecordStatus, StagedKind
from accessio.shared.sources.runs import RowOutcome

Expression = sa.ColumnElement[Any]

_r, _v, _h, _log = records.c, versions.c, holdings.c, run_log.c
PUBLISHED_VERSION = (_v.record_id == _r.id) & (_v.number == _r.published_version)


# What an outlet needs of a record that is joined to one of its versions.
OUTGOING = (
    *_r["id", "source_id", "s3_path", "filename"],
    *_v["number", "sha256", "size", "pages", "url", "files", "mods", "restriction"],
    LEVEL.label("access"),
    OPENS_ON.label("opens_on"),
)


def published_versions(
    connection: Connection, ids: Collection[int], *, on_campus: bool = False
) -> dict[int, Row]:
    """Those whose description is public. `is_open` says whether their files are."""
    is_open = may_see(Aspect.FILES, on_campus=on_campus).label("is_open")
    query = sa.select(*OUTGOING, is_open).join_from(records, versions, PUBLISHED_VERSION)
    query = query.where(_r.id.in_(ids), may_see(Aspect.DESCRIPTION))
    return {row.id: row for row in connection.execute(query)}


def is_published(
    record_id: Expression, sha256: Expression | None = None, *, aspect: Aspect = Aspect.FILES
) -> sa.Exists:
    """Whether anyone may see it. With `sha256`, only while that is its public main file."""
    published = (
        sa.exists()
        .where(_r.id == record_id, PUBLISHED_VERSION, may_see(aspect))
        .correlate_except(records, versions)
    )
    return published if sha256 is None else published.where(_v.sha256 == sha256)


def sources_of(connection: Connection, ids: Collection[int]) -> dict[int, str]:
    found = where_in(connection, sa.select(_r.id, _r.source_id), _r.id, ids)
    return {row.id: row.source_id for row in found}


def version_with_file(
    connection: Connection, record_id: int, number: int, sha256: str
) -> Row | None:
    """Its title, date and address. None once it has been taken down."""
    same = {"record_id": record_id, "number": number, "sha256": sha256}
    return connection.execute(sa.select(*_v["title", "date", "url"]).filter_by(**same)).first()


def at_addresses(connection: Connection, source_id: str, hashes: Collection[str]) -> list[Row]:
    """The source's records whose documents have these addresses."""
    has_document = _r.content_hash.is_not(None).label("has_document")
    query = sa.select(
        *_r["source_id", "address_hash", "sort_date", "status", "gone_at", "failures"], has_document
    )
    found = where_in(connection, query, _r.address_hash, hashes)
    return [row for row in found if row.source_id == source_id]


def newest_listed_date(connection: Connection, source_id: str) -> str | None:
    listed = sa.select(sa.func.max(_r.sort_date)).where(
        _r.source_id == source_id, _r.gone_at.is_(None)
    )
    date: str | None = connection.scalar(listed)
    return date


def has_key(source_id: str, key_hash: Expression) -> sa.Exists:
    return sa.exists().where(_r.source_id == source_id, _r.key_hash == key_hash)


def has_due_recheck(source_id: Expression, now: Expression) -> sa.Exists:
    return sa.exists().where(_r.source_id == source_id, _r.next_check_at <= now)


def failed_keys(connection: Connection, run_id: Expression, limit: int) -> Sequence[str]:
    failed = sa.select(_r.key).join(run_log, _log.record_id == _r.id)
    failed = failed.where(_log.run_id == run_id, _log.outcome == RowOutcome.FAILED)
    return connection.scalars(failed.limit(limit)).all()


def lacking_documents(connection: Connection) -> dict[str, list[int]]:
    """By source, the listed records under review whose main file could never be had."""
    query = sa.select(_r.id, _r.source_id).select_from(with_version()).order_by(_r.id)
    query = query.where(_r.status == RecordStatus.PENDING, _r.failures > 0, _r.gone_at.is_(None))
    lacking = defaultdict(list)
    for row in connection.execute(query.where(_r.address_hash.is_not(None), _v.sha256.is_(None))):
        lacking[row.source_id].append(row.id)
    return lacking


def takedown_was_lifted(connection: Connection, source_id: str, since: Expression) -> bool:
    lifted = sa.select(_r.id).join(takedowns, takedowns.c.record_id == _r.id)
    ours = lifted.where(_r.source_id == source_id, takedowns.c.lifted_at >= since)
    return connection.scalar(ours) is not None


def matched_holdings(source_id: str) -> sa.Subquery:
    """The `value_hash` and `matched_key_hash` of those that a run of the source may have met."""
    matched = sa.select(_h.value_hash, _h.matched_key_hash).where(_h.matched_key_hash.is_not(None))
    return matched.where(_h.source_id.in_(("", source_id))).subquery()


def all_quarantines(connection: Connection) -> Sequence[Row]:
    return connection.execute(quarantines.select()).all()


def runs_with_staged_changes(connection: Connection, run_ids: Collection[str]) -> set[str]:
    staged = sa.select(staged_changes.c.run_id).where(
        staged_changes.c.kind != StagedKind.QUARANTINED
    )
    return set(connection.scalars(staged.where(staged_changes.c.run_id.in_(run_ids))))


def names_run(run_id: Expression) -> Expression:
    tables = (run_log, staged_changes, quarantines)
    return sa.or_(*(sa.exists().where(table.c.run_id == run_id) for table in tables))


def count_outcomes(connection: Connection, run_ids: Collection[str]) -> dict[str, Counter[str]]:
    by = (_log.run_id, _log.outcome)
    query = sa.select(*by, sa.func.count()).where(_log.run_id.in_(run_ids)).group_by(*by)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for run_id, outcome, count in connection.execute(query):
        counts[run_id][outcome] = count
    return counts


def log_of(run_id: str, outcomes: Collection[str] = ()) -> sa.Select[*tuple[Any, ...]]:
    entries = run_log.select().where(_log.run_id == run_id)
    return entries.where(_log.outcome.in_(outcomes)) if outcomes else entries
