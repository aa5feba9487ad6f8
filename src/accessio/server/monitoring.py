"""Health, readiness and metrics: the routes that every process answers."""

import asyncio
from collections.abc import Awaitable, Iterator, Mapping
from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from prometheus_client import REGISTRY, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import Connection

from accessio.shared.api.access import Reader
from accessio.shared.api.web import Ctx
from accessio.shared.db.tables.sources import runs, sources
from accessio.shared.errors import Unavailable
from accessio.shared.queue import inspection
from accessio.shared.queue.worker import Worker
from accessio.shared.sources.runs import RunStatus

router = APIRouter(tags=["health"])

CHECK_SECONDS = 5
_QUEUE_GAUGES = {
    "accessio_queue_depth": ("Messages that are due or running", ("waiting", "running")),
    "accessio_queue_delayed": ("Messages that are not yet due", ("delayed",)),
    "accessio_queue_parked": ("Messages that failed five times", ("parked",)),
    "accessio_queue_oldest_seconds": ("How long the oldest has been due", ("oldest_seconds",)),
}


@router.get("/healthz")
async def healthz() -> dict[str, str]:
    """The process is alive."""
    return {"status": "ok"}


@router.get("/readyz", responses={503: {"description": "Something that it needs is out"}})
async def readyz(request: Request, context: Ctx, strict: bool = False) -> JSONResponse:
    """The process can answer calls, or with `strict` do all its work. Causes are in the log."""
    database, store = await asyncio.gather(
        _answers(context.database.read(lambda connection: connection.scalar(sa.select(1)))),
        _answers(context.store.check()),
    )
    checks = {"database": database, "store": store}
    if context.settings.broker_url:
        checks["broker"] = request.app.state.worker.outage is None
    # No call needs the broker. A scraper's needs only the database, and is not soon repeated.
    can_answer = database and (store or request.app.state.services == ("webhook",))
    is_whole = all(checks.values())
    states = {name: "ok" if is_up else "down" for name, is_up in checks.items()}
    status = "ok" if is_whole else "degraded" if can_answer else "down"
    is_ready = is_whole if strict else can_answer
    return JSONResponse({"status": status, **states}, 200 if is_ready else 503)


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request, context: Ctx, _: Reader) -> Response:
    """Prometheus metrics: this process's queues and work, and every source's failures."""
    state = request.app.state
    families = [
        *_queue_metrics(await context.database.read(inspection.depths), state.service_of_kind),
        *await context.database.read(_source_metrics),
        *_worker_metrics(state.worker),
        *REGISTRY.collect(),
    ]
    text = generate_latest(_Collected(families))
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")


async def _answers(check: Awaitable[object]) -> bool:
    try:
        await asyncio.wait_for(check, CHECK_SECONDS)
    except (Unavailable, TimeoutError):
        return False
    return True


class _Collected(Collector):
    def __init__(self, families: list[Metric]) -> None:
        self._families = families

    def collect(self) -> list[Metric]:
        return self._families


def _queue_metrics(depths: list[dict[str, Any]], service_of: Mapping[str, str]) -> Iterator[Metric]:
    by_kind = {depth["kind"]: depth for depth in depths}
    for name, (meaning, states) in _QUEUE_GAUGES.items():
        gauge = GaugeMetricFamily(name, meaning, labels=["component", "kind"])
        for kind, service in service_of.items():
            depth = by_kind.get(kind, {})
            gauge.add_metric([service, kind], sum(depth.get(state, 0) for state in states))
        yield gauge


def _worker_metrics(worker: Worker) -> list[Metric]:
    handled = CounterMetricFamily("accessio_messages", "Attempts here", labels=["kind", "outcome"])
    for labels, count in worker.outcomes.items():
        handled.add_metric(labels, count)
    busy = CounterMetricFamily("accessio_handler_seconds", "Time in handlers", labels=["kind"])
    for kind, seconds in worker.busy_seconds.items():
        busy.add_metric([kind], seconds)
    return [handled, busy]


def _source_metrics(connection: Connection) -> list[Metric]:
    """Reads each source's runs back to its last good one, and no further."""

    def latest(condition: sa.ColumnElement[bool]) -> sa.ScalarSelect[str]:
        own = sa.select(runs.c.id).where(runs.c.source_id == sources.c.id, condition)
        return own.order_by(runs.c.sequence.desc()).limit(1).correlate(sources).scalar_subquery()

    last, since = runs.alias(), runs.alias()
    failed_since = sa.select(sa.func.count()).where(
        since.c.source_id == sources.c.id,
        since.c.status == RunStatus.FAILED,
        since.c.id > sa.func.coalesce(latest(runs.c.status == RunStatus.DONE), ""),
    )
    query = sa.select(sources.c.id, failed_since.scalar_subquery(), last.c.counts).outerjoin_from(
        sources, last, last.c.id == latest(runs.c.status != RunStatus.RUNNING)
    )
    failed_runs = GaugeMetricFamily(
        "accessio_source_failed_runs", "Failed runs since the last good one", labels=["source"]
    )
    failures = GaugeMetricFamily(
        "accessio_source_failures", "Rows that failed in the last finished run", labels=["source"]
    )
    for source_id, in_a_row, counts in connection.execute(query):
        failed_runs.add_metric([source_id], in_a_row)
        failures.add_metric([source_id], (counts or {}).get("failed", 0))
    return [failed_runs, failures]
