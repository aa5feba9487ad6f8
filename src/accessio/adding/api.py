"""REST routes that add a document."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Request

from accessio import answers
from accessio.adding import additions, items
from accessio.shared.api.access import Reader, Reviewer
from accessio.shared.api.web import API, Ctx, save_body

router = APIRouter(prefix=f"{API}/additions", tags=["records"])


@router.post("/files", status_code=202, response_model=answers.RunStarted)
async def add_file(
    context: Ctx,
    caller: Reviewer,
    request: Request,
    name: Annotated[str, Query(max_length=1000, description="The file's own name")] = "",
) -> Any:
    """The body is the file, in any format."""
    with context.store.spool() as path:
        await save_body(request, path, items.LARGEST_FILE)
        item = await items.item_of_file(context, path, name, caller.name)
    return {"run_id": await context.database.write(additions.start_addition, item)}


@router.post("/addresses", status_code=202, response_model=answers.RunStarted)
async def add_address(
    context: Ctx, caller: Reviewer, url: Annotated[str, Body(embed=True, max_length=8192)]
) -> Any:
    """Of a file, of a page that has the publication's files, or of a page to print."""
    item = await items.item_of_address(context, url, caller.name)
    return {"run_id": await context.database.write(additions.start_addition, item)}


@router.get("/{run_id}", response_model=answers.Addition)
async def show_addition(context: Ctx, _: Reader, run_id: str) -> Any:
    """Ask again while its `outcome` is `working`."""
    return await context.database.read(additions.show_addition, run_id)
