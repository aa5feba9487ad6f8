"""Hands an event to each subscriber and to the broker, in the transaction that causes it."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, get_args

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.alerts.tables import NoticeStatus, notices, subscriptions
from accessio.services.ingest.messages import SendNotice
from accessio.services.ingest.records.model import Record
from accessio.shared.db.database import Row, in_chunks, settings_of, where_in
from accessio.shared.db.tables.records import records
from accessio.shared.queue import outbox
from accessio.shared.queue.messages.alerts import LinksArchived, PublishEvents

EventType = Literal[
    "alert.opened",
    "alert.resolved",
    "review.digest",
    "record.created",
    "record.revised",
    "record.approved",
    "record.rejected",
    "record.withdrawn",
    "record.gone",
    "record.links_archived",
    "record.updated",
]
EVENT_TYPES: tuple[str, ...] = get_args(EventType)
EVENTS_IN_A_MESSAGE = 200
# What an event says of a record.
NAMING = records.c["id", "source_id", "status", "version", "revision", "published_version"]

Event = tuple[str, dict[str, Any]]

_subscribers = sa.select(subscriptions.c.id, subscriptions.c.events)


def announce(tx: Connection, events: Iterable[Event]) -> None:
    subscribers, has_broker = tx.execute(_subscribers).all(), settings_of(tx).broker_url
    if not (subscribers or has_broker):
        return
    happened, now = list(events), time.time()
    wanted = ((to.id, event) for event in happened for to in subscribers if event[0] in to.events)
    queue(tx, [new_notice(*pair) | {"created_at": now} for pair in wanted])
    if has_broker:
        chunks = in_chunks(happened, EVENTS_IN_A_MESSAGE)
        outbox.send(tx, (PublishEvents(at=now, events=list(chunk)) for chunk in chunks))


def record_events(happened: Mapping[Record, Sequence[Mapping[str, Any]]]) -> Iterable[Event]:
    """From new entries of history. They name the record; its description is in the API."""
    for record, entries in happened.items():
        for entry in entries:
            event = f"record.{entry['action']}".replace("taken down", "withdrawn")
            data = _about(record, entry["action"])
            data |= {name: entry[name] for name in ("actor", "version", "revision")}
            yield event if event in EVENT_TYPES else "record.updated", data


def announce_gone(tx: Connection, gone: Iterable[Record | Row]) -> None:
    """Of records that their publisher no longer lists."""
    announce(tx, (("record.gone", _about(record, "gone")) for record in gone))


def announce_links(tx: Connection, batch: Sequence[LinksArchived]) -> None:
    ids = {done.record_id for done in batch}
    held = {row.id: row for row in where_in(tx, sa.select(*NAMING), records.c.id, ids)}
    events = (
        _about(held[done.record_id], "links archived")
        | {"link_document": done.document_id, "links": done.links}
        for done in batch
        if done.record_id in held
    )
    announce(tx, (("record.links_archived", data) for data in events))


def _about(record: Record | Row, action: str) -> dict[str, Any]:
    return {
        "id": record.id,
        "source": record.source_id,
        "status": record.status,
        "action": action,
        "actor": "Accessio",
        "version": record.version,
        "revision": record.revision,
        "published_version": record.published_version,
    }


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
