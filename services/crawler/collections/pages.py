"""The public's pages of collections."""

from functools import partial
from typing import Any
from urllib.parse import quote, urlsplit

from fastapi import Request, Response

from accessio.services.crawler.collections import closed_files, reading
from accessio.services.crawler.recording import showing
from accessio.services.crawler.replay.player import replay_address
from accessio.shared.api.access import Forbidden
from accessio.shared.api.web import Ctx, Id
from accessio.shared.context import Context
from accessio.shared.db.database import Row
from accessio.shared.errors import NotFound
from accessio.shared.fetching.urls import resolve
from accessio.shared.public.address_keys import readings
from accessio.shared.public.campus import is_on_campus
from accessio.shared.public.collections import WEB, capture_path
from accessio.shared.public.pages import public_page
from accessio.shared.public.routing import READ, page_router
from accessio.shared.records.access import Access, notice

router = page_router()


@router.api_route(f"{WEB}/", methods=READ)
async def list_collections(context: Ctx) -> Response:
    listed = await context.database.read(reading.collections)
    return _page(context, "collections.html", collections=listed)


@router.api_route(f"{WEB}/{{plan_id}}/", methods=READ)
async def show_collection(
    request: Request, context: Ctx, plan_id: str, after: str = ""
) -> Response:
    collection = await _collection(request, context, plan_id)
    seeds = await context.database.read(reading.seeds, plan_id, after)
    shown, more = seeds[: reading.SEEDS_ON_A_PAGE], seeds[reading.SEEDS_ON_A_PAGE :]
    onward = more and shown[-1]["url"]
    return _page(
        context, "collection.html", collection=collection, seeds=shown, after=after, next=onward
    )


@router.api_route(f"{WEB}/{{plan_id}}/captures", methods=READ)
async def list_dates(request: Request, context: Ctx, plan_id: str, url: str = "") -> Response:
    collection = await _open_collection(request, context, plan_id)
    return await _dates(context, collection, url)


@router.api_route(f"{WEB}/{{plan_id}}/{{crawl_id}}/capture", methods=READ)
async def open_capture(
    request: Request, context: Ctx, plan_id: str, crawl_id: Id, url: str = ""
) -> Response:
    collection = await _open_collection(request, context, plan_id)
    await context.database.read(reading.require_edition, plan_id, crawl_id)
    read = partial(closed_files.open_response, on_campus=is_on_campus(request, context.settings))
    try:
        response = await read(context, crawl_id, resolve(url) or "")
    except NotFound:
        return await _dates(context, collection, url, is_missing=True)
    ways = {"Other dates": f"../captures?url={quote(response.url, safe='')}"}
    if collection.access == Access.PUBLIC and (
        replay := await replay_address(context, plan_id, crawl_id, response.url)
    ):
        ways["Replay with scripts"] = replay
    shown = await showing.shown(context, crawl_id, response, ways=ways, read=read)
    shown.headers["Cache-Control"] = "private, no-cache"
    return shown


async def _collection(request: Request, context: Context, plan_id: str) -> Row:
    on_campus = is_on_campus(request, context.settings)
    return await context.database.read(reading.collection, plan_id, on_campus)


async def _open_collection(request: Request, context: Context, plan_id: str) -> Row:
    collection = await _collection(request, context, plan_id)
    if not collection.is_open:
        raise Forbidden(str(notice(collection.access, collection.opens_on)))
    return collection


async def _dates(context: Context, collection: Row, url: str, is_missing: bool = False) -> Response:
    found = await context.database.read(reading.captures_of, collection.id, readings(url))
    values = {"url": url, "captures": found, "is_missing": is_missing}
    status = 404 if is_missing or not found else 200
    return _page(context, "dates.html", status, collection=collection, **values)


def _page(context: Context, template: str, status: int = 200, **values: Any) -> Response:
    site = urlsplit(context.settings.public_url or "").path.rstrip("/")
    helpers = {"notice": notice, "path_of": partial(_path_of, site)}
    package = "accessio.services.crawler.collections"
    return public_page(context.settings, package, template, helpers | values, status=status)


def _path_of(site: str, capture: Row) -> str:
    return site + capture_path(capture.plan_id, capture.edition, capture.url)
