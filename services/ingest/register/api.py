"""The register of changes, for staff."""

from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response

from accessio.services.ingest.finding_aids.indexing import index_some
from accessio.shared.api.access import Reader
from accessio.shared.api.web import API, Ctx, Limit, OptionalId, Page, own_address
from accessio.shared.context import Context
from accessio.shared.public.settings import library_name
from accessio.shared.records.access import Audience
from accessio.shared.register import feeds
from accessio.shared.register.entries import Changed, Gone, Part, entries
from accessio.shared.sources.saved import saved_source

router = APIRouter(prefix=f"{API}/register", tags=["register"])


@router.get("/changed", response_model=Page[Changed])
async def list_changed(
    context: Ctx,
    _: Reader,
    source: str | None = None,
    record: OptionalId = None,
    after: str | None = None,
    limit: Limit = 25,
) -> Any:
    """What publishers have changed in held records, newest first."""
    return await _page(context, Part.CHANGED, source, after, limit, record)


@router.get("/gone", response_model=Page[Gone])
async def list_gone(
    context: Ctx,
    _: Reader,
    source: str | None = None,
    record: OptionalId = None,
    after: str | None = None,
    limit: Limit = 25,
) -> Any:
    """Held files that no longer answer at the publisher's, newest first."""
    return await _page(context, Part.GONE, source, after, limit, record)


@router.get("/{part}.atom")
async def register_feed(
    request: Request, context: Ctx, _: Reader, part: Part, source: str | None = None
) -> Response:
    """The newest entries of either list, as Atom."""
    page = await _page(context, part, source, None, feeds.MOST_ENTRIES)
    return feeds.feed(
        page["items"],
        title=part.heading + (f": {source}" if source else ""),
        author=library_name(context.settings),
        base=own_address(request, "/").rstrip("/"),
        address=request.url.path + (f"?{urlencode({'source': source})}" if source else ""),
        page_of=lambda entry: f"/review/{entry.record_id}",
    )


async def _page(context: Context, part: Part, source: str | None, *paging: Any) -> dict[str, Any]:
    if source:
        await saved_source(context, source)
    await index_some(context)
    return await context.database.read(entries, part, Audience.STAFF, source, *paging)
