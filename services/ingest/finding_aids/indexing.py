"""Makes the finding aids of changed records, behind the runs and decisions that changed them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.records.model import Record, Version
from accessio.services.ingest.records.record_set import lock_records
from accessio.services.ingest.register.alterations import (
    own_versions,
    public_alterations,
    publishers_alterations,
)
from accessio.shared.context import Context
from accessio.shared.db.database import Row, insert_rows, storable, where_in
from accessio.shared.db.tables.finding_aids import (
    DERIVED,
    accessions,
    alterations,
    file_comparisons,
    presences,
    record_addresses,
    serial_issues,
    unindexed_records,
)
from accessio.shared.db.tables.records import history, records, versions
from accessio.shared.fetching.signed_addresses import without_session
from accessio.shared.public.address_keys import LONGEST_PASTED, address_keys, addresses_in
from accessio.shared.records.drafts import Draft
from accessio.shared.records.editions import editions, public_numbers
from accessio.shared.records.files import files_of
from accessio.shared.records.queries import sources_of
from accessio.shared.records.statuses import Cause, RecordStatus, VersionStatus
from accessio.shared.register.alterations import Compared
from accessio.shared.serials.membership import issue_of, serial_key
from accessio.shared.sources.edits import SourceEdit, definitions_of, edits_in
from accessio.shared.text.w3c_time import write_time

RECORDS_AT_ONCE = 200
_DUE = sa.select(unindexed_records.c.record_id).limit(RECORDS_AT_ONCE)
_MOVED = re.compile(r"It has moved from (\S+)\.$")

Values = dict[str, Any]


class _Held(NamedTuple):
    record: Record
    versions: dict[int, Version]
    entries: list[Row]  # of its history


async def index_all(context: Context) -> None:
    while await index_some(context):
        pass


async def index_some(context: Context) -> bool:
    """Whether there were any. It looks first, so that an idle installation takes no write lock."""
    if ids := await context.database.read(lambda db: db.scalars(_DUE).all()):
        await context.database.write(_index, ids)
    return bool(ids)


def _index(tx: Connection, ids: Sequence[int]) -> None:
    lock_records(tx, source_ids := set(sources_of(tx, ids).values()))
    definitions = {source_id: definitions_of(tx, source_id) for source_id in source_ids}
    entries = _by_record(tx, history.select().order_by(history.c.revision), ids)
    numbered = _by_record(tx, versions.select().order_by(versions.c.number), ids)
    seen = _by_record(tx, presences.select(), ids)
    compared = _by_record(tx, file_comparisons.select(), ids)
    rows: dict[sa.Table, list[Values]] = defaultdict(list)
    kept = records.select().where(records.c.status != RecordStatus.REJECTED)
    for row in where_in(tx, kept, records.c.id, ids):
        record = msgspec.convert(row, Record, from_attributes=True)
        own = msgspec.convert(numbered[record.id], list[Version], from_attributes=True)
        held = _Held(record, {version.number: version for version in own}, entries[record.id])
        source = definitions[record.source_id]
        rows[accessions].append(_accession(held))
        rows[record_addresses] += _addresses(held)
        rows[serial_issues] += _issues(held, bool(source and source[-1].keys.get("frequency")))
        if any(version.cause in (Cause.CONTENT, Cause.DESCRIPTION) for version in own):
            found = _alterations(held, seen[record.id], list(edits_in(source)))
            rows[alterations] += found
            rows[file_comparisons] += _comparisons(held, found, compared[record.id])
    for table in (unindexed_records, *DERIVED):
        where_in(tx, table.delete(), table.c.record_id, ids)
        insert_rows(tx, table, rows[table])


def _by_record(tx: Connection, query: Any, ids: Sequence[int]) -> dict[int, list[Row]]:
    found = defaultdict(list)
    for row in where_in(tx, query, query.selected_columns.record_id, ids):
        found[row.record_id].append(row)
    return found


def _accession(held: _Held) -> Values:
    record, shown = held.record, held.versions[held.record.version]
    return {
        "record_id": record.id,
        "source_id": record.source_id,
        "day": write_time(record.created_at, "days"),
        "is_waiting": all(v.status is not VersionStatus.APPROVED for v in held.versions.values()),
        "pages": shown.pages or 0,
        "bytes": sum(file.size for file in files_of(shown)),
    }


def _addresses(held: _Held) -> Iterator[Values]:
    record = held.record
    urls: dict[int, set[str | None]] = {}
    # Where each address led: past a landing page, or a redirect.
    led = [(d.sha256, d.url, d.origin) for d in (record.origin, *record.further) if d]
    own_pages = set(_own_pages(record.draft))
    for number, version in held.versions.items():
        urls[number] = {version.url, *own_pages, *addresses_in(version.mods)}
        for file in files_of(version):
            urls[number] |= {file.url, *file.merged_from}
            urls[number] |= {url for sha256, *own in led if sha256 == file.sha256 for url in own}
    for entry in held.entries:
        if moved := entry.action == "moved" and _MOVED.match(entry.note):
            urls[entry.version].add(moved[1])
    for number, own in urls.items():
        typable = (url for url in own if url and len(url) <= LONGEST_PASTED)
        for key in {key for url in typable for key in address_keys(url)}:
            yield {"key": key, "record_id": record.id, "version": number}


def _own_pages(draft: Draft) -> Iterator[str]:
    """Where the listing's title led: the page that people cite, rather than the file on it."""
    for row in msgspec.json.decode(draft.rows or "[]"):
        for name, words in row.items():
            url = row.get(f"{name}-href")
            if isinstance(url, str) and " ".join(str(words).split()) == draft.title:
                yield without_session(url)


def _issues(held: _Held, is_periodical: bool) -> Iterator[Values]:
    record = held.record
    for number in {record.version, record.published_version or record.version}:
        version = held.versions[number]
        if issue := issue_of(version.mods, is_periodical=is_periodical):
            yield {
                "record_id": record.id,
                "version": number,
                "source_id": record.source_id,
                "serial": serial_key(record.source_id, issue.serial),
                "serial_title": storable(issue.serial),
                "label": storable(issue.label),
                "date": version.date or "",
            }


def _alterations(held: _Held, seen: Sequence[Row], edits: Sequence[SourceEdit]) -> list[Values]:
    record, own = held.record, own_versions(list(held.versions.values()), held.entries)
    found = publishers_alterations(own, {row.digest: row.seen_at for row in seen}, edits)
    public = public_numbers(editions(own, held.entries, record.published_version))
    shown = public_alterations([held.versions[number] for number in public], found)
    return [
        msgspec.to_builtins(one._asdict())
        | {"record_id": record.id, "source_id": record.source_id, "is_public": is_public}
        for is_public, some in ((False, found), (True, shown))
        for one in some
    ]


def _comparisons(held: _Held, found: Sequence[Values], made: Sequence[Row]) -> Iterator[Values]:
    types = {f.sha256: f.media_type for v in held.versions.values() for f in files_of(v)}
    known = {(row.before, row.after): row._asdict() for row in made}
    for before, after in {
        (file["before"], file["after"]) for one in found for file in one["files"]
    }:
        if before and after:
            yield known.get((before, after)) or {
                "record_id": held.record.id,
                "before": before,
                "after": after,
                "before_type": types[before],
                "after_type": types[after],
                "result": Compared.WAITING,
                "passages": [],
            }
