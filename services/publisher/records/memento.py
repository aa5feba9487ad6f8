"""A record, or one of its files, as it stood at a time: by a date, and by RFC 7089."""

import re
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from email.utils import formatdate, parsedate_to_datetime
from typing import NamedTuple

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from accessio.services.publisher.addresses import Addresses
from accessio.services.publisher.negotiation import BY_SUFFIX
from accessio.services.publisher.records.showing import public_editions, shown
from accessio.services.publisher.web import HEADERS, READ, Here, page_router
from accessio.shared.api.web import Ctx
from accessio.shared.context import Context
from accessio.shared.errors import BadInput, NotFound
from accessio.shared.public.links import ROOT
from accessio.shared.public.pages import day
from accessio.shared.records.files import files_of
from accessio.shared.text.dates import parse_date
from accessio.shared.text.w3c_time import DAY

router = page_router()

LINK_FORMAT = "application/link-format"


class BadDate(BadInput):
    http_status = 400


class Memento(NamedTuple):
    address: str
    since: int


def original_links(here: Addresses, record_id: int, ending: str, timemap: str = "timemap") -> str:
    """`ending` is what follows the record's own address."""
    name = f"{record_id}{ending}"
    return (
        f'<{here.base}{ROOT}/timegate/{name}>; rel="timegate", '
        f'<{here.base}{ROOT}/timemap/{name}>; rel="{timemap}"; type="{LINK_FORMAT}"'
    )


def memento_headers(here: Addresses, record_id: int, ending: str, since: float) -> dict[str, str]:
    original = f'<{here.record(record_id)}{ending}>; rel="original"'
    return {
        "Memento-Datetime": formatdate(int(since), usegmt=True),
        "Link": f"{original}, {original_links(here, record_id, ending)}",
    }


@router.api_route(ROOT + "/timegate/{name:path}", methods=READ)
async def timegate(request: Request, context: Ctx, here: Here, name: str, on: str = "") -> Response:
    record_id, ending, held = await _mementos(request, context, here, name)
    when = _end_of(on) if on.strip() else _asked_time(request)
    stood = [memento for memento in held if memento.since <= when]
    if on.strip() and not stood:
        raise NotFound(
            f"There is no version of that day. The earliest here is of {day(held[0].since)}."
        )
    links = memento_headers(here, record_id, ending, 0)["Link"]
    headers = HEADERS | {"Vary": "accept-datetime", "Link": links}
    return RedirectResponse((stood or held[:1])[-1].address, 302, headers)


@router.api_route(ROOT + "/timemap/{name:path}", methods=READ)
async def timemap(request: Request, context: Ctx, here: Here, name: str) -> Response:
    record_id, ending, held = await _mementos(request, context, here, name)
    links = [f'<{here.record(record_id)}{ending}>; rel="original"']
    links += [original_links(here, record_id, ending, "self")]
    for memento in held:
        rel = "first " * (memento is held[0]) + "last " * (memento is held[-1]) + "memento"
        moment = formatdate(memento.since, usegmt=True)
        links.append(f'<{memento.address}>; rel="{rel}"; datetime="{moment}"')
    return Response(",\n".join(links) + "\n", headers=HEADERS, media_type=LINK_FORMAT)


async def _mementos(
    request: Request, context: Context, here: Addresses, name: str
) -> tuple[int, str, Sequence[Memento]]:
    if (named := re.fullmatch(r"([1-9][0-9]{0,17})([./].*|)", name)) is None:
        raise NotFound("There is no such record")
    record, ending = await shown(request, context, record_id := int(named[1])), named[2]
    if is_file := ending not in ("", *BY_SUFFIX):
        record.require_open()
    held = [
        Memento(here.record(record_id, edition.number) + ending, int(edition.since))
        for edition, row in await context.database.read(public_editions, record)
        if not is_file or (row.is_open and ending in (f.public_name for f in files_of(row)))
    ]
    if not held:
        raise NotFound("There is no such file")
    return record_id, ending, held


def _asked_time(request: Request) -> float:
    if not (asked := request.headers.get("accept-datetime")):
        return time.time() + DAY
    try:
        moment = parsedate_to_datetime(asked)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        raise BadDate("Write Accept-Datetime as: Thu, 31 May 2007 20:35:00 GMT") from None


def _end_of(text: str) -> float:
    """The last second of a day, in UTC."""
    date = parse_date(text)
    if not (date and date.month and date.day) or date.doubtful:
        raise BadDate(f"“{text[:40]}” is not a day. Write it as 2026-07-20 or 20 July 2026.")
    return datetime(date.year, date.month, date.day, tzinfo=UTC).timestamp() + DAY - 1
