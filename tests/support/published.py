"""Approved records put straight into ingest's tables, many times faster than a run makes them."""

import hashlib

import sqlalchemy as sa

from accessio.services.publisher import journal
from accessio.services.publisher.addresses import Addresses
from accessio.shared.db.database import Database, insert_or
from accessio.shared.db.tables.records import records, versions
from accessio.shared.queue import outbox
from accessio.shared.queue.messages.pipeline import PublicationChanged
from accessio.shared.records.captures import document_key
from accessio.shared.settings import Settings
from accessio.shared.storage.store import open_store

RESYNC = ("resync==2.0.1", "sickle==0.7.0", "setuptools")
_BLANK = {sa.Text: "", sa.JSON: {}, sa.Boolean: False}


def mods_of(title, more=""):
    return (
        '<mods xmlns="http://www.loc.gov/mods/v3" version="3.8">'
        f"<titleInfo><title>{title}</title></titleInfo>"
        "<name><namePart>Example, A.</namePart></name>"
        '<originInfo><dateIssued encoding="w3cdtf" keyDate="yes">2024-05</dateIssued></originInfo>'
        '<accessCondition type="use and reproduction">'
        f"http://rightsstatements.org/vocab/NoC-US/1.0/</accessCondition>{more}</mods>"
    )


def _blank(table):
    return {c.name: _BLANK.get(type(c.type), 0) for c in table.c if not c.nullable}


class Library:
    def __init__(self, settings):
        self.database, self._store = Database(settings), open_store(settings)
        public = settings.public_url
        self._addresses = public and Addresses(public, Settings(public_url=public))

    def approve(self, descriptions, version=1, source="reports", pdf=None, by_message=False):
        """`descriptions` is MODS by record id. They are published at once, unless `by_message`."""
        file = {"sha256": pdf and hashlib.sha256(pdf).hexdigest(), "size": pdf and len(pdf)}
        if pdf:
            path = self._store.root / document_key(file["sha256"])
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pdf)
        record = _blank(records) | {"source_id": source, "published_version": version}
        described = _blank(versions) | {"number": version, **file}
        with self.database.writing() as tx:
            insert = insert_or(tx, records).on_conflict_do_update(
                index_elements=["id"], set_={"published_version": version}
            )
            rows = [{"id": n, "path_hash": str(n), "filename": f"{n}.pdf"} for n in descriptions]
            tx.execute(insert, [record | row for row in rows])
            rows = [described | {"record_id": n, "mods": mods} for n, mods in descriptions.items()]
            tx.execute(insert_or(tx, versions).on_conflict_do_nothing(), rows)
            if by_message:
                outbox.send(tx, (PublicationChanged(record_id=n) for n in descriptions))
            else:
                journal.publish(tx, descriptions, self._addresses)

    def withdraw(self, *ids):
        with self.database.writing() as tx:
            tx.execute(records.update().where(records.c.id.in_(ids)).values(published_version=None))
            journal.publish(tx, ids, self._addresses)
