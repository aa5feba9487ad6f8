"""REST routes that list a crawl's addresses and open what was captured."""

from functools import partial
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import APIRouter, Query, Request, Response

from accessio.services.crawler.crawls import state
from accessio.services.crawler.crawls.views import CaptureView
from accessio.services.crawler.frontier.visits import decode_visit
from accessio.services.crawler.recording import captures, showing
from accessio.services.crawler.tables import crawl_visits
from accessio.shared.api.access import Reader
from accessio.shared.api.notices import is_from_browser, notice
from accessio.shared.api.web import API, After, Ctx, Id, Limit, Page
from accessio.shared.db.database import storable
from accessio.shared.db.paging import page_by_id
from accessio.shared.errors import NotFound, TooLarge
from accessio.shared.fetching.urls import resolve

router = APIRouter(prefix=f"{API}/crawls/{{crawl_id}}", tags=["crawls"])

_v = crawl_visits.c


@router.get("/captures", response_model=Page[CaptureView])
async def list_captures(
    context: Ctx,
    caller: Reader,
    crawl_id: Id,
    q: Annotated[str, Query(max_length=2000, description="Part of the address")] = "",
    media_type: Annotated[str, Query(max_length=100, description="Or its beginning")] = "",
    seed: Annotated[int | None, Query(ge=0, lt=2**31)] = None,
    problems: bool = False,
    after: After = None,
    limit: Limit = 100,
) -> Any:
    """The crawl's log, with the addresses that could not be fetched."""
    await context.database.read(state.state, crawl_id)
    query = sa.select(_v.id, _v.visit).where(_v.crawl_id == crawl_id)
    if q:
        query = query.where(_v.url.icontains(storable(q), autoescape=True))
    if media_type:
        query = query.where(_v.media_type.startswith(storable(media_type), autoescape=True))
    if seed is not None:
        query = query.where(_v.seed == seed)
    query = query.where(_v.troubled) if problems else query
    page = partial(page_by_id, newest_first=False, view=lambda row: _view(*row))
    return await context.database.read(page, query, after, limit)


@router.get("/capture", response_class=Response)
async def open_capture(
    request: Request,
    context: Ctx,
    caller: Reader,
    crawl_id: Id,
    url: Annotated[str, Query(max_length=8192)],
    original: Annotated[bool, Query(description="The bytes as served, to download")] = False,
) -> Response:
    """A page comes with its captured styles and images, runs no script, and loads nothing."""
    if (address := resolve(url)) is None:
        raise NotFound("This is not an http or https address.")
    try:
        response = await captures.response_of(context, crawl_id, address)
    except (NotFound, TooLarge) as error:
        if not is_from_browser(request):
            raise
        ways_on = {
            "See what the crawl captured": f"/crawls/{crawl_id}/captures",
            f"Go to the live page, {address}": address,
        }
        return notice(error.http_status, "No capture to show", str(error), ways_on)
    return await showing.shown(context, crawl_id, response, original=original)


def _view(capture_id: int, packed: bytes) -> dict[str, Any]:
    visit = decode_visit(packed)
    return {
        "id": capture_id,
        "url": visit.url,
        "status": visit.status,
        "media_type": visit.content_type,
        "bytes": visit.held.size if visit.held else visit.size,
        "novelty": visit.novelty if visit.status > 0 else None,
        "hop_path": visit.path,
        "via": visit.via,
        "seed": visit.seed,
        "time": visit.started,
        "location": visit.location,
        "trouble": visit.trouble,
        "has_content": visit.warc >= 0 and not (visit.location or visit.is_taken_down),
    }
