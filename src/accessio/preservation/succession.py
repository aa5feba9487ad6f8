"""Whether an installation goes on from a backup of format 1, which has no receipt to show it."""

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.linkrobust import manifests
from accessio.shared.database import insert_or
from accessio.shared.numbering import last_number
from accessio.shared.tables.accounts import users
from accessio.shared.tables.alerts import subscriptions
from accessio.shared.tables.crawls import crawls
from accessio.shared.tables.links import link_documents, purged_snapshots, snapshots
from accessio.shared.tables.preservation import takedowns
from accessio.shared.tables.records import history, records
from accessio.shared.tables.sources import source_versions
from accessio.shared.tables.tokens import tokens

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
        tx.execute(insert_or(tx, purged_snapshots).on_conflict_do_nothing(), rows)
        manifests.MANIFESTS.changed(tx, manifests.PURGED)
    return True
