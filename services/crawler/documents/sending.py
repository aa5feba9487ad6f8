"""Sends a crawl's uncatalogued documents to a source, to be described and reviewed."""

from collections import Counter
from collections.abc import Collection

import msgspec
from sqlalchemy import Connection

from accessio.services.crawler.crawls import control
from accessio.services.crawler.documents import reading
from accessio.services.crawler.documents.comparison import Compared, Standing, compare
from accessio.services.crawler.messages import ReadDocuments
from accessio.services.crawler.statuses import DeliveryStatus
from accessio.shared.context import Context
from accessio.shared.describing.stand_ins import words_in
from accessio.shared.errors import NotFound
from accessio.shared.queue import outbox
from accessio.shared.queue.messages.bringing import DocumentsBrought, Item
from accessio.shared.queue.messages.pipeline import DRAFTS_PER_MESSAGE, new_run_id
from accessio.shared.records.brought import Brought, WarcCopy
from accessio.shared.records.proposals import Proposed
from accessio.shared.service import Commit
from accessio.shared.sources.runs import Trigger
from accessio.shared.sources.saved import load_saved
from accessio.shared.text.w3c_time import write_time

_LEFT = {
    Standing.HELD: "already held",
    Standing.CHANGED: "followed by another source",
    Standing.REPEAT: "found twice",
    Standing.PASSED_OVER: "passed over",
    Standing.UNREADABLE: "unreadable",
}


async def read_documents(context: Context, batch: list[ReadDocuments]) -> Commit:
    (order,) = batch
    after = await reading.read_some(context, order.crawl_id, order.after)

    def go_on(tx: Connection) -> None:
        if after is not None:
            outbox.send(tx, [msgspec.structs.replace(order, after=after)])
        elif order.send_to:
            try:
                send_documents(tx, order.crawl_id, order.send_to)
            except NotFound as error:
                control.note_delivery(tx, order.crawl_id, "pdfs", DeliveryStatus.FAILED, str(error))

    return go_on


def send_documents(
    tx: Connection, crawl_id: int, source_id: str, chosen: Collection[int] | None = None
) -> tuple[int, list[str]]:
    """Returns how many, and the ids of the runs. The `chosen` go whatever the rules say."""
    crawl_name = control.finished(tx, crawl_id).name
    load_saved(tx, source_id)
    items, left = [], Counter[Standing]()
    for one in compare(tx, crawl_id):
        if _is_wanted(one, source_id) if chosen is None else one.document.id in chosen:
            items += [_item(one, crawl_name)] if one.document.copy else []
        else:
            left[one.standing] += 1
    runs = [
        DocumentsBrought(
            run_id=new_run_id(),
            source_id=source_id,
            trigger=Trigger.CRAWL,
            items=items[start : start + DRAFTS_PER_MESSAGE],
        )
        for start in range(0, len(items), DRAFTS_PER_MESSAGE)
    ]
    outbox.send(tx, runs)
    if chosen is None:
        others = "".join(f" {n:,} {_LEFT[standing]}." for standing, n in left.items())
        detail = f"{len(items):,} sent to the source {source_id}.{others}"
        control.note_delivery(tx, crawl_id, "pdfs", DeliveryStatus.DONE, detail)
    return len(items), [run.run_id for run in runs]


def _is_wanted(one: Compared, source_id: str) -> bool:
    """Another source's record is revised by that source's own rechecks."""
    if one.standing is Standing.CHANGED:
        return one.match is not None and one.match.source_id == source_id
    return one.standing in (Standing.UNCATALOGUED, Standing.PERHAPS_HELD)


def _item(one: Compared, crawl_name: str) -> Item:
    document = one.document
    stem, _, extension = document.name.rpartition(".")
    title = words_in(document.name) or document.url
    # Ingest itself flags what goes by the name of a holding.
    has_namesake = one.standing is Standing.PERHAPS_HELD and one.match and one.match.record_id
    linked = f", linked from {document.page}," if document.page else ""
    return Item(
        row={
            "url": document.url,
            "name": stem if extension.lower() == document.extension else document.name,
            "title": title,
            "link": document.link_text,
            "page": document.page,
            "captured": write_time(document.captured_at, "days"),
        },
        brought=Brought(
            arrival=f"Captured by the web crawl {crawl_name}{linked}".rstrip(","),
            copy=msgspec.convert(document.copy, WarcCopy),
            cited=msgspec.convert(document.cited, Proposed | None),
            stand_in=title,
            link_text=document.link_text,
            page_title=document.page_title,
            site_name=document.site_name,
            namesake=one.reason if has_namesake else "",
        ),
    )
