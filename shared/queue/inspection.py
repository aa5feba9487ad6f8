"""Named queries on the outbox, and the few changes that others may make to it."""

import time
from collections import Counter
from collections.abc import Callable, Collection
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.tables.sources import runs
from accessio.shared.queue import outbox
from accessio.shared.queue.messages import Message
from accessio.shared.queue.table import messages

M = TypeVar("M", bound=Message)

MOST_COUNTED = 1000

_m = messages.c
_IS_LIVE = _m.due_at.is_not(None)  # not parked


def depths(connection: Connection) -> list[dict[str, Any]]:
    """For each kind of message that has any. Work that is not yet due is `delayed`."""
    now = time.time()
    due = _m.due_at <= now
    ahead = _m.due_at > now
    count = sa.func.count()
    query = sa.select(
        _m.kind,
        count.filter(due).label("waiting"),
        count.filter(ahead, _m.claim.is_not(None)).label("running"),
        count.filter(ahead, _m.claim.is_(None)).label("delayed"),
        count.filter(_m.due_at.is_(None)).label("parked"),
        sa.func.coalesce(now - sa.func.min(_m.due_at).filter(due), 0.0).label("oldest_seconds"),
    )
    return [row._asdict() for row in connection.execute(query.group_by(_m.kind).order_by(_m.kind))]


def parked(
    connection: Connection, after: int = 0, limit: int | None = None
) -> list[dict[str, Any]]:
    query = (
        sa.select(*_m["id", "kind", "run_id", "trace", "created_at", "error"], runs.c.source_id)
        .outerjoin_from(messages, runs, runs.c.id == _m.run_id)
        .where(_m.due_at.is_(None), _m.id > after)
    )
    return [row._asdict() for row in connection.execute(query.order_by(_m.id).limit(limit))]


def discard_parked(tx: Connection, ids: list[int]) -> int:
    return tx.execute(messages.delete().where(_m.due_at.is_(None), _m.id.in_(ids))).rowcount


def queued(connection: Connection, kind: type[M], *, parked_too: bool = False) -> list[M]:
    query = sa.select(_m.body).where(
        _m.kind == kind.__name__, sa.true() if parked_too else _IS_LIVE
    )
    return [msgspec.msgpack.decode(body, type=kind) for body in connection.scalars(query)]


def has_live(
    connection: Connection, kind: type[Message], run_id: str | None = None, at_least: int = 1
) -> bool:
    query = sa.select(_m.id).where(_m.kind == kind.__name__, _IS_LIVE)
    query = query.where(_m.run_id == run_id) if run_id else query
    return connection.scalar(query.offset(at_least - 1).limit(1)) is not None


def count_due(
    connection: Connection, kinds: Collection[str], within: float = 0, trace: str | None = None
) -> int:
    """How many of these kinds are being handled, or will be due within so many seconds."""
    # A message committed after the clock was read is due too: it was sent with no delay.
    soon = (_m.due_at <= time.time() + within) | (_m.due_at <= _m.created_at)
    query = sa.select(_m.id).where(_m.kind.in_(kinds), _m.claim.is_not(None) | soon)
    query = query.where(_m.trace == trace) if trace else query
    return (
        connection.scalar(
            sa.select(sa.func.count()).select_from(query.limit(MOST_COUNTED).subquery())
        )
        or 0
    )


def count_overdue(connection: Connection, before: float) -> int:
    return connection.scalar(sa.select(sa.func.count()).where(_m.due_at < before)) or 0


def first_due_at(connection: Connection, kind: str) -> float | None:
    due_at: float | None = connection.scalar(sa.select(sa.func.min(_m.due_at)).filter_by(kind=kind))
    return due_at


def traces_of(kind: type[Message]) -> sa.Select[str]:
    return sa.select(_m.trace).filter_by(kind=kind.__name__)


def names_run(run_id: sa.ColumnElement[str]) -> sa.Exists:
    return sa.exists().where(_m.run_id == run_id)


def run_queued_at(connection: Connection, run_id: str) -> float | None:
    sent_at: float | None = connection.scalar(
        sa.select(_m.created_at).filter_by(run_id=run_id).limit(1)
    )
    return sent_at


def busy_runs(connection: Connection, run_ids: Collection[str]) -> set[str]:
    live = sa.select(_m.run_id).where(_m.run_id.in_(run_ids), _IS_LIVE)
    return set(connection.scalars(live.distinct()))


def parked_kinds(connection: Connection, run_ids: Collection[str]) -> dict[str, Counter[str]]:
    """By run, how many messages of each kind are parked."""
    found: dict[str, Counter[str]] = {}
    query = sa.select(_m.run_id, _m.kind).where(_m.run_id.in_(run_ids), ~_IS_LIVE)
    for run_id, kind in connection.execute(query):
        found.setdefault(run_id, Counter())[kind] += 1
    return found


def cancel(tx: Connection, *kinds: type[Message], run_id: str | None = None) -> int:
    doomed = messages.delete().where(_m.kind.in_([kind.__name__ for kind in kinds]))
    return tx.execute(doomed.where(_m.run_id == run_id) if run_id else doomed).rowcount


def send_unless_queued(tx: Connection, message: Message) -> None:
    """A parked one is revived and not joined by another, so staff see one and it heals."""
    if earlier := tx.scalars(sa.select(_m.id).filter_by(kind=type(message).__name__)).all():
        outbox.retry_parked(tx, earlier)
    else:
        outbox.send(tx, [message])


def rewrite(tx: Connection, kinds: Collection[str], change: Callable[[Any], Any]) -> None:
    """`change` is given each message's fields as plain values."""
    for row in tx.execute(sa.select(_m.id, _m.body).where(_m.kind.in_(kinds))).all():
        body = msgspec.msgpack.encode(change(msgspec.msgpack.decode(row.body)))
        tx.execute(messages.update().filter_by(id=row.id).values(body=body))


def release_all(tx: Connection) -> None:
    """In a copy: the workers and the broker that had the messages are not its own."""
    tx.execute(messages.update().values(published_at=None))
    claimed, now = messages.update().where(_m.claim.is_not(None)), time.time()
    tx.execute(claimed.values(claim=None, due_at=now, waiting_since=now))
