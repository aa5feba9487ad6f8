from contextlib import closing

import sqlalchemy as sa

from accessio.services.linkrobust.documents import changes, lost_work
from accessio.services.linkrobust.notify import notifying
from accessio.services.linkrobust.tables import link_deliveries
from accessio.shared.db.database import Database
from accessio.shared.db.tables.links import document_links, link_documents
from accessio.shared.queue.table import messages


def test_work_that_was_given_up_ends_as_failed(either_database, settings):
    def statuses():
        lost_work.fail_lost_work(tx)
        tables = link_documents, document_links, link_deliveries
        return [tx.scalars(sa.select(t.c.status).order_by(t.c.id)).all() for t in tables]

    with closing(Database(settings)) as database, database.writing() as tx:
        changes.add_pdf(tx, "upload", "paper.pdf")
        document_id = changes.add_address(tx, "http://127.0.0.1/a")
        delivery = link_deliveries.insert().values(
            document_id=document_id, activity_id="urn:example:1", target="http://127.0.0.1/",
            body={}, status="failed", attempts=[], created_at=0,
        )  # fmt: skip
        notifying.retry_delivery(tx, tx.scalar(delivery.returning(link_deliveries.c.id)))
        assert statuses() == [["reading", "archiving"], ["waiting"], ["waiting"]]
        tx.execute(messages.delete())
        assert statuses() == [["failed", "done"], ["failed"], ["failed"]]
