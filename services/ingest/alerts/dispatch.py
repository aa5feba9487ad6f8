"""Delivers notices, tries again for two days, and keeps the log."""

import asyncio
import time
from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.alerts import events, letters, webhooks
from accessio.services.ingest.alerts.mail import MailSettings, send_mail
from accessio.services.ingest.alerts.tables import NoticeStatus, notices, subscriptions
from accessio.services.ingest.messages import SendNotice
from accessio.shared.context import Context
from accessio.shared.db.database import storable
from accessio.shared.db.tables import short_hash
from accessio.shared.errors import AccessioError, Conflict
from accessio.shared.logs import redact
from accessio.shared.processes.backoff import backoff
from accessio.shared.queue import outbox
from accessio.shared.service import Commit

HOUR = 3600
RETRY_SECONDS = (5, 60, 300, 1800, *(hours * HOUR for hours in (1, 2, 4, 8, 12, 24)))
# More at once, as when our own network is down, come as one mail.
MOST_SEPARATE_MAILS = 3
SLICE_SECONDS = 60  # what a slow subscriber has not taken by then goes back to the queue

Row = sa.Row[Any]
Errors = dict[int, str | None]  # by notice; None once it has arrived

_n = notices.c
_change = notices.update().where(_n.id == sa.bindparam("_id"))


async def send_notices(context: Context, batch: list[SendNotice]) -> Commit | None:
    subscriber, ready, behind = await context.database.read(_load, batch)
    if subscriber is None:
        return None
    errors = await _deliver(context, subscriber, ready) if ready else {}

    def commit(tx: Connection) -> None:
        _log(tx, [notice for notice in ready if notice.id in errors], errors, RETRY_SECONDS)
        waits = {notice.id: 0.0 for notice in ready if notice.id not in errors} | behind
        for message in batch:
            if message.notice_id in waits:
                outbox.send(tx, [message], delay=waits[message.notice_id])

    return commit


async def send_test(context: Context, subscriber: Row) -> str | None:
    """At once and only once. Returns why it did not arrive."""
    insert = notices.insert().values(events.new_notice(subscriber.id, ("test", {})))
    notice = await context.database.write(lambda tx: tx.execute(insert.returning(notices)).one())
    errors = await _deliver(context, subscriber, [notice])
    await context.database.write(partial(_log, tried=[notice], errors=errors, retries=()))
    return errors[notice.id]


def retry(tx: Connection, notice_id: int) -> None:
    again = notices.update().where(_n.id == notice_id, _n.status == NoticeStatus.FAILED)
    to = tx.scalar(
        again.values(status=NoticeStatus.WAITING, attempts=0).returning(_n.subscription_id)
    )
    if to is None:
        raise Conflict(f"Notice {notice_id} has not been given up, so it cannot be sent again")
    outbox.send(tx, [SendNotice(notice_id=notice_id, subscription_id=to)])


def _load(
    connection: Connection, batch: Sequence[SendNotice]
) -> tuple[Row | None, list[Row], dict[int, float]]:
    """A recovery never overtakes its alert: it comes back with the seconds that it must wait."""
    to, ids = batch[0].subscription_id, {message.notice_id for message in batch}
    subscriber = connection.execute(subscriptions.select().where(subscriptions.c.id == to)).first()
    waiting = notices.select().where(_n.status == NoticeStatus.WAITING).order_by(_n.id)
    wanted = connection.execute(waiting.where(_n.id.in_(ids))).all()
    about = {notice.alert_id for notice in wanted if notice.event == "alert.resolved"}
    unsent = waiting.where(_n.alert_id.in_(about), _n.subscription_id == to, _n.id.not_in(ids))
    openings = connection.execute(unsent.where(_n.event == "alert.opened")) if about else ()
    waits = {n.alert_id: max((n.next_try_at or 0) - time.time(), 0) + 1 for n in openings}
    behind = {notice.id: waits[notice.alert_id] for notice in wanted if notice.alert_id in waits}
    return subscriber, [notice for notice in wanted if notice.id not in behind], behind


async def _deliver(context: Context, subscriber: Row, ready: Sequence[Row]) -> Errors:
    """Where the other end is out of reach, the rest of the batch fails with the first."""
    errors: Errors = {}
    try:
        await (_mail if subscriber.kind == "mail" else _call)(context, subscriber, ready, errors)
    except AccessioError as error:
        return {n.id: errors.get(n.id, redact(storable(str(error)))) for n in ready}
    return errors


async def _mail(context: Context, subscriber: Row, ready: Sequence[Row], errors: Errors) -> None:
    for group in [ready] if len(ready) > MOST_SEPARATE_MAILS else [[notice] for notice in ready]:
        own = [letters.letter_of(n.event, n.data, context.settings) for n in group]
        letter = own[0] if len(own) == 1 else letters.together(own)
        await asyncio.to_thread(
            send_mail, context.settings.of(MailSettings), subscriber.address, letter, _key(group)
        )
        errors.update((notice.id, None) for notice in group)


async def _call(context: Context, subscriber: Row, ready: Sequence[Row], errors: Errors) -> None:
    refused: dict[int, str] = {}  # by alert
    async with context.fetcher.client() as client:
        deadline = time.monotonic() + SLICE_SECONDS
        for notice in takewhile(lambda _: time.monotonic() < deadline, ready):
            error = refused.get(notice.alert_id)
            if error is None:
                body = webhooks.body_of(notice.event, notice.created_at, notice.data)
                key = _key([notice])
                code = await webhooks.call(client, subscriber.address, subscriber.secret, key, body)
                error = None if 200 <= code < 300 else f"The address answered HTTP {code}."
            if error and notice.alert_id:
                refused[notice.alert_id] = error
            errors[notice.id] = error


def _key(group: Sequence[Row]) -> str:
    return "msg_" + short_hash(*(f"{notice.id} {notice.created_at}" for notice in group))


def _log(tx: Connection, tried: Sequence[Row], errors: Errors, retries: Sequence[int]) -> None:
    now, changes = time.time(), []
    for notice in tried:
        error, next_try_at = errors[notice.id], None
        status = NoticeStatus.FAILED if error else NoticeStatus.SENT
        if error and (delay := backoff(retries, notice.attempts + 1)) is not None:
            status, next_try_at = NoticeStatus.WAITING, now + delay
            again = SendNotice(notice_id=notice.id, subscription_id=notice.subscription_id)
            outbox.send(tx, [again], delay=delay)
        if not error and notice.event == "review.digest":
            # The log keeps no titles, so that a takedown leaves none behind in it.
            tx.execute(_change.values(data=notice.data | {"newest": []}), {"_id": notice.id})
        changes.append(
            {"_id": notice.id, "status": status, "error": error, "next_try_at": next_try_at}
        )
    if changes:
        tx.execute(_change.values(attempts=_n.attempts + 1, tried_at=now), changes)
