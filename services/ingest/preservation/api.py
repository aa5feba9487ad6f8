"""REST routes for fixity audits and takedowns."""

from operator import itemgetter
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from accessio.answers import Takedown, Time
from accessio.services.ingest.preservation import audits, scheduled_audits, takedowns
from accessio.shared.api.access import Admin, Reader
from accessio.shared.api.web import API, LARGEST_ID, Ctx, Id, Limit, Page, StrictModel
from accessio.shared.db.database import storable
from accessio.shared.db.paging import page_of

router = APIRouter(prefix=API, tags=["preservation"])


class Audit(BaseModel):
    started_at: Time
    finished_at: Time
    files: int
    bytes: int
    faults: int


class Fixity(BaseModel):
    last_audit: Audit | None
    under_way: bool
    next_audit_at: Time | None


class Fault(BaseModel):
    key: str
    problem: Literal["missing", "damaged", "unreadable"]
    subject: str
    found_at: Time


class TakedownOrder(StrictModel):
    records: list[Annotated[int, Field(ge=1, le=LARGEST_ID)]] = Field(
        min_length=1, max_length=takedowns.MOST_AT_ONCE
    )
    reason: str = Field(max_length=takedowns.LONGEST_REASON, description="It is kept for good.")


@router.get("/fixity", response_model=Fixity)
async def show_fixity(context: Ctx, _: Reader) -> Any:
    def state(connection: Connection) -> dict[str, Any]:
        return {
            "last_audit": audits.last_audit(connection),
            "under_way": scheduled_audits.under_way(connection),
            "next_audit_at": scheduled_audits.next_audit_at(connection),
        }

    return await context.database.read(state)


@router.post("/fixity/audits", status_code=202, response_model=Fixity)
async def start_audit(context: Ctx, caller: Admin) -> Any:
    """Begin an audit now, unless one is under way."""
    await context.database.write(scheduled_audits.start_audit)
    return await show_fixity(context, caller)


@router.get("/fixity/faults", response_model=Page[Fault])
async def list_faults(context: Ctx, _: Reader, after: str = "", limit: Limit = 200) -> Any:
    rows = await context.database.read(audits.known_faults, storable(after), limit + 1)
    return page_of(rows, limit, itemgetter("key"))


@router.post("/takedowns", status_code=202, response_model=Page[Takedown])
async def take_down(context: Ctx, caller: Admin, order: TakedownOrder) -> Any:
    """Remove these records' files and descriptions. It cannot be undone."""
    await context.database.write(takedowns.take_down, order.records, caller.name, order.reason)
    return {"items": await context.database.read(takedowns.logged, order.records)}


@router.get("/takedowns", response_model=Page[Takedown])
async def list_takedowns(
    context: Ctx, _: Admin, after: Annotated[int, Query(ge=0, le=LARGEST_ID)] = 0, limit: Limit = 50
) -> Any:
    rows = await context.database.read(takedowns.log_page, after, limit + 1)
    return page_of(rows, limit, itemgetter("record_id"))


@router.post("/takedowns/{record_id}/lift", response_model=Takedown)
async def lift_takedown(context: Ctx, caller: Admin, record_id: Id) -> Any:
    """Let a later run collect the document again, as a new record."""
    await context.database.write(takedowns.lift, [record_id], caller.name)
    return (await context.database.read(takedowns.logged, [record_id]))[0]
