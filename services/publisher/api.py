"""The publisher's routes. They are all open, and show only what has been approved."""

import asyncio
import re
import time
from functools import cache, partial
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse, StreamingResponse
from jinja2 import Environment, PackageLoader

from accessio.services.publisher import formats, journal, lists, oai, reading
from accessio.services.publisher.addresses import EVERYTHING, ROOT, Addresses
from accessio.services.publisher.campus import is_on_campus
from accessio.services.publisher.dumps import KINDS, Dumps
from accessio.services.publisher.handlers import catch_up
from accessio.services.publisher.negotiation import REPRESENTATIONS, Representation, negotiate
from accessio.services.publisher.reading import Row
from accessio.shared.api.files import served_file
from accessio.shared.api.web import Ctx, read_body, stored_file
from accessio.shared.context import Context
from accessio.shared.db.database import storable
from accessio.shared.errors import BadInput, NotFound
from accessio.shared.records.access import Access, notice
from accessio.shared.records.files import MAIN, files_of
from accessio.shared.records.mods.provenance import provenance
from accessio.shared.records.queries import published_versions

if TYPE_CHECKING:
    from jinja2 import Environment

router = APIRouter(include_in_schema=False)

_READ = ["GET", "HEAD"]
_LISTS = {"resourcelist": lists.resource_list, "changelist": lists.change_list}
_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Cache-Control": "no-cache",
    "X-Content-Type-Options": "nosniff",
}
_PAGE_POLICY = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
_BY_SUFFIX = {offer.suffix: offer for offer in REPRESENTATIONS}


class Gone(NotFound):
    code = "gone"
    http_status = 410


class Closed(BadInput):
    code = "restricted"
    http_status = 403


class NotAcceptable(BadInput):
    code = "not_acceptable"
    http_status = 406


async def _addresses(request: Request, context: Ctx) -> Addresses:
    return Addresses(context.settings.public_url or str(request.base_url), context.settings)


Here = Annotated[Addresses, Depends(_addresses)]


@router.api_route("/.well-known/resourcesync", methods=_READ)
async def source_description(context: Ctx, here: Here) -> Response:
    return _xml(lists.description(here, await context.database.read(reading.source_scopes)))


@router.api_route(ROOT + "/.well-known/resourcesync", methods=_READ)
async def short_description(here: Here) -> Response:
    """For resync, which looks here first and refuses a description of more than one list."""
    return _xml(lists.description(here, []))


@router.api_route("/robots.txt", methods=_READ)
async def robots(here: Here) -> Response:
    return PlainTextResponse(
        f"User-agent: *\nDisallow: /api/\nDisallow: {ROOT}/dumps/\n\n"
        f"Sitemap: {here.base}/sitemap.xml\n"
    )


@router.api_route("/sitemap.xml", methods=_READ)
async def sitemap(context: Ctx, here: Here) -> Response:
    return _xml(await lists.plain_sitemap(await _scope(context, here, EVERYTHING), None))


@router.api_route("/sitemap-{part}.xml", methods=_READ)
async def sitemap_part(context: Ctx, here: Here, part: int) -> Response:
    return _xml(await lists.plain_sitemap(await _scope(context, here, EVERYTHING), part))


@router.api_route("/oai", methods=[*_READ, "POST"])
async def oai_pmh(request: Request, context: Ctx, here: Here) -> Response:
    await catch_up(context)
    given = request.query_params.multi_items()
    if request.method == "POST":
        form = (await read_body(request, 16 << 10)).decode(errors="replace")
        given += parse_qsl(form, keep_blank_values=True)
    if any(name == "resumptionToken" for name, _ in given):
        moment = int(time.time() * 1000)  # only a first page's date is a harvester's bookmark
    else:
        moment = await journal.present_moment(context.database)
    text = await context.database.read(oai.respond, given, here, moment)
    return Response(text, headers=_HEADERS, media_type="text/xml")


@router.api_route(ROOT + "/", methods=_READ)
async def about(context: Ctx, here: Here) -> Response:
    names = await context.database.read(oai.source_names)
    scopes = await context.database.read(reading.source_scopes)
    page = _page("about.html", here, scopes=scopes, names=names)
    return HTMLResponse(page, headers=_HEADERS | _PAGE_POLICY | {"Link": _discovery(here)})


@router.api_route(ROOT + "/records/{name}", methods=_READ)
async def record(request: Request, context: Ctx, here: Here, name: str) -> Response:
    named = re.fullmatch(r"([1-9][0-9]{0,17})(\.[a-z.]+|)", name)
    if named is None or named[2] not in ("", ".pdf", *_BY_SUFFIX):
        raise NotFound("There is no such record")
    row, approved = await _published(request, context, int(named[1]))
    if named[2] == ".pdf":
        return await _file(request, context, here, approved, MAIN)
    offer = _BY_SUFFIX.get(named[2]) or negotiate(request.headers.get("accept", ""))
    if offer is None:
        types = ", ".join(offer.media_type for offer in REPRESENTATIONS)
        raise NotAcceptable(f"A record is offered as: {types}")
    uri = f"{here.records}{row.record_id}"
    headers = _HEADERS | _PAGE_POLICY | {"Link": _discovery(here)}
    if not named[2]:
        headers |= {"Vary": "Accept", "Content-Location": uri + offer.suffix}
    if offer.suffix != ".xml":
        text = await asyncio.to_thread(_represent, row, approved, offer, here)
        return Response(text, headers=headers, media_type=offer.media_type)
    headers["ETag"] = f'"{row.mods_sha256}"'
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(row.mods, headers=headers, media_type=offer.media_type)


@router.api_route(ROOT + "/records/{record_id}/files/{name}", methods=_READ)
async def record_file(
    request: Request, context: Ctx, here: Here, record_id: str, name: str
) -> Response:
    named = re.fullmatch(r"([1-9][0-9]{0,17})/([0-9]{1,9})\.[a-z0-9]+", f"{record_id}/{name}")
    if named is None:
        raise NotFound("There is no such file")
    _, approved = await _published(request, context, int(named[1]))
    return await _file(request, context, here, approved, int(named[2]))


@router.api_route(ROOT + "/dumps/{name}", methods=_READ)
async def package(request: Request, context: Ctx, here: Here, name: str) -> Response:
    named = re.fullmatch(r"([0-9]{1,18})-([0-9]{1,18})\.zip", name)
    if named is None:
        raise NotFound("There is no such package")
    await catch_up(context)
    file = await _dumps(request, context).file(int(named[1]), int(named[2]), here)
    headers = _HEADERS | {"ETag": f'"{file.sha256}"'}
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return await stored_file(request, context.store, file.key, "application/zip", headers=headers)


@router.api_route(ROOT + "/{name}.xml", methods=_READ)
async def document(request: Request, context: Ctx, here: Here, name: str) -> Response:
    return await source_document(request, context, here, EVERYTHING, name)


@router.api_route(ROOT + "/sources/{source_id}/{name}.xml", methods=_READ)
async def source_document(
    request: Request, context: Ctx, here: Here, source_id: str, name: str
) -> Response:
    named = re.fullmatch(r"([a-z]+)(?:-([0-9]{1,9}))?", name)
    kind, part = (named[1], int(named[2]) if named[2] else None) if named else ("", None)
    if name != "capabilitylist" and kind not in (*_LISTS, *KINDS):
        raise NotFound("There is no such document")
    scope = await _scope(context, here, source_id)
    if kind in _LISTS:
        return _xml(await _LISTS[kind](scope, part))
    if kind in KINDS:
        return _xml(await _dumps(request, context).document(scope, kind, part))
    dumps = KINDS if _has_one_address(request, context) else ()
    return _xml(lists.capability_list(scope, [*_LISTS, *dumps]))


async def _scope(context: Context, here: Addresses, source_id: str) -> lists.Scope:
    await catch_up(context)
    database = context.database
    moment = await journal.present_moment(database)
    everything = await database.read(journal.read_scope, EVERYTHING)
    counts = (
        await database.read(journal.read_scope, storable(source_id)) if source_id else everything
    )
    if counts is None or everything is None:
        raise NotFound("That source has published nothing")
    return lists.Scope(database, here, counts, everything.began, moment + 1)


def _has_one_address(request: Request, context: Context) -> bool:
    """Manifests hold addresses, so each Host header that was believed would cost a whole dump."""
    host, port = request.scope.get("server") or ("", 0)
    own = (f"{host}:{port}", f"[{host}]:{port}", f"localhost:{port}")
    return bool(context.settings.public_url) or request.url.netloc in own


def _dumps(request: Request, context: Context) -> Dumps:
    if not _has_one_address(request, context):
        raise NotFound("Dumps are offered once ACCESSIO_PUBLIC_URL is set")
    if not hasattr(request.app.state, "dumps"):
        request.app.state.dumps = Dumps(context)
    dumps: Dumps = request.app.state.dumps
    return dumps


async def _published(request: Request, context: Context, record_id: int) -> tuple[Row, Row]:
    """What the journal has of the record, and its approved version as this caller may see it."""
    row = await context.database.read(reading.publication, record_id)
    if row is None:
        raise NotFound("There is no such record")
    seen = partial(published_versions, on_campus=is_on_campus(request, context.settings))
    approved = (await context.database.read(seen, [record_id])).get(record_id)
    if row.version is None or approved is None:
        raise Gone("This record has been withdrawn")
    return row, approved


async def _file(
    request: Request, context: Context, here: Addresses, approved: Row, number: int
) -> Response:
    if not approved.is_open:
        raise Closed(notice(approved.access, approved.opens_on) or "The files are closed")
    file = next((each for each in files_of(approved) if each.number == number), None)
    if file is None:
        raise NotFound("This record has no file" if number == MAIN else "There is no such file")
    described = f'<{here.records}{approved.id}>; rel="describedby", {_discovery(here)}'
    headers = _HEADERS | {"ETag": f'"{file.sha256}"', "Link": described}
    if approved.access != Access.PUBLIC:
        # Or a cache, or any site that a reader on campus visits, could pass it on.
        del headers["Access-Control-Allow-Origin"]
        headers["Cache-Control"] = "private, no-store"
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return await served_file(request, context, file, approved.filename, headers)


def _represent(row: Row, approved: Row, offer: Representation, here: Addresses) -> str:
    files = files_of(approved) if approved.is_open else ()
    pdf = next((file.sha256 for file in files if file.is_main_pdf), None)
    summary = formats.summarise(row.mods, row.record_id, pdf, here)
    if offer.suffix == ".html":
        others = [other for other in REPRESENTATIONS if other is not offer]
        notes = (approved.restriction, notice(approved.access, approved.opens_on))
        listed = [(file, provenance(file)) for file in files]
        return _page("record.html", here, record=summary, files=listed, notes=notes, formats=others)
    if offer.suffix == ".dc.xml":
        return formats.DECLARATION + formats.dublin_core(summary)
    from accessio.services.publisher.dpla_map import dpla_map

    return dpla_map(summary, here.name, "turtle" if offer.suffix == ".ttl" else "json-ld")


def _discovery(here: Addresses) -> str:
    return f'<{here.document(EVERYTHING, "capabilitylist")}>; rel="resourcesync"'


def _xml(document: lists.Document) -> Response:
    if isinstance(document, str):
        return Response(document, headers=_HEADERS, media_type="application/xml")
    return StreamingResponse(document, headers=_HEADERS, media_type="application/xml")


def _page(template: str, here: Addresses, **values: Any) -> str:
    return _templates().get_template(template).render(values, here=here)


@cache
def _templates() -> "Environment":
    loader = PackageLoader("accessio.services.publisher")
    return Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
