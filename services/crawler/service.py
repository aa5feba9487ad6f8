"""The crawler turns seed lists into WARC files, indexes and reports."""

from accessio.services.crawler.collections import upkeep
from accessio.services.crawler.crawls import control, handlers, manifests, state
from accessio.services.crawler.documents import sending
from accessio.services.crawler.messages import (
    CheckReplay,
    CrawlShare,
    DeliverCrawl,
    FinishCrawl,
    ReadDocuments,
    TendCrawl,
)
from accessio.services.crawler.quality.checking import check_replay
from accessio.services.crawler.replay.player import ReplaySettings
from accessio.services.crawler.takedowns import orders
from accessio.shared.queue.messages.preservation import PurgeCaptures
from accessio.shared.service import (
    Handler,
    Routers,
    Service,
    in_transaction,
    when_due,
    writing,
)


def _routers() -> Routers:
    from accessio.services.crawler.collections.api import router as collections
    from accessio.services.crawler.collections.pages import router as public_pages
    from accessio.services.crawler.crawls.api import router as crawls
    from accessio.services.crawler.crawls.captures_api import router as captures
    from accessio.services.crawler.crawls.plans_api import router as plans
    from accessio.services.crawler.documents.api import router as documents
    from accessio.services.crawler.quality.api import router as quality
    from accessio.services.crawler.replay.pages import router as replay
    from accessio.services.crawler.takedowns.api import router as takedowns

    return [
        documents,
        quality,
        crawls,
        captures,
        plans,
        collections,
        takedowns,
        public_pages,
        replay,
    ]


SERVICE = Service(
    routers=_routers,
    handlers=[
        Handler(CrawlShare, handlers.crawl_share, concurrency=2 * state.SHARES),
        Handler(FinishCrawl, handlers.finish_crawl),
        Handler(DeliverCrawl, handlers.deliver_crawl, concurrency=2),
        Handler(TendCrawl, upkeep.tend),
        Handler(CheckReplay, check_replay),
        Handler(PurgeCaptures, in_transaction(orders.follow_records), batch=100),
        Handler(ReadDocuments, sending.read_documents),
        manifests.MANIFESTS.handler,
    ],
    periodic_tasks=[
        when_due(5, control.DUE, control.fire_schedules),
        writing(60, control.notice_lost_work),
        writing(60, upkeep.order),
    ],
    settings=[control.CrawlSettings, ReplaySettings],
)
