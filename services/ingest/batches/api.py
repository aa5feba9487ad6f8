"""REST routes for batches, and for the spreadsheet of records."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from accessio import answers
from accessio.services.ingest.batches import downloads, previews, starting, uploads, views
from accessio.services.ingest.batches.choosing import MOST_NAMED, Choice
from accessio.services.ingest.batches.orders import Action, Change, Order, Outcome
from accessio.services.ingest.batches.sheet_reading import LARGEST_SHEET, read_sheet
from accessio.services.ingest.records.searching import Search
from accessio.shared.api.access import Reader, Reviewer
from accessio.shared.api.uploads import Encoding, read_upload
from accessio.shared.api.web import API, LARGEST_ID, After, Ctx, Id, Limit, Page, StrictModel

MOST_CHANGES = 100
MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

router = APIRouter(prefix=f"{API}/batches", tags=["batches"])

Filename = Annotated[str, Query(max_length=255, description="For messages")]


class NewBatch(StrictModel):
    action: Literal["approve", "reject", "withdraw", "edit"]
    filter: Search | None = Field(None, description="As for GET /records. Or else give `records`.")
    records: list[Annotated[int, Field(ge=1, le=LARGEST_ID)]] | None = Field(
        None, max_length=MOST_NAMED
    )
    operations: list[Change] = Field([], max_length=MOST_CHANGES)
    approve: bool = Field(False, description="After an edit, approve each record that waits.")
    note: str = Field("", max_length=2000)
    as_of: float | None = Field(
        None,
        allow_inf_nan=False,
        description="From the preview. Records that arrived after it are left out.",
    )

    @property
    def choice(self) -> Choice:
        return Choice(self.records, self.filter, self.as_of)

    @property
    def order(self) -> Order:
        return Order(Action(self.action), self.operations, self.approve, self.note)


@dataclass(kw_only=True)
class SheetBatch(answers.Batch):
    left: list[str] = field(metadata={"description": "Rows, columns and cells that were not read."})


@router.get("", response_model=Page[answers.Batch])
async def list_batches(context: Ctx, _: Reader, after: After = None, limit: Limit = 50) -> Any:
    return await context.database.read(views.find_batches, after, limit)


@router.post("", status_code=202, response_model=answers.Batch)
async def start_batch(context: Ctx, caller: Reviewer, new: NewBatch) -> Any:
    """Decide on, or edit, all that match a filter. The work goes on in the background."""
    batch_id = await context.database.write(starting.start, new.choice, new.order, caller.name)
    return await context.database.read(views.show_batch, batch_id)


@router.post("/preview")
async def preview_batch(context: Ctx, _: Reviewer, new: NewBatch) -> answers.BatchPreview:
    """What the batch would do. Nothing is changed."""
    return await context.database.read(previews.preview, new.choice, new.order)


@router.get("/spreadsheet", response_class=Response)
async def download_spreadsheet(
    context: Ctx,
    _: Reader,
    request: Request,
    search: Annotated[Search, Depends()],
    format: Literal["xlsx", "csv"] = "xlsx",
) -> Response:
    """Every field of the records that the same search lists, to edit and send back."""
    with context.store.spool() as path:
        base = str(request.base_url)
        await context.database.read(downloads.write_sheet, search, path, format == "xlsx", base)
        size, file = path.stat().st_size, path.open("rb")

    async def pieces() -> AsyncIterator[bytes]:
        with file:
            while piece := file.read(1 << 20):
                yield piece

    named = f'attachment; filename="records.{format}"'
    headers = {"Content-Disposition": named, "Content-Length": str(size)}
    return StreamingResponse(pieces(), 200, headers, MEDIA_TYPES[format])


@router.post("/spreadsheet", status_code=202, response_model=SheetBatch)
async def upload_spreadsheet(
    context: Ctx,
    caller: Reviewer,
    request: Request,
    filename: Filename = "The spreadsheet",
    encoding: Encoding = None,
    approve: bool = False,
) -> Any:
    """The body is the edited download. Only the cells that were changed count."""
    plan = await _plan(context, request, filename, encoding)
    started = await context.database.write(uploads.start_plan, plan, filename, approve, caller.name)
    batch = await context.database.read(views.show_batch, started)
    return batch | {"left": plan.preview.left[: len(plan.remarks)]}


@router.post("/spreadsheet/preview")
async def preview_spreadsheet(
    context: Ctx,
    _: Reviewer,
    request: Request,
    filename: Filename = "The spreadsheet",
    encoding: Encoding = None,
) -> uploads.SheetPreview:
    """What the body would change, and what would be left. Nothing is changed."""
    return (await _plan(context, request, filename, encoding)).preview


async def _plan(context: Ctx, request: Request, name: str, encoding: str | None) -> uploads.Plan:
    sheet = await read_upload(request, LARGEST_SHEET, read_sheet, name, encoding)
    return await context.database.read(uploads.plan_edits, sheet)


@router.get("/{batch_id}", response_model=answers.Batch)
async def show_batch(context: Ctx, _: Reader, batch_id: Id) -> Any:
    return await context.database.read(views.show_batch, batch_id)


@router.get("/{batch_id}/records", response_model=Page[answers.BatchRecord])
async def list_batch_records(
    context: Ctx,
    _: Reader,
    batch_id: Id,
    outcome: Outcome | None = None,
    remarked: Annotated[bool, Query(description="Only those with a message")] = False,
    after: After = None,
    limit: Limit = 50,
) -> Any:
    asked = (batch_id, outcome, remarked, after, limit)
    return await context.database.read(views.find_batch_records, *asked)


@router.post("/{batch_id}/undo", status_code=202, response_model=answers.Batch)
async def undo_batch(context: Ctx, caller: Reviewer, batch_id: Id) -> Any:
    """Starts a batch that takes back this one's own acts. One that still runs is stopped."""
    undo_id = await context.database.write(starting.start_undo, batch_id, caller.name)
    return await context.database.read(views.show_batch, undo_id)
