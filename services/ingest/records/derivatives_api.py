"""REST routes for what is made from a record's files."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from accessio.services.ingest.records.views import file_of, version_of
from accessio.shared.api.access import Reader
from accessio.shared.api.web import API, Ctx, Id, Page, VersionNumber
from accessio.shared.derivatives.serving import Copy, copies_of, served_copy, served_thumbnail
from accessio.shared.records.files import files_of

router = APIRouter(prefix=f"{API}/records", tags=["records"])

_HEADERS = {"Cache-Control": "private, no-cache"}


class FileCopy(BaseModel):
    file: int
    kind: Copy


@router.get("/{record_id}/thumbnail", response_class=Response)
async def read_thumbnail(
    context: Ctx, _: Reader, request: Request, record_id: Id, version: VersionNumber = None
) -> Response:
    """The first page as JPEG, 500 pixels wide."""
    held = await context.database.read(version_of, record_id, version)
    return await served_thumbnail(request, context, files_of(held), _HEADERS)


@router.get("/{record_id}/copies")
async def list_copies(
    context: Ctx, _: Reader, record_id: Id, version: VersionNumber = None
) -> Page[FileCopy]:
    """The searchable copies of its scans, and the reading copies of its Word files."""
    held = await context.database.read(version_of, record_id, version)
    ready = await copies_of(context, files_of(held))
    return Page(items=[FileCopy(file=number, kind=kind) for number, kind in ready.items()])


@router.get("/{record_id}/copies/{number}", response_class=Response)
async def read_copy(
    context: Ctx,
    _: Reader,
    request: Request,
    record_id: Id,
    number: int,
    version: VersionNumber = None,
) -> Response:
    """The PDF that was made from the file of this number."""
    file, filename = await context.database.read(file_of, record_id, version, number)
    return await served_copy(request, context, file, filename, _HEADERS)
