"""Messages as rows: sent by the commit that causes them, deleted by the one that handles them."""

import logging
import secrets
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared import logs
from accessio.shared.db.database import Database, insert_rows, lock, storable
from accessio.shared.processes.batching import Batcher
from accessio.shared.queue.messages import Message, RunDrained
from accessio.shared.queue.table import messages

log = logging.getLogger(__name__)

MOST_ATTEMPTS = 5
# From this many attempts on, a message may be what crashes its worker. A process runs one
# such suspect at a time, so that the others are not parked with it.
SUSPECT_ATTEMPTS = 2
RETRY_SECONDS = (0, 1, 2, 5, 15)
MOST_BATCH_BYTES = 2_000_000

_m = messages.c
_IDS = sa.ARRAY(sa.BigInteger)
# Replicas' clocks always differ a little.
SET_IN_THE_FUTURE = (_m.due_at > sa.bindparam("now", type_=sa.Double)) & (
    _m.waiting_since > sa.bindparam("now", type_=sa.Double) + 1
)
_encode = msgspec.msgpack.Encoder().encode
_INSERT_COLUMNS = """
INSERT INTO messages (kind, lane, run_id, trace, created_at, waiting_since, due_at, body)
SELECT * FROM unnest(%b::text[], %b::text[], %b::text[], %b::text[],
                     %b::float8[], %b::float8[], %b::float8[], %b::bytea[])
"""


class ClaimLost(Exception):
    """The lease ran out and another worker has the rows."""


@dataclass(frozen=True)
class Claim:
    token: str
    lane: str
    attempts: int  # made alone, this one included
    rows: Sequence[sa.Row[Any]]  # id, run_id, trace, body

    @property
    def ids(self) -> list[int]:
        return [row.id for row in self.rows]

    @property
    def is_suspect(self) -> bool:
        return self.attempts > SUSPECT_ATTEMPTS


def send(tx: Connection, outgoing: Iterable[Message], *, delay: float = 0) -> None:
    _insert_rows(tx, [_row(message, delay) for message in outgoing])


def _row(message: Message, delay: float = 0) -> dict[str, Any]:
    now = time.time()
    return {
        "kind": type(message).__name__,
        "lane": storable(message.lane),
        "run_id": message.run_id,
        "trace": message.trace or message.run_id or logs.only_trace(),
        "created_at": now,
        "waiting_since": now,
        "due_at": now + delay,
        "body": _encode(message),
    }


def _insert_rows(tx: Connection, rows: list[dict[str, Any]]) -> None:
    if rows and tx.dialect.name == "postgresql":
        # A column in each parameter. By plain inserts, webhooks take a quarter fewer calls.
        tx.exec_driver_sql(_INSERT_COLUMNS, tuple([row[name] for row in rows] for name in rows[0]))
    else:
        insert_rows(tx, messages, rows)
    tx.info["sent"].update(row["kind"] for row in rows)


class Poster:
    """Sends single messages durably. One commit takes all that arrived during the one before."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows = Batcher(self._commit)

    async def post(self, message: Message) -> None:
        await self._rows.do(_row(message))

    async def _commit(self, rows: list[dict[str, Any]]) -> list[None]:
        await self._database.write(_insert_rows, rows)
        traces = [row["trace"] for row in rows if row["trace"]]
        log.info("Stored %d calls", len(rows), extra={"traces": traces})
        return [None] * len(rows)


def claim(
    tx: Connection,
    kind: str,
    *,
    batch: int,
    lease: float,
    among: sa.ColumnElement[bool],
    busy_lanes: Collection[str] = (),
    suspects: bool = True,
) -> Claim | None:
    """Mark the oldest due row, with others of its lane unless it has failed before.

    The attempt is counted now, so that a crash counts too.
    """
    now = time.time()
    due = (
        sa.select(_m.id, _m.lane, _m.alone, _m.attempts, sa.func.length(_m.body).label("size"))
        .where(_m.kind == kind, _m.due_at <= now, among)
        .order_by(_m.due_at)
        .with_for_update(skip_locked=True)
    )
    if busy_lanes:
        due = due.where(_m.lane.not_in(busy_lanes))
    if not suspects:
        due = due.where(_m.attempts < SUSPECT_ATTEMPTS)
    while (first := tx.execute(due.limit(1)).first()) and first.attempts >= MOST_ATTEMPTS:
        _park(tx, _m.id == first.id, "Its worker stopped while handling it.")
    if first is None:
        return None
    ids, size = [first.id], first.size
    if batch > 1 and not first.alone:
        others = due.where(_m.lane == first.lane, ~_m.alone, _m.id != first.id)
        for row in tx.execute(others.limit(batch - 1)).all():
            if (size := size + row.size) > MOST_BATCH_BYTES:
                break
            ids.append(row.id)
    token = secrets.token_hex(8)
    attempts = first.attempts + (len(ids) == 1)
    mark = messages.update().where(with_ids(tx.dialect, ids))
    mark = mark.values(
        claim=token, alone=True, attempts=attempts, published_at=None, **_due_in(lease)
    )
    rows = tx.execute(mark.returning(_m.id, _m.run_id, _m.trace, _m.body)).all()
    return Claim(token, first.lane, attempts, sorted(rows, key=lambda row: row.id))


def with_ids(dialect: sa.Dialect, ids: Collection[int]) -> sa.ColumnElement[bool]:
    if dialect.name == "sqlite":
        return _m.id.in_(sa.bindparam(None, list(ids), expanding=True))
    # One parameter: psycopg parses a statement of many anew each time.
    return _m.id == sa.any_(sa.literal(list(ids), _IDS))


def still_due(connection: Connection, ids: Collection[int]) -> set[int]:
    due = sa.select(_m.id).where(with_ids(connection.dialect, ids), _m.due_at <= time.time())
    return set(connection.scalars(due))


def kinds_with(
    connection: Connection, kinds: Collection[str], condition: sa.ColumnElement[bool]
) -> set[str]:
    """Those of `kinds` that have such a row. The condition may use the parameter `now`."""
    _, *found = connection.execute(_each_kind(tuple(kinds), condition), {"now": time.time()}).one()
    return {kind for kind, has_one in zip(kinds, found, strict=True) if has_one}


@lru_cache(maxsize=16)  # building it is most of what an idle installation would do
def _each_kind(kinds: tuple[str, ...], condition: sa.ColumnElement[bool]) -> sa.Executable:
    return sa.select(sa.true(), *(sa.exists().where(_m.kind == kind, condition) for kind in kinds))


def extend(tx: Connection, claims: Iterable[Claim], lease: float) -> None:
    for claimed in claims:
        tx.execute(messages.update().where(_rows_of(tx, claimed)).values(_due_in(lease)))


def finish(tx: Connection, claimed: Claim) -> None:
    if tx.execute(messages.delete().where(_rows_of(tx, claimed))).rowcount != len(claimed.rows):
        raise ClaimLost


def postpone(tx: Connection, claimed: Claim, seconds: float) -> None:
    """Give the rows back without counting the attempt."""
    attempts = max(claimed.attempts - 1, 0)
    _release(tx, claimed, seconds, attempts=attempts, alone=attempts > 0)


def fail(tx: Connection, claimed: Claim, error: str) -> None:
    error = storable(error)[:2000]
    if claimed.attempts >= MOST_ATTEMPTS:
        _park(tx, _rows_of(tx, claimed), error)
    else:
        _release(tx, claimed, RETRY_SECONDS[claimed.attempts], error=error)


def retry_parked(tx: Connection, ids: Sequence[int] | None = None) -> int:
    """Make parked messages due again: those named, or all. Returns how many."""
    revive = messages.update().where(_m.due_at.is_(None))
    if ids is not None:
        revive = revive.where(with_ids(tx.dialect, ids))
    revive = revive.values(attempts=0, **_due_in(0))
    kinds = tx.scalars(revive.returning(_m.kind)).all()
    tx.info["sent"].update(kinds)
    return len(kinds)


def announce_drained(tx: Connection, run_ids: Iterable[str | None]) -> None:
    """Send `RunDrained` for each of these runs that has no live message left."""
    candidates = sorted({run_id for run_id in run_ids if run_id})
    if not candidates:
        return
    # Without the lock, a run's last two commits could each still see the other's row.
    lock(tx, (f"run:{run_id}" for run_id in candidates))
    live = sa.select(_m.run_id).where(_m.due_at.is_not(None))
    if len(candidates) == 1:
        live = live.where(_m.run_id == candidates[0]).limit(1)
    else:
        live = live.where(_m.run_id.in_(candidates)).distinct()
    busy = set(tx.scalars(live))
    send(tx, (RunDrained(run_id=run_id) for run_id in candidates if run_id not in busy))


def rewind(tx: Connection) -> None:
    """Waits that began by a faster clock begin again now, with the same length."""
    now = time.time()
    ahead = messages.update().where(SET_IN_THE_FUTURE).returning(_m.kind)
    earlier = {"due_at": now + (_m.due_at - _m.waiting_since), "waiting_since": now}
    again = ahead.values(created_at=now, published_at=None, **earlier)
    tx.info["sent"].update(tx.scalars(again, {"now": now}))


def _due_in(seconds: float) -> dict[str, float]:
    now = time.time()
    return {"due_at": now + seconds, "waiting_since": now}


def _rows_of(tx: Connection, claimed: Claim) -> sa.ColumnElement[bool]:
    return with_ids(tx.dialect, claimed.ids) & (_m.claim == claimed.token)


def _release(tx: Connection, claimed: Claim, seconds: float, **values: object) -> None:
    release = messages.update().where(_rows_of(tx, claimed))
    tx.execute(release.values(claim=None, **_due_in(seconds), **values))


def _park(tx: Connection, which: sa.ColumnElement[bool], error: str) -> None:
    park = messages.update().where(which).values(claim=None, due_at=None, error=error)
    parked = tx.execute(
        park.values(published_at=None).returning(_m.run_id, _m.kind, _m.trace)
    ).all()
    for row in parked:
        log.error("Parked %s: %s", row.kind, error, extra={"traces": [row.trace]})
    # A parked `RunDrained` must not send its own successor for ever.
    announce_drained(tx, (row.run_id for row in parked if row.kind != RunDrained.__name__))
