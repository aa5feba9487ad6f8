"""A REST route for a record's pages as pictures, which every browser and tablet can show."""

from typing import Annotated

from fastapi import APIRouter, Path, Response

from accessio.services.ingest.records import views
from accessio.services.ingest.review.pictures import page_as_jpeg
from accessio.shared.api.access import Reader
from accessio.shared.api.web import API, Ctx, Id
from accessio.shared.errors import BadInput, NotFound
from accessio.shared.processes.pool import ChildFailed
from accessio.shared.records.captures import document_key

router = APIRouter(prefix=f"{API}/records", tags=["records"])

Number = Annotated[int, Path(ge=1, lt=2**31)]


@router.get("/{record_id}/versions/{version}/pages/{page}", response_class=Response)
async def page_picture(
    context: Ctx, _: Reader, record_id: Id, version: Number, page: Number
) -> Response:
    """One page of the PDF, as JPEG."""
    held = await context.database.read(views.version_of, record_id, version)
    if held.sha256 is None or page > held.pages:
        raise NotFound(f"Record {record_id} has no page {page}")
    async with context.store.local(document_key(held.sha256)) as pdf:
        try:
            picture = await context.pool.call(page_as_jpeg, pdf, page)
        except ChildFailed as fault:
            raise BadInput(f"Drawing page {page} {fault}") from None
    return Response(
        picture, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"}
    )
