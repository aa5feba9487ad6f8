"""REST routes for runs and their logs."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from accessio.answers import LogEntry, Run
from accessio.services.harvester.runs import doubts, views
from accessio.shared.api.access import Reader
from accessio.shared.api.web import API, LARGEST_ID, Ctx, Limit, Page
from accessio.shared.sources.runs import RunStatus

router = APIRouter(prefix=API, tags=["runs"])


@router.get("/runs", response_model=Page[Run])
async def list_runs(
    context: Ctx,
    _: Reader,
    source: str | None = None,
    status: RunStatus | None = None,
    after: str | None = None,
    limit: Limit = 50,
) -> Any:
    """Newest first."""
    return await context.database.read(views.find_runs, source, status, after, limit)


@router.get("/source-doubts")
async def source_doubts(context: Ctx, _: Reader) -> dict[str, list[str]]:
    """By source, what is doubtful about its last run, if that finished."""
    return await context.database.read(doubts.doubts_of_sources)


@router.get("/runs/{run_id}", response_model=Run)
async def show_run(context: Ctx, _: Reader, run_id: str) -> Any:
    """The counts grow while it is running."""
    return await context.database.read(views.show_run, run_id)


@router.get("/runs/{run_id}/log", response_model=Page[LogEntry])
async def read_run_log(
    context: Ctx,
    caller: Reader,
    run_id: str,
    outcome: Annotated[list[str], Query(max_length=20)] = [],  # noqa: B006
    after: Annotated[int, Query(ge=0, le=LARGEST_ID)] = 0,
    limit: Limit = 200,
) -> Any:
    """What became of each row, and why."""
    await show_run(context, caller, run_id)
    return await context.database.read(views.read_log, run_id, outcome, after, limit)
