"""The replay host: the player, and captures one at a time as the player asks for them.

All that is served here shares an origin with archived scripts, so it has only what is open to all.
"""

from email.utils import formatdate
from typing import Literal

from fastapi import Depends, Request, Response
from sqlalchemy import Connection

from accessio.services.crawler.collections import closed_files, reading
from accessio.services.crawler.recording import captures
from accessio.services.crawler.replay import player
from accessio.services.crawler.replay.player import ROOT, ReplaySettings
from accessio.shared.api.web import Ctx, Id, stored_file
from accessio.shared.db.database import Row
from accessio.shared.errors import NotFound
from accessio.shared.fetching.urls import resolve
from accessio.shared.public.collections import capture_path
from accessio.shared.public.pages import public_page
from accessio.shared.public.routing import READ, page_router
from accessio.shared.warc.indexes import timestamp

# The player's own policy allows WebSockets, by which a page would reach the live site.
POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "form-action 'self'; object-src 'none'"
)
PACKAGE = "accessio.services.crawler.replay"
_LASTING = {"Cache-Control": "max-age=86400"}
_PASSED_ON = ("content-type", "content-disposition", "content-language")


async def _on_its_host(request: Request, context: Ctx) -> None:
    if request.url.hostname != context.settings.of(ReplaySettings).host:
        raise NotFound("Archived pages are not replayed at this address.")


router = page_router(PACKAGE, "error.html")
router.dependencies.append(Depends(_on_its_host))


@router.api_route(f"{ROOT}/_player/{{name}}", methods=READ)
async def player_file(
    request: Request, context: Ctx, name: Literal["ui.js", "sw.js", "LICENSE"]
) -> Response:
    media_type = "text/plain" if name == "LICENSE" else "text/javascript"
    key = player.key_of_file(name)
    return await stored_file(request, context.store, key, media_type, headers=_LASTING)


@router.api_route(f"{ROOT}/{{plan_id}}/{{crawl_id}}/", methods=READ)
async def show_player(context: Ctx, plan_id: str, crawl_id: Id, url: str = "") -> Response:
    collection = await context.database.read(_open_to_all, plan_id, crawl_id)
    if not await player.is_installed(context):
        raise NotFound("Replay with scripts is not installed.")
    visit = await context.database.read(captures.visit_of, crawl_id, resolve(url) or "")
    prefix, public = f"{ROOT}/{plan_id}/{crawl_id}/", context.settings.public_url
    values = {
        "collection": collection,
        "visit": visit,
        "timestamp": timestamp(visit.started),
        "prefix": prefix,
        "config": {
            "type": "live",
            "isLive": False,
            "prefix": prefix,
            "archivePrefix": "at/",
            "csp": POLICY,
        },
        "files": f"{ROOT}/_player/",
        "source_code": player.SOURCE_CODE,
        "plain_view": public and public.rstrip("/") + capture_path(plan_id, crawl_id, visit.url),
    }
    headers = {"Content-Security-Policy": POLICY}
    return public_page(context.settings, PACKAGE, "player.html", values, headers=headers)


@router.api_route(f"{ROOT}/{{plan_id}}/{{crawl_id}}/at/{{moment}}/{{url:path}}", methods=READ)
async def give_capture(request: Request, context: Ctx, plan_id: str, crawl_id: Id) -> Response:
    await context.database.read(_open_to_all, plan_id, crawl_id)
    # The address as the page wrote it, with its own escapes.
    written = request.scope["raw_path"].decode("latin-1").split("/", 6)[6]
    query = request.scope["query_string"].decode("latin-1")
    url = resolve(written + "?" * bool(query) + query) or ""
    headers = {
        "Cache-Control": "no-store",
        # Opened by itself, a capture runs nothing. The player puts its own policy in its place.
        "Content-Security-Policy": "sandbox; default-src 'none'",
    }
    try:
        response = await closed_files.open_response(context, crawl_id, url)
    except NotFound:
        return Response("This address was not captured.", 404, headers, "text/plain")
    if response.url != url:
        moved = {"X-Redirect-Status": "302", "X-Orig-Location": response.url}
        return Response(None, 200, headers | moved)
    passed = {name: response.headers.get(name, "") for name in _PASSED_ON}
    headers |= {name: text for name, text in passed.items() if text and _fits_a_header(text)}
    headers["Memento-Datetime"] = formatdate(response.started, usegmt=True)
    return Response(response.content, 200 if response.ok else 404, headers)


def _open_to_all(connection: Connection, plan_id: str, crawl_id: int) -> Row:
    collection = reading.collection(connection, plan_id)
    if not collection.is_open:
        raise NotFound("Only collections that are open to all are replayed with scripts.")
    reading.require_edition(connection, plan_id, crawl_id)
    return collection


def _fits_a_header(text: str) -> bool:
    return text.isascii() and text.isprintable()
