"""Whether an installation goes on from a backup of format 1, which has no receipt to show it."""

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.ingest.alerts.tables import subscriptions
from accessio.services.linkrobust.preservation import manifests
from accessio.services.linkrobust.tables import purged_snapshots
from accessio.shared.db.numbering import last_number
from accessio.shared.db.tables.accounts import tokens, users
from accessio.shared.db.tables.crawls import crawls
from accessio.shared.db.tables.links import link_documents, snapshots
from accessio.shared.db.tables.preservation import takedowns
from accessio.shared.db.tables.records import history, records
from accessio.shared.db.tables.sources import source_versions
from accessio.shared.db.upsert import insert_missing

# Such rows never change, and are never deleted.
_LASTING = (
    sa.select(*records.c["id", "created_at"]),
    sa.select(*history.c["record_id", "revision", "at"]),
    sa.select(
        *source_versions.c["source_id", "version"], sa.cast(source_versions.c.definition, sa.Text)
    ),
    sa.select(*users.c["id", "created_at"]),
    sa.select(*crawls.c["id", "name"]),
)
_NUMBERED = (tokens, subscriptions, link_documents, snapshots)
_UPLOADS = sa.select(*link_documents.c["id", "created_at", "sha256"]).filter_by(record_id=None)


def take_over(backup: Connection, tx: Connection) -> bool:
    """If it does, note which of the backup's snapshots have been taken down since."""
    if any(set(backup.execute(query)) - set(tx.execute(query)) for query in _LASTING):
        return False
    if any(last_number(backup, table) > last_number(tx, table) for table in _NUMBERED):
        return False
    taken_down = {sha256 for files in tx.scalars(sa.select(takedowns.c.files)) for sha256 in files}
    uploads = {row[:2] for row in tx.execute(_UPLOADS)}
    if any(r[:2] not in uploads and r.sha256 not in taken_down for r in backup.execute(_UPLOADS)):
        return False
    warcs = sa.select(snapshots.c.warc_key)
    if gone := set(backup.scalars(warcs)) - set(tx.scalars(warcs)):
        if not taken_down:
            return False
        rows = [{"warc_key": key} for key in gone]
        insert_missing(tx, purged_snapshots, rows)
        manifests.MANIFESTS.changed(tx, manifests.PURGED)
    return True
