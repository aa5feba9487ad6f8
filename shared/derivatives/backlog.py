"""The files that await OCR or a reading copy.

They wait in a table and not in the queue: a backlog of days is normal, and so is a missing program.
"""

import time
from collections.abc import Collection
from enum import StrEnum, auto

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import Row, storable
from accessio.shared.db.tables.search import file_copies
from accessio.shared.db.upsert import newly_inserted
from accessio.shared.records.searchable import holders_of
from accessio.shared.search import journal

LEASE_SECONDS = 30
RETRY_SECONDS = 86_400

_c = file_copies.c


class CopyStatus(StrEnum):
    WAITING = auto()
    MADE = auto()
    NEEDLESS = auto()  # its few scanned pages were read for search, and it gets no copy
    FAILED = auto()  # in whole or in part; it is tried again


def status_of(connection: Connection, sha256: str) -> CopyStatus | None:
    status = connection.scalar(sa.select(_c.status).filter_by(sha256=sha256))
    return CopyStatus(status) if status else None


def add(tx: Connection, sha256: str, media_type: str, is_scan: bool) -> None:
    file = {"sha256": sha256, "media_type": media_type, "is_scan": is_scan}
    if newly_inserted(tx, _c.sha256, [file | _waiting()]) and is_scan:
        journal.note(tx, holders_of(tx, sha256))


def ask_again(tx: Connection, sha256: str) -> None:
    others = file_copies.update().where(_c.sha256 == sha256, _c.status != CopyStatus.WAITING)
    tx.execute(others.values(_waiting()))


def retry_failed(tx: Connection) -> None:
    tx.execute(file_copies.update().filter_by(status=CopyStatus.FAILED).values(_waiting()))


def next_due(connection: Connection, media_types: Collection[str]) -> Row | None:
    """The latest to arrive, so that an old collection's backlog holds up no new record."""
    due = file_copies.select().where(_c.due_at <= time.time(), _c.media_type.in_(media_types))
    return connection.execute(due.order_by(_c.due_at.desc()).limit(1)).first()


def claim(tx: Connection, due: Row) -> bool:
    """False if another worker was first."""
    same = file_copies.update().filter_by(sha256=due.sha256, due_at=due.due_at)
    return bool(tx.execute(same.values(_waiting(LEASE_SECONDS))).rowcount)


def hold(tx: Connection, sha256: str, seconds: float) -> None:
    ours = file_copies.update().filter_by(sha256=sha256, status=CopyStatus.WAITING)
    tx.execute(ours.values(_waiting(seconds)))


def finish(tx: Connection, sha256: str, status: CopyStatus, problem: str | None = None) -> None:
    now = time.time()
    again = now + RETRY_SECONDS if status is CopyStatus.FAILED else None
    end = {"status": status, "problem": problem and storable(problem), "due_at": again}
    tx.execute(file_copies.update().filter_by(sha256=sha256).values(finished_at=now, **end))
    journal.note(tx, holders_of(tx, sha256))


def drop(tx: Connection, sha256: str) -> None:
    tx.execute(file_copies.delete().filter_by(sha256=sha256))


def _waiting(seconds: float = 0) -> dict[str, object]:
    return {"status": CopyStatus.WAITING, "due_at": time.time() + seconds}
