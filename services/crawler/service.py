"""The crawler turns seed lists into WARC files, indexes and reports."""

from accessio.services.crawler.crawls import control, handlers, manifests, state
from accessio.services.crawler.messages import CrawlShare, DeliverCrawl, FinishCrawl
from accessio.shared.service import (
    Handler,
    Routers,
    Service,
    when_due,
    writing,
)


def _routers() -> Routers:
    from accessio.services.crawler.crawls.api import router as crawls
    from accessio.services.crawler.crawls.captures_api import router as captures
    from accessio.services.crawler.crawls.plans_api import router as plans

    return [crawls, captures, plans]


SERVICE = Service(
    routers=_routers,
    handlers=[
        Handler(CrawlShare, handlers.crawl_share, concurrency=2 * state.SHARES),
        Handler(FinishCrawl, handlers.finish_crawl),
        Handler(DeliverCrawl, handlers.deliver_crawl, concurrency=2),
        manifests.MANIFESTS.handler,
    ],
    periodic_tasks=[
        when_due(5, control.DUE, control.fire_schedules),
        writing(60, control.notice_lost_work),
    ],
    settings=[control.CrawlSettings],
)
