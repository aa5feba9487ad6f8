"""REST routes that show, pause and run sources."""

import time
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from accessio.answers import RunStarted, SourceView, Time
from accessio.services.harvester.runs.lifecycle import start_run
from accessio.services.harvester.runs.schedules import next_times
from accessio.services.harvester.sources.saving import archive, set_paused, source_at
from accessio.services.harvester.sources.views import source_views, version_views
from accessio.shared.api.access import Admin, Reader, Reviewer
from accessio.shared.api.web import API, Ctx, Page
from accessio.shared.errors import Conflict
from accessio.shared.sources.runs import Trigger
from accessio.shared.sources.saved import names_by_id, saved_source
from accessio.shared.sources.source import dump_source, parse_source, source_schema

router = APIRouter(prefix=API, tags=["sources"])


class SourceVersion(BaseModel):
    version: int
    actor: str
    created_at: Time


@router.get("/sources", response_model=Page[SourceView])
async def list_sources(context: Ctx, _: Reader, archived: bool = False) -> Any:
    """With `archived`, those too."""
    views = await context.database.read(source_views)
    return {"items": [view for view in views if archived or not view["archived"]]}


@router.get("/source-names")
async def list_source_names(context: Ctx, _: Reader) -> dict[str, str]:
    """Each source's name by its id, without the cost of the whole definitions."""
    return await context.database.read(names_by_id)


@router.get("/sources/{source_id}", response_model=SourceView)
async def show_source(context: Ctx, _: Reader, source_id: str) -> Any:
    return (await context.database.read(source_views, source_id))[0]


@router.get("/sources/{source_id}/file", response_class=Response)
async def export_source(
    context: Ctx, _: Reader, source_id: str, version: Annotated[int, Query(ge=0, lt=2**31)] = 0
) -> Response:
    """The source file, as it is now or at a version. Secrets are masked."""
    if version:
        source = await context.database.read(source_at, source_id, version)
    else:
        source = await saved_source(context, source_id)
    name = {"Content-Disposition": f'attachment; filename="{source.id}.yaml"'}
    return Response(dump_source(source), headers=name, media_type="application/yaml")


@router.get("/sources/{source_id}/versions", response_model=Page[SourceVersion])
async def list_source_versions(context: Ctx, _: Reader, source_id: str) -> Any:
    return {"items": await context.database.read(version_views, source_id)}


@router.post("/sources/{source_id}/pause", response_model=SourceView)
async def pause_source(context: Ctx, caller: Reviewer, source_id: str) -> Any:
    """Stop its scheduled runs and rechecks."""
    await context.database.write(set_paused, source_id, True)
    return await show_source(context, caller, source_id)


@router.post("/sources/{source_id}/archive", response_model=SourceView)
async def archive_source(context: Ctx, caller: Admin, source_id: str) -> Any:
    """Pause it and leave it out of the list. Resuming brings it back."""
    await context.database.write(archive, source_id)
    return await show_source(context, caller, source_id)


@router.post("/sources/{source_id}/resume", response_model=SourceView)
async def resume_source(context: Ctx, caller: Reviewer, source_id: str) -> Any:
    await context.database.write(set_paused, source_id, False)
    return await show_source(context, caller, source_id)


@router.post("/sources/{source_id}/runs", status_code=202)
async def run_source(
    context: Ctx,
    _: Reviewer,
    source_id: str,
    recheck: bool = False,
    whole: bool = False,
    recheck_listed: bool = True,
) -> RunStarted:
    """`whole` walks every page of the listing; `recheck` also looks at every held document.

    Without `recheck_listed`, a listed document is looked at only if it is due.
    """
    start = partial(start_run, recheck=recheck, recheck_listed=recheck_listed, whole=whole)
    if run_id := await context.database.write(start, source_id, Trigger.MANUAL):
        return RunStarted(run_id=run_id)
    raise Conflict(f"A run of {source_id} is already under way")


@router.get("/schedule")
async def schedule_times(_: Reader, cron: str, timezone: str = "UTC") -> Page[datetime]:
    """The next five times of a schedule, in its own zone."""
    source = parse_source({"id": "any", "cron": cron, "timezone": timezone}, "The schedule")
    return Page(items=next_times(source, time.time(), 5))


@router.get("/source-schema")
async def show_source_schema(_: Reader) -> dict[str, Any]:
    """The JSON Schema of a source file."""
    return source_schema()
