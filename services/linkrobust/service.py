"""Linkrobust finds the links in PDFs, takes their snapshots, and tells others of them."""

from accessio.services.linkrobust import messages
from accessio.services.linkrobust.archive import archiving, watching
from accessio.services.linkrobust.documents import finding, lost_work
from accessio.services.linkrobust.documents.block_list import BlockListSettings
from accessio.services.linkrobust.extraction.document import ExtractionSettings
from accessio.services.linkrobust.notify import notifying
from accessio.services.linkrobust.preservation import manifests, purging
from accessio.services.linkrobust.settings import LinkSettings
from accessio.shared.queue.messages.links import PdfOffered
from accessio.shared.queue.messages.pipeline import DocumentHeld
from accessio.shared.queue.messages.preservation import PurgeLinks
from accessio.shared.service import Handler, PeriodicTask, Routers, Service, in_transaction, writing


def _routers() -> Routers:
    from accessio.services.linkrobust.archive.memento_api import router as memento
    from accessio.services.linkrobust.documents.api import router as documents
    from accessio.services.linkrobust.exports.api import router as files

    return [documents, files, memento]


SERVICE = Service(
    routers=_routers,
    handlers=[
        Handler(DocumentHeld, in_transaction(finding.add_held), batch=200),
        Handler(PdfOffered, in_transaction(finding.add_offered), batch=200),
        # One at a time, which leaves the other child processes to the records.
        Handler(messages.FindLinks, finding.find_links),
        Handler(messages.ArchiveLink, archiving.archive_link, concurrency=8, per_lane=3),
        Handler(messages.SavePageNow, archiving.save_page_now),
        Handler(messages.CheckSnapshot, watching.check_snapshot, concurrency=4, per_lane=1),
        Handler(messages.AnnounceLinks, notifying.announce_links, batch=20),
        Handler(messages.DeliverNotification, notifying.deliver, concurrency=4),
        Handler(PurgeLinks, purging.purge_links),
        manifests.MANIFESTS.handler,
    ],
    periodic_tasks=[
        PeriodicTask(10, notifying.announce_approved),
        PeriodicTask(60, watching.queue_due_checks),
        writing(300, lost_work.fail_lost_work),
    ],
    settings=[LinkSettings, ExtractionSettings, BlockListSettings],
)
