"""The crawler's handlers: shares of hosts in slices, then sealing, reports and deliveries."""

import asyncio
import secrets
import shutil
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import sqlalchemy as sa
from msgspec.structs import replace
from sqlalchemy import Connection

from accessio.services.crawler import control, ledger, outputs, settling
from accessio.services.crawler.checkpoints import Holding
from accessio.services.crawler.control import CrawlSettings
from accessio.services.crawler.delivery.holdings import Holdings, in_store
from accessio.services.crawler.ledger import Crawl
from accessio.services.crawler.manifests import MANIFESTS
from accessio.services.crawler.session import Session
from accessio.services.crawler.shelves import StoreShelf
from accessio.shared import outbox
from accessio.shared.crawl_keys import crawl_folder, pieces_folder, wacz_key
from accessio.shared.errors import AccessioError
from accessio.shared.messages.crawls import CrawlShare, DeliverCrawl, FinishCrawl
from accessio.shared.service import Chore, Commit, Context, Handler
from accessio.shared.tables.crawls import crawl_pieces, crawl_shares, crawls

# A share whose hosts have all asked for a pause still looks for other work this often.
LONGEST_SLEEP = 10


async def crawl_share(context: Context, batch: list[CrawlShare]) -> Commit | None:
    (message,) = batch
    if await _has_finished(context, message.crawl_id):
        return None
    crawl_id, holding = message.crawl_id, Holding(message.share, secrets.token_hex(8))
    share = (crawl_shares.c.crawl_id == crawl_id) & (crawl_shares.c.share == holding.share)

    def take_over(tx: Connection) -> None:
        """From here on, a worker that held the share and was given up for dead cannot commit."""
        ledger.locked_state(tx, crawl_id)
        tx.execute(crawl_shares.update().where(share).values(holder=holding.holder))

    def hand_back(tx: Connection) -> None:
        state = ledger.locked_state(tx, crawl_id)
        wait = ledger.next_work(tx, crawl_id, holding.share)
        if wait is not None and state.status == "running" and not state.ending:
            outbox.send(tx, [message], delay=min(wait, LONGEST_SLEEP))
        else:
            tx.execute(crawl_shares.delete().where(share))
            ledger.keep_moving(tx, crawl_id)

    await context.database.write(take_over)
    crawl = await context.database.read(ledger.load, crawl_id)
    session = Session(crawl, context.database, context, StoreShelf(crawl, context.store), holding)
    await session.run(CrawlSettings.load().crawl_slice_seconds)
    return hand_back


async def finish_crawl(context: Context, batch: list[FinishCrawl]) -> Commit | None:
    (message,) = batch
    if await _has_finished(context, message.crawl_id):
        return None
    database = context.database
    crawl = await database.read(ledger.load, message.crawl_id)
    again = FinishCrawl(crawl_id=crawl.id, settled=True)

    if not message.settled:
        overlooked = await database.read(settling.overlooked, crawl)

        def settle(tx: Connection) -> None:
            if settling.requeue(tx, crawl, *overlooked):
                ledger.update(tx, crawl.id, status="running")
                ledger.keep_moving(tx, crawl.id)
            else:
                outbox.send(tx, [again])

        return settle

    pieces = crawl_pieces.c.crawl_id == crawl.id
    unsealed = sa.select(sa.func.min(crawl_pieces.c.number)).where(pieces)
    number = await database.read(lambda connection: connection.scalar(unsealed))
    if number is not None:
        await StoreShelf(crawl, context.store).seal(database, number)

        def sealed(tx: Connection) -> None:
            tx.execute(crawl_pieces.delete().where(pieces, crawl_pieces.c.number == number))
            outbox.send(tx, [again])

        return sealed

    for key in [key async for key in context.store.keys(pieces_folder(crawl.name))]:
        await context.store.delete(key)
    summary = await _store_outputs(context, crawl)
    return lambda tx: control.close(tx, crawl.id, summary)


async def _has_finished(context: Context, crawl_id: int) -> bool:
    """A database that was brought up to the store may still have work queued for such a crawl."""
    return bool((await context.database.read(ledger.state, crawl_id)).status == "finished")


async def _store_outputs(context: Context, crawl: Crawl) -> dict[str, Any]:
    with TemporaryDirectory() as scratch:
        indexes, reports = Path(scratch, "indexes"), Path(scratch, "reports")
        indexes.mkdir()
        reports.mkdir()
        await context.database.read(outputs.write_indexes, crawl, indexes)
        summary = await context.database.read(outputs.write_own_reports, crawl, reports)
        for path in (*indexes.iterdir(), *reports.iterdir()):
            with context.store.spool() as spooled:
                await asyncio.to_thread(shutil.move, path, spooled)
                key = f"{crawl_folder(crawl.name)}/{path.parent.name}/{path.name}"
                await context.store.put_file(key, spooled)
    return summary


async def deliver_crawl(context: Context, batch: list[DeliverCrawl]) -> Commit:
    """A destination's failure is shown on the crawl, where staff can order it again."""
    (message,) = batch
    note = partial(control.note_delivery, crawl_id=message.crawl_id, kind=message.kind)
    state = await context.database.read(ledger.state, message.crawl_id)
    holdings = await in_store(context.store, crawl_folder(state.name), state.summary)
    settings = CrawlSettings.load()
    try:
        destination = settings.destination(message.kind)
        if message.kind == "transfer":
            from accessio.services.crawler.delivery.bags import Transfer, bucket_at

            transfer = Transfer(holdings, bucket_at(destination), message.verified)
            if not await transfer.run(settings.crawl_slice_seconds):
                onward = replace(message, verified=transfer.verified)
                return lambda tx: outbox.send(tx, [onward])
            detail = f"{len(transfer.verified)} files verified in the bag {holdings.name}."
        elif message.kind == "outbackcdx":
            from accessio.services.crawler.delivery.outbackcdx import load

            detail = (
                f"{await load(holdings, destination, context.fetcher.policy):,} captures loaded."
            )
        else:
            detail = await _store_wacz(context, state, holdings)
    except AccessioError as error:
        return partial(note, status="failed", detail=str(error))
    return partial(note, status="done", detail=detail)


async def _store_wacz(context: Context, state: sa.Row[Any], holdings: Holdings) -> str:
    from accessio.services.crawler.delivery.wacz import write_wacz

    query = sa.select(crawls.c.name, crawls.c.summary).where(
        crawls.c.plan_id == state.plan_id, crawls.c.id < state.id
    )
    rows = await context.database.read(lambda c: c.execute(query.order_by(crawls.c.id)).all())
    earlier = [await in_store(context.store, crawl_folder(name), summary) for name, summary in rows]
    with context.store.spool() as path:
        await write_wacz([*earlier, holdings], path)
        await context.store.put_file(wacz_key(state.name), path)
    return f"Made, with {len(earlier)} earlier crawls for its revisits." if earlier else "Made."


async def start_scheduled(context: Context) -> None:
    now = time.time()
    if await context.database.read(lambda c: c.execute(control.DUE, {"now": now}).first()):
        await context.database.write(control.fire_schedules, now)


async def look_for_lost_work(context: Context) -> None:
    await context.database.write(control.notice_lost_work)


HANDLERS = [
    Handler(CrawlShare, crawl_share, concurrency=2 * ledger.SHARES),
    Handler(FinishCrawl, finish_crawl),
    Handler(DeliverCrawl, deliver_crawl, concurrency=2),
    MANIFESTS.handler,
]
CHORES = [Chore(5, start_scheduled), Chore(60, look_for_lost_work)]
