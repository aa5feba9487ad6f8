"""Turns Web Scraper Cloud's jobs into runs, whether their call came or not."""

import asyncio
import logging
import time
from collections.abc import Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection

from accessio.services.webhook.cloud import allowance, client
from accessio.services.webhook.cloud.client import ENDED, Cloud, Job
from accessio.services.webhook.cloud.messages import FetchCloudJob, PollCloud
from accessio.services.webhook.cloud.tables import cloud_jobs
from accessio.services.webhook.rows import Rows, read_json
from accessio.services.webhook.settings import WebhookSettings
from accessio.shared.context import Context
from accessio.shared.db.upsert import upsert
from accessio.shared.errors import AccessioError, BadInput
from accessio.shared.fetching import FetchError, redacted
from accessio.shared.queue import inspection, outbox
from accessio.shared.queue.messages.pipeline import RowsReceived, new_run_id, run_began
from accessio.shared.records.drafts import RowProblem
from accessio.shared.service import Commit, Wait
from accessio.shared.settings import Settings
from accessio.shared.sources import queries as source_queries
from accessio.shared.sources.runs import Trigger
from accessio.shared.sources.saved import all_saved

log = logging.getLogger(__name__)

# For so long an outage of the Cloud is waited out. Then the run fails, and polling takes over.
PATIENCE_SECONDS = 3600


async def fetch_job(context: Context, batch: list[FetchCloudJob]) -> Commit:
    [asked] = batch
    owners = _owners(await context.database.read(_sources), asked.sitemap_id, asked.sitemap_name)
    if not owners:
        raise AccessioError(
            f"No source takes the jobs of Web Scraper Cloud's sitemap {asked.sitemap_name!r}. "
            f"Give one `cloud_sitemap: {asked.sitemap_id or asked.sitemap_name}`, then retry."
        )
    job, is_settled = None, True
    try:
        async with client.connect(context) as api:
            job, result = await _download(api, asked.job_id)
    except (FetchError, BadInput) as failure:
        waited = time.time() - asked.asked_at
        if isinstance(failure, FetchError):
            if failure.transient and waited < PATIENCE_SECONDS:
                log.warning("Job %d waits: %s", asked.job_id, failure)
                raise Wait(max(2, waited / 2)) from None
            is_settled = failure.status == 404 or failure.cause == "size"
        result = _result(error=f"Job {asked.job_id}: {failure}")
    run_ids = [asked.trace, *(new_run_id(run_began(asked.trace)) for _ in owners[1:])]

    def commit(tx: Connection) -> None:
        if job:
            _remember(tx, [job])
        elif not is_settled:
            # So that a poll asks for it again, once the cause has been mended.
            tx.execute(cloud_jobs.delete().where(cloud_jobs.c.id == asked.job_id))
        for run_id, source_id in zip(run_ids, owners, strict=True):
            outbox.send(tx, [msgspec.structs.replace(result, run_id=run_id, source_id=source_id)])

    return commit


async def poll(context: Context, batch: list[PollCloud]) -> Commit | None:
    [asked] = batch
    try:
        async with client.connect(context) as api:
            await api.reserve(1)
            listed = await api.jobs(asked.page)
    except FetchError as failure:
        if not failure.transient:
            raise
        log.warning("The poll is left to the next one: %s", failure)
        return None

    def commit(tx: Connection) -> None:
        missed = _missed(tx, listed.data)
        _remember(tx, missed)
        outbox.send(tx, map(_fetch_message, missed))
        if asked.page < listed.last_page and listed.data:
            outbox.send(tx, [PollCloud(page=asked.page + 1)])

    return commit


async def _download(api: Cloud, job_id: int) -> tuple[Job, RowsReceived]:
    # Together, or at the limit's edge each freed call would go on a job that cannot finish.
    await api.reserve(2)
    job = await api.job(job_id)
    lines = await api.rows(job_id)
    found = await asyncio.to_thread(read_json, lines if lines.strip() else b"[]", "The export")
    if job.jobs_failed or job.jobs_empty or job.jobs_no_value:
        found.problems += await _page_problems(api, job)
    return job, _judge(job, found)


async def _page_problems(api: Cloud, job: Job) -> list[RowProblem]:
    counted = f"{job.jobs_failed or 0} failed and {job.jobs_empty or 0} empty pages"
    if job.jobs_no_value:
        counted += f", and {job.jobs_no_value} on which no selector found a value"
    try:
        await api.reserve(1)
        pages = await api.problem_pages(job.id)
    except (Wait, FetchError):
        pages = []  # The rows matter more than the names of the pages.
    named = ", ".join(f"{redacted(page.url)} ({page.type})" for page in pages[:10])
    return [RowProblem(None, f"Job {job.id} had {counted}{': ' if named else ''}{named}.")]


def _judge(job: Job, found: Rows) -> RowsReceived:
    problems = list(found.problems)
    if len(found.rows) < job.row_count:
        short = f"Job {job.id} gave {len(found.rows):,} of its {job.row_count:,} rows."
        problems.append(RowProblem(None, short))
    error = None
    if job.status == "failed":
        error = f"Web Scraper Cloud reports that job {job.id} failed."
    elif not found.rows:
        error = f"Web Scraper Cloud's job {job.id} gave no rows."
    complete = job.status == "finished" and not problems
    return _result(rows=found.rows, problems=problems, complete=complete, error=error)


def _result(**fields: Any) -> RowsReceived:
    """Without its run and source."""
    return RowsReceived(run_id="", source_id="", trigger=Trigger.CLOUD, **fields)


def _sources(connection: Connection) -> dict[str, set[str]]:
    return {saved.source.id: saved.source.cloud_names for saved in all_saved(connection)}


def _owners(names_by_source: dict[str, set[str]], *sitemap: object) -> list[str]:
    wanted = {str(name) for name in sitemap if name}
    return [source_id for source_id, names in names_by_source.items() if names & wanted]


def _missed(tx: Connection, jobs: Sequence[Job]) -> list[Job]:
    """Ended jobs that are new or have grown, and began after their source was added."""
    known = cloud_jobs.select().where(cloud_jobs.c.id.in_([job.id for job in jobs]))
    seen = {tuple(row) for row in tx.execute(known)}
    names = _sources(tx)
    active = [row for row in source_queries.source_states(tx) if not row.paused]
    since = {row.id: int(row.created_at) for row in active}
    return [
        job
        for job in jobs
        if job.status in ENDED
        and (job.id, job.status, job.row_count) not in seen
        and any(
            owner in since and (job.time_created or time.time()) >= since[owner]
            for owner in _owners(names, job.sitemap_id, job.sitemap_name)
        )
    ]


def _fetch_message(job: Job) -> FetchCloudJob:
    return FetchCloudJob(
        # Dated by the job, so that its rows do not overrule those of a later one.
        trace=new_run_id(min(job.time_created or time.time(), time.time())),
        job_id=job.id,
        sitemap_id=str(job.sitemap_id or ""),
        sitemap_name=job.sitemap_name or "",
        asked_at=time.time(),
    )


def _remember(tx: Connection, jobs: Sequence[Job]) -> None:
    for job in jobs:
        state = {"status": job.status, "row_count": job.row_count}
        upsert(tx, cloud_jobs, ["id"], [{"id": job.id, **state}])


async def start_poll(context: Context) -> None:
    settings = context.settings.of(WebhookSettings)
    if settings.cloud_token and settings.cloud_poll_seconds:
        await context.database.write(_start_poll, settings.cloud_poll_seconds)


def _start_poll(tx: Connection, every_seconds: float) -> None:
    if allowance.take_poll(tx, every_seconds):
        inspection.send_unless_queued(tx, PollCloud())


def seconds_between_looks(settings: Settings) -> float:
    return min(settings.of(WebhookSettings).cloud_poll_seconds or 60, 60)
