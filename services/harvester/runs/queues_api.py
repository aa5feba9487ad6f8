"""Queues and parked messages."""

from operator import itemgetter
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from accessio.answers import Time
from accessio.shared.api.access import Admin, Reader, Reviewer
from accessio.shared.api.web import API, LARGEST_ID, Ctx, Id, Limit, Page, StrictModel
from accessio.shared.db.paging import page_of
from accessio.shared.errors import NotFound
from accessio.shared.queue import inspection, outbox

router = APIRouter(prefix=API, tags=["queues"])


class Queue(BaseModel):
    kind: str
    waiting: int
    running: int
    delayed: int
    parked: int
    oldest_seconds: float


class Parked(BaseModel):
    id: int
    kind: str
    source_id: str | None
    run_id: str | None
    trace: str | None
    created_at: Time
    error: str


class Retry(StrictModel):
    ids: list[Annotated[int, Field(ge=1, le=LARGEST_ID)]] | None = Field(
        None, max_length=1000, description="All parked messages, if left out"
    )


@router.get("/queues")
async def list_queues(context: Ctx, _: Reader) -> Page[Queue]:
    """Messages by kind and state."""
    return Page(items=[Queue(**row) for row in await context.database.read(inspection.depths)])


@router.get("/messages/parked")
async def list_parked(
    context: Ctx,
    _: Reader,
    after: Annotated[int, Query(ge=0, le=LARGEST_ID)] = 0,
    limit: Limit = 100,
) -> Page[Parked]:
    """Work that failed five times, with the last cause."""
    rows = await context.database.read(inspection.parked, after, limit + 1)
    return Page(**page_of(rows, limit, itemgetter("id"), Parked.model_validate))


@router.post("/messages/retry")
async def retry_parked(context: Ctx, _: Reviewer, which: Retry) -> dict[str, int]:
    """Give parked messages five more tries."""
    return {"retried": await context.database.write(outbox.retry_parked, which.ids)}


@router.delete("/messages/parked/{message_id}", status_code=204)
async def discard_parked(context: Ctx, _: Admin, message_id: Id) -> None:
    """Give up a parked message for good."""
    if not await context.database.write(inspection.discard_parked, [message_id]):
        raise NotFound(f"There is no parked message {message_id}")
