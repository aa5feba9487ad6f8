"""Who is told: email addresses and webhooks."""

import time
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.alerts.digest import next_digest
from accessio.services.ingest.alerts.events import EVENT_TYPES
from accessio.services.ingest.alerts.mail import checked_address
from accessio.services.ingest.alerts.tables import notices, subscriptions
from accessio.services.ingest.alerts.webhooks import new_secret
from accessio.shared.db.database import lock
from accessio.shared.errors import BadInput, Conflict, NotFound, TooLarge
from accessio.shared.fetching import urls

MOST_SUBSCRIPTIONS = 200
MAIL_EVENTS = ("alert.opened", "alert.resolved", "review.digest")

_s = subscriptions.c


def subscribe(
    tx: Connection, kind: str, address: str, events: Sequence[str] | None, cron: str, zone: str
) -> dict[str, Any]:
    """A webhook's secret is in this answer and in no other."""
    address = checked_address(address) if kind == "mail" else _checked_url(address)
    lock(tx, ["subscriptions"])
    plain = str.casefold if kind == "mail" else str  # in a URL's path, case counts
    others = [plain(other) for other in tx.scalars(sa.select(_s.address))]
    if plain(address) in others:
        raise Conflict(f"{_shown(kind, address)} is on the list already.")
    if len(others) >= MOST_SUBSCRIPTIONS:
        raise TooLarge(f"The list holds at most {MOST_SUBSCRIPTIONS} addresses.")
    secret = new_secret() if kind == "webhook" else None
    row = {"kind": kind, "address": address, "secret": secret, "created_at": time.time()}
    row |= _choices(kind, events, cron, zone) | {"digest_sent_at": 0}
    made = tx.execute(subscriptions.insert().values(row).returning(subscriptions)).one()
    return _view(tx, made) | {"secret": secret}


def change(
    tx: Connection, subscription_id: int, events: Sequence[str] | None, cron: str, zone: str
) -> dict[str, Any]:
    choices = _choices(find(tx, subscription_id).kind, events, cron, zone)
    tx.execute(subscriptions.update().where(_s.id == subscription_id).values(choices))
    return _view(tx, find(tx, subscription_id))


def unsubscribe(tx: Connection, subscription_id: int) -> None:
    find(tx, subscription_id)
    tx.execute(subscriptions.delete().where(_s.id == subscription_id))
    tx.execute(notices.delete().where(notices.c.subscription_id == subscription_id))


def find(connection: Connection, subscription_id: int) -> sa.Row[Any]:
    if row := connection.execute(subscriptions.select().where(_s.id == subscription_id)).first():
        return row
    raise NotFound(f"There is no subscription {subscription_id}")


def views(connection: Connection) -> list[dict[str, Any]]:
    rows = connection.execute(subscriptions.select().order_by(_s.id)).all()
    return [_view(connection, row) for row in rows]


def _view(connection: Connection, row: sa.Row[Any]) -> dict[str, Any]:
    recent = sa.select(notices.c.id, notices.c.error, notices.c.tried_at)
    recent = recent.where(notices.c.subscription_id == row.id).order_by(notices.c.id.desc())
    tried = [notice for notice in connection.execute(recent.limit(100)) if notice.tried_at]
    last = max(tried, key=lambda notice: notice.tried_at, default=None)
    return {
        **{name: getattr(row, name) for name in ("id", "kind", "events", "timezone")},
        "address": _shown(row.kind, row.address),
        "digest_cron": row.digest_cron,
        "next_digest_at": row.digest_due_at,
        "last_tried_at": last and last.tried_at,
        "last_error": last and last.error,
    }


def _choices(kind: str, events: Sequence[str] | None, cron: str, zone: str) -> dict[str, Any]:
    offered = MAIL_EVENTS if kind == "mail" else EVENT_TYPES
    wanted = offered if events is None else events
    if not wanted:
        raise BadInput("Choose at least one thing to send.")
    if unfit := [event for event in wanted if event not in offered]:
        raise BadInput(f"{unfit[0]} is sent to webhooks only.")
    return {
        "events": [event for event in offered if event in wanted],
        "digest_cron": cron,
        "timezone": zone,
        "digest_due_at": next_digest(cron, zone, time.time())
        if "review.digest" in wanted
        else None,
    }


def _checked_url(text: str) -> str:
    if url := urls.resolve(text.strip()):
        return url
    raise BadInput("A webhook’s address begins with https:// or http://.")


def _shown(kind: str, address: str) -> str:
    return address if kind == "mail" else urls.redacted(address)
