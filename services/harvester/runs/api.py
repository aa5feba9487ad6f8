"""REST routes for runs and their logs."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from accessio.answers import LogEntry, Run
from accessio.services.harvester.runs import doubts, views
from accessio.shared.api.access import Reader, Reviewer
from accessio.shared.api.web import API, LARGEST_ID, Count, Ctx, Limit, Page, StrictModel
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


class Dismissal(StrictModel):
    doubts: list[str] | None = Field(None, max_length=1000, description="All, if left out")


@router.post("/sources/{source_id}/dismissed-doubts")
async def dismiss_doubts(
    context: Ctx, _: Reviewer, source_id: str, which: Dismissal | None = None
) -> Count:
    """They stay quiet for as long as later runs only repeat them."""
    only = which.doubts if which else None
    return Count(count=await context.database.write(doubts.dismiss_doubts, source_id, only))


@router.delete("/sources/{source_id}/dismissed-doubts")
async def restore_doubts(context: Ctx, _: Reviewer, source_id: str) -> Count:
    """Show them again."""
    return Count(count=await context.database.write(doubts.restore_doubts, source_id))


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
