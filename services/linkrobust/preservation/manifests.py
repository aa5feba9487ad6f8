"""Manifests of documents with their links and snapshots, and of the lists that go with them."""

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.linkrobust.messages import WriteLinkManifest
from accessio.services.linkrobust.tables import link_blocks, purged_snapshots
from accessio.shared.db.tables.links import document_links as links
from accessio.shared.db.tables.links import link_documents, snapshots
from accessio.shared.db.tables.links import snapshot_citations as citations
from accessio.shared.manifests.tables import Rows, TableManifests

BLOCK_LIST, PURGED = "block-list", "purged"

_LISTS = {BLOCK_LIST: link_blocks, PURGED: purged_snapshots}


def documents_changed(tx: Connection, *document_ids: int) -> None:
    MANIFESTS.changed(tx, *map(str, document_ids))


def _names(connection: Connection) -> list[str]:
    lists = [name for name, table in _LISTS.items() if connection.execute(table.select()).first()]
    return [*lists, *map(str, connection.scalars(sa.select(link_documents.c.id)))]


def _rows(name: str) -> list[Rows]:
    if name in _LISTS:
        return [Rows(_LISTS[name], shared=name == PURGED)]
    own = links.c.document_id == int(name)
    cited = citations.c.link_id.in_(sa.select(links.c.id).where(own))
    return [
        # An inbox's address may hold a token.
        Rows(link_documents, link_documents.c.id == int(name), blanks={"recipients": []}),
        Rows(links, own),
        Rows(citations, cited),
        Rows(
            snapshots,
            snapshots.c.id.in_(sa.select(citations.c.snapshot_id).where(cited)),
            shared=True,
        ),
    ]


MANIFESTS = TableManifests("links", WriteLinkManifest, _names, _rows)
