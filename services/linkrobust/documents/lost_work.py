"""Ends as failed what would wait for ever, because staff have given up its parked message."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.linkrobust.documents import changes
from accessio.services.linkrobust.messages import ArchiveLink, DeliverNotification, FindLinks
from accessio.services.linkrobust.tables import link_deliveries
from accessio.shared.db.tables.links import document_links, link_documents
from accessio.shared.links.statuses import DeliveryStatus, DocumentStatus, LinkStatus
from accessio.shared.queue import inspection
from accessio.shared.queue.messages import Message

GIVEN_UP = "The work on it was given up."


def _left_waiting(
    tx: Connection, document_id: sa.Column[Any], status: str, kind: type[Message]
) -> list[int]:
    """Documents with a row in this status, and no message of this kind."""
    trace = changes.TRACE + sa.cast(document_id, sa.Text)
    waiting = sa.select(trace).where(document_id.table.c.status == status)
    lost = tx.scalars(waiting.except_(inspection.traces_of(kind)))
    return sorted(int(trace.removeprefix(changes.TRACE)) for trace in lost)


def fail_lost_work(tx: Connection) -> None:
    for document_id in _left_waiting(tx, link_documents.c.id, DocumentStatus.READING, FindLinks):
        changes.fail(tx, document_id, GIVEN_UP)
    for document_id in _left_waiting(
        tx, link_documents.c.id, DocumentStatus.ARCHIVING, ArchiveLink
    ):
        waiting = document_links.update().filter_by(
            document_id=document_id, status=LinkStatus.WAITING
        )
        tx.execute(waiting.values(status=LinkStatus.FAILED, problem=GIVEN_UP))
        changes.update_status(tx, document_id)
    for document_id in _left_waiting(
        tx, link_deliveries.c.document_id, DeliveryStatus.WAITING, DeliverNotification
    ):
        waiting = link_deliveries.update().filter_by(
            document_id=document_id, status=DeliveryStatus.WAITING
        )
        tx.execute(waiting.values(status=DeliveryStatus.FAILED))
