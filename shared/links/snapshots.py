"""Snapshots' addresses, and which snapshots anyone may see."""

from collections.abc import Collection, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import Row
from accessio.shared.db.tables import short_hash
from accessio.shared.db.tables.links import (
    document_links,
    link_documents,
    snapshot_citations,
    snapshots,
)
from accessio.shared.links.statuses import LinkStatus
from accessio.shared.records import queries as record_queries
from accessio.shared.warc.indexes import timestamp

IS_PUBLISHED = link_documents.c.published | record_queries.is_published(
    link_documents.c.record_id, link_documents.c.sha256
)

_current = snapshots.alias()
IS_PUBLIC = sa.exists().where(
    # Earlier snapshots of the address that the link has now, but none from before a correction.
    _current.c.id == document_links.c.snapshot_id,
    _current.c.url_hash == snapshots.c.url_hash,
    snapshot_citations.c.snapshot_id == snapshots.c.id,
    document_links.c.id == snapshot_citations.c.link_id,
    document_links.c.status != LinkStatus.REMOVED,
    link_documents.c.id == document_links.c.document_id,
    IS_PUBLISHED,
)


def url_hash(url: str) -> str:
    # Clients differ in which characters they escape on the way back to us.
    return short_hash(unquote(url, "latin-1"))


def as_uri(url: str) -> str:
    """Fit for a header, a PDF action or RDF: ASCII, without spaces, quotes or angle brackets."""
    return quote(url, "!#$%&'()*+,/:;=?@[]~", errors="replace")


def memento_path(url: str, taken_at: int) -> str:
    return f"/memento/{timestamp(taken_at)}/{as_uri(url)}"


class ArchivedLink(NamedTuple):
    url: str
    title: str
    taken_at: int
    path: str


def archived_links(
    connection: Connection, record_id: int, sha256: str | None, limit: int
) -> list[ArchivedLink]:
    """Those of a record's main file, in its order, while that file is the public one."""
    links = document_links.c
    query = (
        sa.select(*snapshots.c["url", "title", "taken_at"])
        .join_from(link_documents, document_links, links.document_id == link_documents.c.id)
        .join(snapshots, snapshots.c.id == links.snapshot_id)
        .where(link_documents.c.record_id == record_id, link_documents.c.sha256 == sha256)
        .where(links.status != LinkStatus.REMOVED, IS_PUBLISHED)
    )
    rows = connection.execute(query.order_by(links.id).limit(limit))
    return [ArchivedLink(url, title, at, memento_path(url, at)) for url, title, at in rows]


def public_snapshots(connection: Connection, urls: Collection[str], limit: int) -> Sequence[Row]:
    """The newest first."""
    query = sa.select(*snapshots.c["url", "title", "taken_at"]).where(
        snapshots.c.url_hash.in_({url_hash(url) for url in urls}), IS_PUBLIC
    )
    return connection.execute(query.order_by(snapshots.c.taken_at.desc()).limit(limit)).all()
