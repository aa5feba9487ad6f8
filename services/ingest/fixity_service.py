"""The scheduled fixity audit, in slices."""

import time
from contextlib import aclosing
from typing import Annotated

import sqlalchemy as sa
from msgspec import Meta
from sqlalchemy import Connection

from accessio.services.ingest.fixity import audits
from accessio.shared import outbox
from accessio.shared.database import lock
from accessio.shared.messages.preservation import AuditFiles
from accessio.shared.service import Chore, Commit, Context, Handler
from accessio.shared.settings import FromEnvironment
from accessio.shared.tables.crawls import crawls
from accessio.shared.tables.links import link_documents
from accessio.shared.tables.messages import messages
from accessio.shared.tables.sources import sources

SLICE_SECONDS = 30.0
DAY = 24 * 3600
MOST_DAYS = 36_500  # more may lead past the last date that can be written


class AuditSettings(FromEnvironment, frozen=True, kw_only=True):
    audit_days: Annotated[float, Meta(ge=0)] = 7  # 0 for no scheduled audits


async def audit_slice(context: Context, batch: list[AuditFiles]) -> Commit:
    (position,), kept = batch, []
    deadline = time.monotonic() + SLICE_SECONDS
    async with aclosing(audits.pages(context, position)) as pages:
        async for findings, position in pages:  # noqa: B007
            kept += audits.worth_keeping(findings)
            if time.monotonic() > deadline:
                break

    def commit(tx: Connection) -> None:
        audits.keep_findings(tx, kept, position)
        outbox.send(tx, [] if audits.is_over(position) else [position])

    return commit


def under_way(connection: Connection) -> bool:
    live = (messages.c.kind == AuditFiles.__name__) & messages.c.due_at.is_not(None)
    return connection.scalar(sa.select(messages.c.id).where(live).limit(1)) is not None


def start_audit(tx: Connection) -> None:
    """Unless one is under way."""
    lock(tx, ["audit"])
    if not under_way(tx):
        tx.execute(messages.delete().where(messages.c.kind == AuditFiles.__name__))
        outbox.send(tx, [AuditFiles(started_at=time.time())])


def next_audit_at(connection: Connection) -> float | None:
    """None while audits are off, or there is nothing that could have files."""
    if last := audits.last_audit(connection):
        since = last["started_at"]
    else:
        times = (sources.c.created_at, link_documents.c.created_at, crawls.c.started_at)
        since = min(filter(None, (connection.scalar(sa.func.min(t)) for t in times)), default=None)
    days = min(AuditSettings.load().audit_days, MOST_DAYS)
    return since + days * DAY if days and since else None


async def start_when_due(context: Context) -> None:
    due = await context.database.read(next_audit_at)
    if due and due <= time.time():
        await context.database.write(start_audit)


HANDLERS = [Handler(AuditFiles, audit_slice)]
CHORES = [Chore(3600, start_when_due)]
