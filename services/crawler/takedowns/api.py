"""REST routes that take an address out of every crawl."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from accessio.answers import Time
from accessio.services.crawler.takedowns import orders
from accessio.services.crawler.takedowns.tables import capture_takedowns
from accessio.shared.api.access import Admin
from accessio.shared.api.web import API, After, Ctx, Id, Limit, Page, StrictModel
from accessio.shared.db.paging import page_by_id

router = APIRouter(prefix=f"{API}/capture-takedowns", tags=["crawls"])

_OF_ADDRESSES = capture_takedowns.select().filter_by(record_id=None)


class CaptureTakedownOrder(StrictModel):
    url: str = Field(max_length=8192)
    reason: str = Field(max_length=2000, description="It is kept for good.")


class CaptureTakedown(BaseModel):
    id: int
    url: str
    at: Time
    actor: str
    reason: str
    lifted_at: Time | None


@router.get("", response_model=Page[CaptureTakedown])
async def list_capture_takedowns(
    context: Ctx, caller: Admin, after: After = None, limit: Limit = 50
) -> Any:
    return await context.database.read(page_by_id, _OF_ADDRESSES, after, limit)


@router.post("", status_code=202, response_model=CaptureTakedown)
async def take_down_captures(context: Ctx, caller: Admin, order: CaptureTakedownOrder) -> Any:
    """Its captures are deleted from every crawl, later ones too, with any copy of its document."""
    return await context.database.write(
        lambda tx: _view(tx, orders.take_down(tx, order.url, caller.name, order.reason))
    )


@router.post("/{number}/lift", response_model=CaptureTakedown)
async def lift_capture_takedown(context: Ctx, caller: Admin, number: Id) -> Any:
    """Later crawls keep the address again."""
    await context.database.write(orders.lift, number)
    return await context.database.read(_view, number)


def _view(connection: Connection, number: int) -> dict[str, Any]:
    return connection.execute(_OF_ADDRESSES.filter_by(id=number)).one()._asdict()
