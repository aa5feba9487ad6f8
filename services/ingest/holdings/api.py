"""REST routes for what the library held before."""

from pathlib import PurePosixPath

from fastapi import APIRouter, Request

from accessio.services.ingest.holdings import matching
from accessio.services.ingest.holdings.list_files import LARGEST_LIST, read_holdings
from accessio.shared.api.access import Admin
from accessio.shared.api.web import API, Count, Ctx, read_body

router = APIRouter(prefix=API, tags=["sources"])


@router.post("/holdings")
async def add_holdings(
    context: Ctx,
    _: Admin,
    request: Request,
    source: str | None = None,
    filename: str = "holdings.csv",
) -> Count:
    """The body lists file names or addresses that the library holds: text, CSV or XLSX."""
    body = await read_body(request, LARGEST_LIST)
    values = await context.pool.call(read_holdings, body, PurePosixPath(filename).name)
    return Count(count=await context.database.write(matching.add_holdings, values, source))


@router.delete("/holdings")
async def clear_holdings(context: Ctx, _: Admin, source: str | None = None) -> Count:
    return Count(count=await context.database.write(matching.clear_holdings, source))
