"""REST routes that try an OpenRefine history on rows. Nothing is stored."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field
from starlette.datastructures import UploadFile

from accessio.services.transformer.refine import files
from accessio.services.transformer.refine.limits import seconds_for
from accessio.shared.api.access import Admin
from accessio.shared.api.web import API, Ctx
from accessio.shared.context import Context
from accessio.shared.errors import BadInput, TooLarge
from accessio.shared.processes.pool import ChildFailed
from accessio.shared.sources.history_text import MAX_BYTES
from accessio.shared.text.decoding import decode_text

LARGEST_BODY = 100_000_000
_FORM = {
    "type": "object",
    "required": ["history", "rows"],
    "properties": {
        "history": {"type": "string", "description": "The history's JSON, as text or a file."},
        "rows": {"type": "string", "format": "binary", "description": "CSV, XLSX or JSON rows."},
    },
}
_BODY = {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}}

router = APIRouter(prefix=f"{API}/refine", tags=["sources"])


class RowSample(BaseModel):
    columns: list[str]
    rows: Annotated[list[dict[str, str | None]], Field(description="The first fifty.")]
    count: int


class StepNotice(BaseModel):
    step: int
    message: str
    is_fault: bool = Field(description="No rows with these columns could run the step.")


class BeforeAndAfter(BaseModel):
    steps: int
    before: RowSample
    after: RowSample
    notices: list[StepNotice]


@router.post("", response_class=Response, openapi_extra=_BODY)
async def refine_rows(context: Ctx, _: Admin, request: Request) -> Response:
    """All the refined rows, as CSV."""
    return Response(await _in_a_child(context, files.refine_file, request), media_type="text/csv")


@router.post("/preview", response_model=BeforeAndAfter, openapi_extra=_BODY)
async def preview_history(context: Ctx, _: Admin, request: Request) -> Any:
    """The first rows before and after the history, and the steps that were left out."""
    return await _in_a_child(context, files.preview_file, request)


async def _in_a_child(context: Context, work: Callable[..., Any], request: Request) -> Any:
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or int(length) > LARGEST_BODY:
        raise TooLarge(f"Send at most {LARGEST_BODY:,} bytes, with a Content-Length.")
    async with request.form(max_files=2, max_fields=2, max_part_size=MAX_BYTES) as form:
        history, rows = form.get("history"), form.get("rows")
        if history is None or not isinstance(rows, UploadFile):
            raise BadInput("Send a form with a 'history', and a file as 'rows'.")
        text = history if isinstance(history, str) else decode_text(await history.read())
        data, name = await rows.read(), rows.filename or "The rows"
    try:
        return await context.pool.call(work, text, data, name, seconds=seconds_for(data))
    except ChildFailed as error:
        raise BadInput(f"The history {error}.") from None
