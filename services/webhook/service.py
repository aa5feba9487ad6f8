"""The webhook service takes calls from scrapers and the LDN inbox: it stores, then answers."""

from accessio.services.webhook.cloud import jobs
from accessio.services.webhook.cloud.messages import FetchCloudJob, PollCloud
from accessio.services.webhook.settings import WebhookSettings
from accessio.shared.service import Handler, PeriodicTask, Routers, Service


def _routers() -> Routers:
    from accessio.services.webhook.api import router as rows
    from accessio.services.webhook.inbox.api import router as inbox

    return [rows, inbox]


SERVICE = Service(
    routers=_routers,
    handlers=[Handler(FetchCloudJob, jobs.fetch_job, concurrency=2), Handler(PollCloud, jobs.poll)],
    periodic_tasks=[PeriodicTask(jobs.seconds_between_looks, jobs.start_poll)],
    settings=[WebhookSettings],
)
