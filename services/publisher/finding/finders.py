"""The places where a copy of an address may be. To add one, add a function to `FINDERS`.

A finder is given the addresses that the pasted text may stand for. It reads by an index, and
returns only what anyone may see.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from accessio.shared.db.database import Row
from accessio.shared.links.snapshots import memento_path, public_snapshots
from accessio.shared.public.address_keys import address_keys, readings, spellings
from accessio.shared.public.collections import CaptureKind, capture_path, public_captures
from accessio.shared.public.links import record_path
from accessio.shared.records import browsing, editions
from accessio.shared.records.access import notice
from accessio.shared.records.closed_files import is_closed_file
from accessio.shared.records.files import files_of

MOST_COPIES = 20


class Copy(NamedTuple):
    kind: str  # as readers are told it
    title: str
    page: str  # a path
    kept_at: float | None
    file: str | None = None  # a path, where that differs from the page
    note: str = ""
    is_certain: bool = True  # or else the addresses differ in their queries


Finder = Callable[[Connection, Sequence[str]], list[Copy]]


def in_records(connection: Connection, urls: Sequence[str]) -> list[Copy]:
    keys = [address_keys(url) for url in urls]
    exact, loose = {own[0] for own in keys}, {own[-1] for own in keys}
    return list(_records_at(connection, exact, True)) or list(_records_at(connection, loose, False))


def in_snapshots(connection: Connection, urls: Sequence[str]) -> list[Copy]:
    written = {spelling for url in urls for spelling in spellings(url)}
    return [
        Copy("Snapshot", row.title or row.url, memento_path(row.url, row.taken_at), row.taken_at)
        for row in public_snapshots(connection, written, MOST_COPIES)
    ]


def in_crawls(connection: Connection, urls: Sequence[str]) -> list[Copy]:
    keys = {address_keys(url)[0] for url in urls}
    return [
        Copy("Archived website", c.title, capture_path(c.plan_id, c.edition, c.url), c.captured_at)
        for c in public_captures(connection, keys, MOST_COPIES)
        if c.kind == CaptureKind.PAGE
        or not is_closed_file(connection, "", address_keys(c.url)[0], False)
    ]


FINDERS: Sequence[Finder] = (in_records, in_snapshots, in_crawls)


def copies_of(connection: Connection, pasted: str) -> list[Copy]:
    urls = readings(pasted)
    found = [copy for finder in FINDERS for copy in finder(connection, urls)] if urls else []
    return [copy for copy in found if copy.is_certain] or found


def _records_at(connection: Connection, keys: set[str], is_certain: bool) -> Iterator[Copy]:
    held: dict[int, set[int]] = {}
    for record_id, number in browsing.public_at(connection, keys, 10 * MOST_COPIES):
        held.setdefault(record_id, set()).add(number)
    for record_id, numbers in list(held.items())[:MOST_COPIES]:
        public = editions.public_numbers(editions.editions_of(connection, record_id))
        rows = editions.visible_versions(connection, record_id, numbers.intersection(public))
        if rows:
            yield _copy(rows[max(rows)], public, keys)._replace(is_certain=is_certain)


def _copy(version: Row, public: Sequence[int], keys: set[str]) -> Copy:
    """Of the last version that stood at the address."""
    is_current, files = version.number == public[-1], files_of(version)
    path = record_path(version.id, None if is_current else version.number)
    named = (file for file in files if file.url and keys.intersection(address_keys(file.url)))
    file = next(named, files[0] if files else None) if version.is_open else None
    notes = (
        notice(version.access, version.opens_on),
        not is_current and "A later version has another address.",
        is_current and len(public) > 1 and "Its page also has the earlier versions.",
    )
    return Copy(
        kind="Publication",
        title=version.title or "Untitled",
        page=f"{path}.html",
        kept_at=file.captured_at if file else None,
        file=path + file.public_name if file else None,
        note=" ".join(note for note in notes if note),
    )
