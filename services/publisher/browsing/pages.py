"""The public's ways through the collection. No page reads more of it than it shows."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

import sqlalchemy as sa
from fastapi import Response
from sqlalchemy import Connection

from accessio.services.publisher import oai, reading
from accessio.services.publisher.addresses import EVERYTHING
from accessio.services.publisher.journal import read_scope
from accessio.services.publisher.tables import publications
from accessio.services.publisher.web import HEADERS, READ, Here, discovery, page, page_router
from accessio.shared.api.web import Ctx
from accessio.shared.db.database import Row, storable
from accessio.shared.errors import BadInput, NotFound
from accessio.shared.public.collections import described
from accessio.shared.public.links import ROOT
from accessio.shared.records import browsing
from accessio.shared.records.access import Audience
from accessio.shared.serials import runs
from accessio.shared.sources.saved import name_of, names_by_id

router = page_router()

NEWEST, ON_A_PAGE = 6, 25
# A longer run is shown a year at a time.
MOST_PLACES = 400


@router.api_route(ROOT + "/", methods=READ)
async def front_page(context: Ctx, here: Here) -> Response:
    values = await context.database.read(_front)
    return page(context, "front.html", values, HEADERS | {"Link": discovery(here)})


@router.api_route(ROOT + "/harvesters", methods=READ)
async def for_harvesters(context: Ctx, here: Here) -> Response:
    names = await context.database.read(oai.source_names)
    scopes = await context.database.read(public_scopes)
    values = {"here": here, "scopes": scopes, "names": names}
    return page(context, "harvesters.html", values, {"Link": discovery(here)})


@router.api_route(ROOT + "/sources/{source_id}/", methods=READ)
async def source_page(context: Ctx, source_id: str, year: str = "", after: str = "") -> Response:
    values = await context.database.read(_source, storable(source_id), _place(year.strip(), after))
    return page(context, "source.html", values | {"year": year})


@router.api_route(ROOT + "/serials/{serial_id}", methods=READ)
async def serial_page(context: Ctx, serial_id: str, year: str | None = None) -> Response:
    return page(context, "serial.html", await context.database.read(_serial, serial_id, year))


def public_scopes(connection: Connection, only: str | None = None) -> list[Row]:
    """Of the sources that have something to show. Even a source's name is otherwise private."""
    scopes = reading.source_scopes(connection) if only is None else [read_scope(connection, only)]
    live = {
        one.source_id: one for one in scopes if one and one.records and one.source_id != EVERYTHING
    }
    still_open = browsing.sources_with_public_records(connection, live)
    return [scope for source_id, scope in live.items() if source_id in still_open]


def listed(rows: Sequence[Row]) -> list[dict[str, Any]]:
    """As the template `lists.html` takes them."""
    return [row._asdict() | {"has_thumbnail": browsing.shows_thumbnail(row)} for row in rows]


def _front(connection: Connection) -> dict[str, Any]:
    names, own = names_by_id(connection), publications.c
    scopes = sorted(public_scopes(connection), key=lambda s: names.get(s.source_id, "").casefold())
    latest = sa.select(own.record_id).where(own.version.is_not(None)).order_by(own.position.desc())
    ids = connection.scalars(latest.limit(NEWEST)).all()
    return {
        "websites": connection.execute(described().order_by("title")).all(),
        "scopes": scopes,
        "names": names,
        "total": sum(scope.records for scope in scopes),
        "newest": listed(browsing.public_records(connection, ids)),
    }


def _source(
    connection: Connection, source_id: str, before: tuple[str, int] | None
) -> dict[str, Any]:
    if not (scopes := public_scopes(connection, source_id)):
        raise NotFound("There is no such collection")
    rows = browsing.public_of_source(connection, source_id, before, ON_A_PAGE + 1)
    last = rows[ON_A_PAGE - 1] if len(rows) > ON_A_PAGE else None
    return {
        "scope": scopes[0],
        "name": name_of(connection, source_id),
        "records": listed(rows[:ON_A_PAGE]),
        "serials": runs.serials_of_source(connection, Audience.PUBLIC, source_id),
        "is_first": before is None,
        "next": last and "?" + urlencode({"after": f"{last.sort_date}_{last.id}"}),
    }


def _place(year: str, after: str) -> tuple[str, int] | None:
    if named := re.fullmatch(r"([0-9-]{0,10})_([0-9]{1,18})", after):
        return named[1], int(named[2])
    if re.fullmatch("[0-9]{4}", year):
        return f"{year}-99", 0
    if year or after:
        raise BadInput("Give a year with four digits, such as 2024.")
    return None


def _serial(connection: Connection, serial_id: str, wanted: str | None) -> dict[str, Any]:
    run = runs.run_of(connection, Audience.PUBLIC, serial_id)
    chosen = next((year for year in run.years if year.year == wanted), run.years[0])
    ids = [place.record_id for place in reversed(chosen.places) if place.record_id]
    return {
        "run": run,
        "source": name_of(connection, run.source),
        "chosen": chosen,
        "is_long": run.issues > MOST_PLACES,
        "records": listed(browsing.public_records(connection, ids[:ON_A_PAGE])),
    }
