"""Finds and shows records."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa
from msgspec.structs import asdict
from sqlalchemy import Connection

from accessio.services.ingest.records.scans import IS_SCAN, SCAN, SCAN_STATE, scan_flags
from accessio.services.ingest.records.searching import Cursor, Search, matching
from accessio.shared.db.database import Row
from accessio.shared.db.tables.records import history, records, versions, with_version
from accessio.shared.describing.layer import proposed_fields, proposed_in
from accessio.shared.errors import BadInput, NotFound
from accessio.shared.records.access import EMBARGO, LEVEL
from accessio.shared.records.files import MAIN, File, files_of
from accessio.shared.records.flags import FLAG_LABELS
from accessio.shared.records.mods.layers import edited_fields
from accessio.shared.records.queries import OUTGOING
from accessio.shared.records.statuses import RecordStatus
from accessio.shared.sources.queries import IDS
from accessio.shared.sources.saved import load_saved
from accessio.shared.text.spelling import suggestion

# Counts stop here, and are shown as "1,000 or more".
MOST_COUNTED = 1000

_r, _v = records.c, versions.c
_SUMMARY = (
    _r.id,
    _r.source_id.label("source"),
    *(_r[name] for name in ("status", "published_version", "revision")),
    _v.number.label("version"),
    *(_v[name] for name in ("title", "date", "names")),
    _r.s3_path,
    sa.func.coalesce(_v.filename, _r.filename).label("filename"),
    *(_v.files, _v.restriction, LEVEL.label("access"), EMBARGO.label("embargo")),
    *(_v[name] for name in ("sha256", "size", "pages", "url", "cause", "flags")),
    SCAN_STATE,
    *(_r[name] for name in ("created_at", "updated_at")),
)


def find_ids(
    connection: Connection, search: Search, after: str | None, limit: int
) -> Sequence[int]:
    cursor = re.fullmatch(r"(?:([\d-]*)_)?(\d{1,18})", after or "", re.ASCII)
    if after is not None and not cursor:
        raise BadInput("`after` should be the `next` of an earlier page")
    last = Cursor(cursor[1] or "", int(cursor[2])) if cursor else None
    ids = matching(connection, search, last, limit)
    if search.source and not ids:
        load_saved(connection, search.source)  # a misspelt source is not an empty one
    if search.flag and not ids and search.flag not in (codes := ["any", *FLAG_LABELS]):
        raise BadInput(f"There is no flag {search.flag[:100]!r}. {suggestion(search.flag, codes)}")
    return ids


def find_records(
    connection: Connection, search: Search, after: str | None, limit: int
) -> dict[str, Any]:
    ids = find_ids(connection, search, after, limit + 1)
    items = summaries(connection, ids[:limit], search.published)
    following = None
    if len(ids) > limit and items:
        date = connection.scalar(sa.select(_r.sort_date).where(_r.id == items[-1]["id"]))
        dated = f"{date}_" if search.order == "date" else ""
        following = f"{dated}{items[-1]['id']}"
    return {"items": items, "next": following}


def which_version(published: bool) -> sa.Join:
    return with_version(_r.published_version if published else _r.version)


def summaries(
    connection: Connection, ids: Sequence[int], published: bool = False
) -> list[dict[str, Any]]:
    query = sa.select(*_SUMMARY).select_from(which_version(published))
    found = {row.id: row for row in connection.execute(query.where(_r.id.in_(ids)))}
    return [_summary(found[record_id]) for record_id in ids if record_id in found]


def _summary(row: Row) -> dict[str, Any]:
    files = _files(row, row.filename)
    named = next((file["filename"] for file in files if file["number"] == MAIN), row.filename)
    shown = row._asdict() | {"files": files, "filename": named}
    del shown["scan"]
    return shown | {"flags": row.flags + scan_flags(row.scan)}


def _files(version: Row, filename: str) -> list[dict[str, Any]]:
    files = [asdict(f) | {"filename": f.named_after(filename)} for f in files_of(version)]
    return [{name: value for name, value in f.items() if name != "proposed"} for f in files]


def each_record(connection: Connection, search: Search) -> Iterator[dict[str, Any]]:
    page: dict[str, Any] = {"next": None}
    while True:
        page = find_records(connection, search, page["next"], 1000)
        yield from page["items"]
        if page["next"] is None:
            return


def count_records(
    connection: Connection, status: RecordStatus, by_source: bool = True
) -> dict[str, Any]:
    """Records of one status: in all, by source, and by flag among the newest."""
    of_status = sa.select(_r.id).where(_r.status == status)
    newest = of_status.order_by(_r.id.desc()).limit(MOST_COUNTED)
    listed = sa.select(_v.flags, IS_SCAN).select_from(with_version()).where(_r.id.in_(newest))
    rows = [
        [flag["code"] for flag in own] + [SCAN] * is_scan
        for own, is_scan in connection.execute(listed)
    ]
    flags = Counter(code for own in rows if own for code in {"any", *own})
    own_ids = of_status.where(_r.source_id == IDS.c.id).correlate(IDS).limit(MOST_COUNTED)
    counted = sa.select(sa.func.count()).select_from(own_ids.subquery()).scalar_subquery()
    each = connection.execute(sa.select(IDS.c.id, counted)).all() if by_source else []
    own_counts = {name: n for name, n in each if n}
    return {"total": len(rows), "sources": own_counts, "flags": dict(flags), "most": MOST_COUNTED}


def show_record(connection: Connection, record_id: int) -> dict[str, Any]:
    more = (_r.key, _r.edits, _r.gone_at, _r.next_check_at, _v.mods, _v.given)
    own = (_r.access.label("own_access"), _r.embargo.label("own_embargo"))
    query = sa.select(*_SUMMARY, *more, *own).select_from(with_version())
    row = connection.execute(query.where(_r.id == record_id)).first()
    if row is None:
        raise NotFound(f"There is no record {record_id}")
    shown = _summary(row)
    unlisted = ("record_id", "mods", "given", "edits", "filename", "restriction")
    listed = [column for column in versions.c if column.name not in unlisted]
    earlier = sa.select(*listed).where(_v.record_id == record_id).order_by(_v.number)
    shown["versions"] = [
        version._asdict() | {"files": _files(version, row.filename)}
        for version in connection.execute(earlier)
    ]
    happened = history.select().where(history.c.record_id == record_id).order_by(history.c.revision)
    shown["history"] = [entry._asdict() for entry in connection.execute(happened)]
    shown["can_undo"] = [entry.pop("undo") for entry in shown["history"]][-1] is not None
    edits, given = shown.pop("edits"), shown.pop("given") or row.mods
    shown["edited"] = edited_fields(edits)
    shown["proposed"] = proposed_fields(given, proposed_in(files_of(row)), edits)
    return shown


def file_of(
    connection: Connection, record_id: int, version: int | None, number: int
) -> tuple[File, str]:
    """With the record's file name."""
    held = version_of(connection, record_id, version)
    if file := next((each for each in files_of(held) if each.number == number), None):
        return file, held.filename
    raise NotFound(f"Record {record_id} has no file" + ("" if number == MAIN else f" {number}"))


def version_of(connection: Connection, record_id: int, number: int | None) -> Row:
    """By default the one that staff see. It comes with the record's file name."""
    query = sa.select(*OUTGOING, _v.filename.label("new_filename"))
    query = query.select_from(with_version(number or _r.version))
    if row := connection.execute(query.where(_r.id == record_id)).first():
        return row
    raise NotFound(f"There is no record {record_id}" + (f", version {number}" if number else ""))
