"""Runs a source to its end, for a command that waits."""

import asyncio
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any

from accessio import assembly
from accessio.cli.session import MANIFEST_KINDS
from accessio.services.harvester.runs.lifecycle import run_under_way, start_run
from accessio.services.harvester.runs.views import show_run
from accessio.shared.context import Context
from accessio.shared.errors import Unavailable
from accessio.shared.queue import inspection
from accessio.shared.queue.messages.pipeline import RunJudged
from accessio.shared.queue.worker import Worker
from accessio.shared.sources.runs import RunStatus, Trigger

LOOK_SECONDS = 0.25
# The services and messages that carry out a takedown.
TAKEDOWN_WORK = (
    ("ingest", "publisher", "linkrobust", "crawler"),
    {
        "WriteManifest",
        "DeliverRecord",
        "PurgeRecord",
        "PurgeDumps",
        "PurgeLinks",
        "PurgeCaptures",
        "TendCrawl",
        "WriteCrawlManifest",
        "WriteLinkManifest",
    },
)
_MANIFEST_WRITERS = {"WriteLinkManifest": "linkrobust", "WriteCrawlManifest": "crawler"}

Progress = Callable[[dict[str, Any]], object]


async def run_source(
    context: Context,
    source_id: str,
    *,
    recheck: bool = False,
    whole: bool = False,
    progress: Progress = lambda _: None,
) -> dict[str, Any]:
    """A run that is under way, or that was cut short, is first seen to its end."""
    start = partial(start_run, recheck=recheck, whole=whole)
    finished = []
    while (run_id := await context.database.write(start, source_id, Trigger.MANUAL)) is None:
        if earlier := await context.database.read(run_under_way, source_id):
            finished.append(await finish_run(context, earlier, progress))
    return await finish_run(context, run_id, progress) | {"earlier_runs": finished}


async def finish_run(context: Context, run_id: str, progress: Progress) -> dict[str, Any]:
    """Embedded, this process does the work. In a cluster it only waits."""
    handlers = [] if context.settings.broker_url else assembly.handlers(assembly.PIPELINE)
    ending, loop = asyncio.Event(), asyncio.get_running_loop()

    def notice_end(kinds: set[str]) -> None:
        if RunJudged.__name__ in kinds:
            loop.call_soon_threadsafe(ending.set)

    context.database.on_sent.append(notice_end)
    try:
        async with Worker(context, handlers, run_id=run_id) as worker:
            while True:
                await _pause(ending)
                _give_up_if_stalled(worker)
                try:
                    run = await context.database.read(show_run, run_id)
                except Unavailable:
                    await asyncio.sleep(LOOK_SECONDS)
                    continue
                if run["status"] != RunStatus.RUNNING:
                    return run
                progress(run)
    finally:
        context.database.on_sent.remove(notice_end)


async def drain(context: Context, services: Iterable[str], kinds: Collection[str]) -> None:
    """Embedded, handle the messages of these kinds that are due. A cluster's services do it."""
    if not context.settings.broker_url:
        await _handle_due(context, services, kinds)


async def follow_up(context: Context) -> None:
    """Write the manifests and deliveries that a decision calls for, as `serve` may not be up."""
    await drain(context, ["ingest"], {"WriteManifest", "DeliverRecord"})


async def write_manifests(context: Context, kinds: Collection[str] = MANIFEST_KINDS) -> None:
    """In a cluster too: what a command has saved is in the store, though no service may be up."""
    services = {_MANIFEST_WRITERS.get(kind, "ingest") for kind in kinds}
    await _handle_due(context, services, kinds)


async def _handle_due(context: Context, services: Iterable[str], kinds: Collection[str]) -> None:
    handlers = [handler for handler in assembly.handlers(services) if handler.kind in kinds]
    async with Worker(context, handlers) as worker:
        while due := await context.database.read(inspection.count_due, kinds):
            _give_up_if_stalled(worker)
            await asyncio.sleep(0.01 + due / 5000)  # asking takes time from the work


def _give_up_if_stalled(worker: Worker) -> None:
    if worker.stalled:
        raise Unavailable(
            f"{worker.stalled}. Nothing is lost: the work goes on from here at the next run, "
            "or under `accessio serve`."
        )


async def _pause(ending: asyncio.Event) -> None:
    try:
        await asyncio.wait_for(ending.wait(), LOOK_SECONDS)
        await asyncio.sleep(0.005)
    except TimeoutError:
        pass
