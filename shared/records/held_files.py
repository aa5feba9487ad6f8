"""Which stored documents are held, and by whom."""

from collections.abc import Collection

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.database import where_in
from accessio.shared.db.tables.links import link_documents
from accessio.shared.db.tables.records import record_files, records, staged_changes
from accessio.shared.records.captures import Document, Outcome, with_parts


def files_of_source(connection: Connection, source_id: str) -> set[str]:
    """Those of its versions, and those that were passed over or still wait."""
    ours = sa.select(records.c.id).filter_by(source_id=source_id)
    listed = sa.select(record_files.c.sha256).where(record_files.c.record_id.in_(ours))
    files = set(connection.scalars(listed))
    followed = sa.select(records.c.origin, records.c.further).filter_by(source_id=source_id)
    for origin, further in connection.execute(followed):
        documents = msgspec.convert([origin, *further], list[Document | None])
        files.update(document.sha256 for document in with_parts(documents))
    return files | _staged(connection, staged_changes.c.source_id == source_id)


def unheld(connection: Connection, sha256s: Collection[str]) -> set[str]:
    held = _staged(connection)
    uploaded = sa.select(link_documents.c.sha256).where(link_documents.c.kind != "record")
    for query in (sa.select(record_files.c.sha256), sa.select(records.c.content_hash), uploaded):
        held.update(
            row[0] for row in where_in(connection, query, query.selected_columns[0], sha256s)
        )
    return set(sha256s) - held


def _staged(connection: Connection, *where: sa.ColumnElement[bool]) -> set[str]:
    staged = connection.scalars(sa.select(staged_changes.c.sighting).where(*where))
    outcomes = [msgspec.convert(seen["outcome"], Outcome) for seen in staged if "outcome" in seen]
    documents = (one.document for outcome in outcomes for one in (outcome, *outcome.files))
    return {document.sha256 for document in with_parts(documents)}
