"""Which records' finding aids are to be made again."""

from collections.abc import Collection

from sqlalchemy import Connection

from accessio.shared.db.tables.finding_aids import DERIVED, presences, unindexed_records
from accessio.shared.db.upsert import insert_missing


def reindex(tx: Connection, record_ids: Collection[int]) -> None:
    """The caller holds the lock of their sources."""
    insert_missing(tx, unindexed_records, [{"record_id": record_id} for record_id in record_ids])


def forget(tx: Connection, record_id: int) -> None:
    """At once, since they hold a record's words and addresses."""
    for table in (presences, *DERIVED):
        tx.execute(table.delete().filter_by(record_id=record_id))
