"""Turns an event into a notice for each subscriber, in the transaction that causes it."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, get_args

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.alerts.tables import NoticeStatus, notices, subscriptions
from accessio.services.ingest.messages import SendNotice
from accessio.services.ingest.records.model import Record
from accessio.shared.queue import outbox

EventType = Literal[
    "alert.opened",
    "alert.resolved",
    "review.digest",
    "record.created",
    "record.revised",
    "record.approved",
    "record.rejected",
    "record.withdrawn",
    "record.updated",
]
EVENT_TYPES: tuple[str, ...] = get_args(EventType)

Event = tuple[str, dict[str, Any]]

_subscribers = sa.select(subscriptions.c.id, subscriptions.c.events)


def announce(tx: Connection, events: Iterable[Event]) -> None:
    if subscribers := tx.execute(_subscribers).all():
        wanted = ((to.id, event) for event in events for to in subscribers if event[0] in to.events)
        queue(tx, [new_notice(*pair) for pair in wanted])


def record_events(happened: Mapping[Record, Sequence[Mapping[str, Any]]]) -> Iterable[Event]:
    """From new entries of history. They name the record; its description is in the API."""
    for record, entries in happened.items():
        for entry in entries:
            event = f"record.{entry['action']}".replace("taken down", "withdrawn")
            data = {"id": record.id, "source": record.source_id, "status": record.status}
            data |= {name: entry[name] for name in ("action", "actor", "version", "revision")}
            data["published_version"] = record.published_version
            yield event if event in EVENT_TYPES else "record.updated", data


def new_notice(subscription_id: int, event: Event) -> dict[str, Any]:
    kind, data = event
    return {
        "subscription_id": subscription_id,
        "event": kind,
        "alert_id": data["id"] if kind.startswith("alert.") else None,
        "data": data,
        "created_at": time.time(),
        "status": NoticeStatus.WAITING,
        "attempts": 0,
    }


def queue(tx: Connection, rows: list[dict[str, Any]]) -> None:
    if rows:
        made = tx.execute(notices.insert().returning(notices.c.id, notices.c.subscription_id), rows)
        outbox.send(tx, [SendNotice(notice_id=id_, subscription_id=to) for id_, to in sorted(made)])
