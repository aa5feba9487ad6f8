"""The publisher offers approved records as pages, and by ResourceSync, OAI-PMH and sitemap."""

from accessio.services.publisher import dumps, handlers
from accessio.services.publisher.addresses import PublisherSettings
from accessio.services.publisher.messages import Republish
from accessio.shared.public.campus import CampusSettings
from accessio.shared.public.settings import PublicSettings
from accessio.shared.queue.messages.pipeline import PublicationChanged
from accessio.shared.queue.messages.preservation import PurgeDumps
from accessio.shared.service import Handler, PeriodicTask, Routers, Service


def _routers() -> Routers:
    from accessio.services.publisher.api import router as lists
    from accessio.services.publisher.browsing.pages import router as browsing
    from accessio.services.publisher.finding.pages import router as finding
    from accessio.services.publisher.records.api import router as records
    from accessio.services.publisher.records.arks import router as arks
    from accessio.services.publisher.records.memento import router as memento
    from accessio.services.publisher.register.pages import router as register
    from accessio.services.publisher.status_api import router as status

    return [lists, records, arks, memento, browsing, finding, register, status]


SERVICE = Service(
    routers=_routers,
    handlers=[
        Handler(PublicationChanged, handlers.publish_changes, batch=handlers.RECORDS_AT_ONCE),
        Handler(PurgeDumps, handlers.purge_dumps, batch=handlers.RECORDS_AT_ONCE),
        Handler(Republish, handlers.republish),
    ],
    periodic_tasks=[
        PeriodicTask(3600, handlers.follow_imprint),
        PeriodicTask(300, handlers.end_embargoes),
        PeriodicTask(600, dumps.remove_outdated),
    ],
    settings=[PublisherSettings, PublicSettings, CampusSettings],
)
