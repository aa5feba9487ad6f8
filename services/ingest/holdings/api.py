"""REST routes for what the library held before."""

from pathlib import PurePosixPath
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from accessio.services.ingest.holdings import matching, views
from accessio.services.ingest.holdings.list_files import (
    LARGEST_LIST,
    preview_holdings,
    read_holdings,
)
from accessio.shared.api.access import Admin, Reader
from accessio.shared.api.uploads import Encoding, read_upload
from accessio.shared.api.web import API, Count, Ctx, Limit, Page
from accessio.shared.errors import NotFound
from accessio.shared.tabular.previews import Preview

router = APIRouter(prefix=f"{API}/holdings", tags=["sources"])

Source = Annotated[str | None, Query(description="Left out: those for any source")]


class Holding(BaseModel):
    id: str
    source: str | None = Field(description="Null if it counts for any source")
    value: str
    matched: bool = Field(description="Whether a run has passed over a publication for it")


class HoldingsCount(BaseModel):
    source: str | None
    count: int
    matched: int


@router.get("", response_model=Page[Holding])
async def list_holdings(
    context: Ctx,
    _: Reader,
    source: str | None = None,
    q: str = "",
    after: str | None = None,
    limit: Limit = 50,
) -> Any:
    """`q` takes any part of an address or a name."""
    return await context.database.read(views.find_holdings, source, q, after, limit)


@router.get("/counts", response_model=Page[HoldingsCount])
async def count_holdings(context: Ctx, _: Reader) -> Any:
    return {"items": await context.database.read(views.count_holdings)}


@router.post("")
async def add_holdings(
    _: Admin,
    context: Ctx,
    request: Request,
    source: Source = None,
    filename: str = "holdings.csv",
    encoding: Encoding = None,
) -> Count:
    """The body lists file names or addresses that the library holds: text, CSV, XLSX or MARC."""
    name = PurePosixPath(filename).name
    held = await read_upload(request, LARGEST_LIST, read_holdings, name, encoding)
    return Count(count=await context.database.write(matching.add_holdings, held.values, source))


@router.post("/preview")
async def preview_list_of_holdings(
    _: Admin, request: Request, filename: str = "holdings.csv", encoding: Encoding = None
) -> Preview:
    """What would be read of the body, and what left. Nothing is kept."""
    name = PurePosixPath(filename).name
    return await read_upload(request, LARGEST_LIST, preview_holdings, name, encoding)


@router.delete("")
async def clear_holdings(context: Ctx, _: Admin, source: Source = None) -> Count:
    return Count(count=await context.database.write(matching.clear_holdings, source))


@router.delete("/{holding_id}", status_code=204)
async def remove_holding(context: Ctx, _: Admin, holding_id: str, source: Source = None) -> None:
    if not await context.database.write(matching.clear_holdings, source, [holding_id]):
        raise NotFound("There is no such holding. It may have been removed already.")
