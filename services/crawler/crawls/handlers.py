"""The crawler's handlers: shares of hosts in slices, then sealing, reports and deliveries."""

import asyncio
import secrets
import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import sqlalchemy as sa
from msgspec.structs import replace
from sqlalchemy import Connection

from accessio.services.crawler.collections import upkeep
from accessio.services.crawler.crawls import control
from accessio.services.crawler.crawls import state as crawl_state
from accessio.services.crawler.crawls.control import CrawlSettings
from accessio.services.crawler.crawls.state import Crawl
from accessio.services.crawler.delivery.bags import Transfer, bucket_at
from accessio.services.crawler.delivery.files import CrawlFiles, in_store
from accessio.services.crawler.delivery.outbackcdx import load
from accessio.services.crawler.delivery.wacz import write_wacz
from accessio.services.crawler.fetch.session import Session
from accessio.services.crawler.frontier import rewalk
from accessio.services.crawler.frontier.checkpoints import ShareLease
from accessio.services.crawler.messages import CrawlShare, DeliverCrawl, FinishCrawl
from accessio.services.crawler.recording.warc_storage import StoreWarcStorage
from accessio.services.crawler.reports import outputs
from accessio.services.crawler.statuses import CrawlStatus, DeliveryStatus
from accessio.services.crawler.tables import crawl_shares
from accessio.services.crawler.takedowns.sweeping import UNTOUCHED
from accessio.shared.context import Context
from accessio.shared.db.tables.crawls import crawl_pieces, crawl_upkeep, crawls
from accessio.shared.errors import AccessioError
from accessio.shared.queue import outbox
from accessio.shared.service import Commit
from accessio.shared.storage.crawl_keys import crawl_folder, pieces_folder, wacz_key

# A share whose hosts have all asked for a pause still looks for other work this often.
LONGEST_SLEEP = 10


async def crawl_share(context: Context, batch: list[CrawlShare]) -> Commit | None:
    (message,) = batch
    if await _has_finished(context, message.crawl_id):
        return None
    crawl_id, lease = message.crawl_id, ShareLease(message.share, secrets.token_hex(8))
    share = (crawl_shares.c.crawl_id == crawl_id) & (crawl_shares.c.share == lease.share)

    def take_over(tx: Connection) -> None:
        """From here on, a worker that held the share and was given up for dead cannot commit."""
        crawl_state.locked_state(tx, crawl_id)
        tx.execute(crawl_shares.update().where(share).values(holder=lease.holder))

    def hand_back(tx: Connection) -> None:
        state = crawl_state.locked_state(tx, crawl_id)
        wait = crawl_state.next_work(tx, crawl_id, lease.share)
        if wait is not None and state.status == CrawlStatus.RUNNING and not state.ending:
            outbox.send(tx, [message], delay=min(wait, LONGEST_SLEEP))
        else:
            tx.execute(crawl_shares.delete().where(share))
            crawl_state.keep_moving(tx, crawl_id)

    await context.database.write(take_over)
    crawl = await context.database.read(crawl_state.load, crawl_id)
    session = Session(
        crawl, context.database, context, StoreWarcStorage(crawl, context.store), lease
    )
    await session.run(context.settings.of(CrawlSettings).crawl_slice_seconds)
    return hand_back


async def finish_crawl(context: Context, batch: list[FinishCrawl]) -> Commit | None:
    (message,) = batch
    if await _has_finished(context, message.crawl_id):
        return None
    database = context.database
    crawl = await database.read(crawl_state.load, message.crawl_id)
    again = FinishCrawl(crawl_id=crawl.id, settled=True)

    if not message.settled:
        overlooked = await database.read(rewalk.overlooked, crawl)

        def requeue_overlooked(tx: Connection) -> None:
            if rewalk.requeue(tx, crawl, *overlooked):
                crawl_state.update(tx, crawl.id, status=CrawlStatus.RUNNING)
                crawl_state.keep_moving(tx, crawl.id)
            else:
                outbox.send(tx, [again])

        return requeue_overlooked

    pieces = crawl_pieces.c.crawl_id == crawl.id
    unsealed = sa.select(sa.func.min(crawl_pieces.c.number)).where(pieces)
    number = await database.read(lambda connection: connection.scalar(unsealed))
    if number is not None:
        await StoreWarcStorage(crawl, context.store).seal(database, number)

        def sealed(tx: Connection) -> None:
            tx.execute(crawl_pieces.delete().where(pieces, crawl_pieces.c.number == number))
            outbox.send(tx, [again])

        return sealed

    for key in [key async for key in context.store.keys(pieces_folder(crawl.name))]:
        await context.store.delete(key)
    summary = await _store_outputs(context, crawl)

    def close(tx: Connection) -> None:
        control.close(tx, crawl.id, summary)
        upkeep.order(tx)

    return close


async def _has_finished(context: Context, crawl_id: int) -> bool:
    """A database that was brought up to the store may still have work queued for such a crawl."""
    return bool(
        (await context.database.read(crawl_state.state, crawl_id)).status == CrawlStatus.FINISHED
    )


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
    state = await context.database.read(crawl_state.state, message.crawl_id)
    crawl_files = await in_store(context.store, crawl_folder(state.name), state.summary)
    settings = context.settings.of(CrawlSettings)
    try:
        destination = settings.destination(message.kind)
        if message.kind == "transfer":
            transfer = Transfer(crawl_files, bucket_at(destination), message.verified)
            if not await transfer.run(settings.crawl_slice_seconds):
                onward = replace(message, verified=transfer.verified)
                return lambda tx: outbox.send(tx, [onward])
            detail = f"{len(transfer.verified)} files verified in the bag {crawl_files.name}."
        elif message.kind == "outbackcdx":
            detail = (
                f"{await load(crawl_files, destination, context.fetcher.policy):,} captures loaded."
            )
        else:
            detail = await _store_wacz(context, state, crawl_files)
    except AccessioError as error:
        return partial(note, status=DeliveryStatus.FAILED, detail=str(error))
    return partial(note, status=DeliveryStatus.DONE, detail=detail)


async def _store_wacz(context: Context, state: sa.Row[Any], crawl_files: CrawlFiles) -> str:
    query = sa.select(crawls.c.name, crawls.c.summary).where(
        crawls.c.plan_id == state.plan_id,
        crawls.c.status == CrawlStatus.FINISHED,
        (crawls.c.id < state.id) | (crawls.c.patched_id == state.id),
    )
    rows = await context.database.read(lambda c: c.execute(query.order_by(crawls.c.id)).all())
    earlier = [await in_store(context.store, crawl_folder(name), summary) for name, summary in rows]
    packed_at = None
    # A takedown may write over a WARC that has just been read.
    while packed_at != (sweeps := await context.database.read(_sweeps, state.plan_id)):
        with context.store.spool() as path:
            await write_wacz([*earlier, crawl_files], path)
            await context.store.replace_file(wacz_key(state.name), path)
        packed_at = sweeps
    await context.database.write(control.forget_digests, [wacz_key(state.name)])
    return f"Made, with {len(earlier)} earlier crawls for its revisits." if earlier else "Made."


def _sweeps(connection: sa.Connection, plan_id: str) -> set[tuple[int, str]]:
    """Changes whenever a takedown has been carried out in one of the seed list's crawls."""
    _u = crawl_upkeep.c
    query = sa.select(_u.crawl_id, _u.swept).join(crawls, crawls.c.id == _u.crawl_id)
    swept = query.where(crawls.c.plan_id == plan_id, _u.swept != UNTOUCHED)
    return set(connection.execute(swept).tuples())
