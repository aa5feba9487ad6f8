"""Brings back the snapshots that no manifest names, from their WARCs."""

from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.linkrobust.archive import content
from accessio.services.linkrobust.archive.archiving import keep_snapshot
from accessio.services.linkrobust.archive.capture import (
    DESCRIPTION,
    Visit,
    described,
)
from accessio.services.linkrobust.archive.replay import RENDERED
from accessio.services.linkrobust.settings import LinkSettings
from accessio.services.linkrobust.tables import purged_snapshots
from accessio.shared.context import Context
from accessio.shared.db.tables.links import snapshots
from accessio.shared.errors import AccessioError, BadInput, Unavailable
from accessio.shared.fetching import Response
from accessio.shared.fetching.urls import resolve
from accessio.shared.html.inert_pages import Part, as_part, is_page
from accessio.shared.warc.reading import read_records


async def recover_snapshots(context: Context) -> list[str]:
    """Returns the keys of the WARCs that cannot be read."""
    stored = {key async for key in context.store.keys("snapshots") if key.endswith(".warc.gz")}
    damaged = []
    for key in sorted(stored - await context.database.read(_known)):
        try:
            async with context.store.local(key) as warc:
                url, taken = await context.pool.call(_read_snapshot, warc, key)
        except Unavailable:
            raise
        except AccessioError:
            damaged.append(key)
        else:
            await context.database.write(
                keep_snapshot, url, taken, context.settings.of(LinkSettings)
            )
    return damaged


def _known(connection: Connection) -> set[str]:
    keys = sa.select(snapshots.c.warc_key).union(sa.select(purged_snapshots.c.warc_key))
    return set(connection.scalars(keys))


def _read_snapshot(warc: Path, key: str) -> tuple[str, dict[str, Any]]:
    url, page = "", None
    responses: dict[str, Response] = {}
    with warc.open("rb") as file:
        for record in read_records(file):
            if record.kind == "warcinfo":
                url = record.body.read().decode().partition(DESCRIPTION)[2].partition("\r\n")[0]
            elif record.kind == "response":
                responses.setdefault(record.url, record.response())
            elif record.url.startswith(RENDERED):
                page = Part(record.url.removeprefix(RENDERED), "text/html", record.body.read())
    if not (url and responses):
        raise BadInput("is no snapshot")
    first = next(iter(responses.values()))
    page = page or _page_reached(first, responses)
    read = content.read_page(page) if is_page(page) else content.read_file(page)
    return url, described(Visit(page, read, first.started), key, 0)


def _page_reached(response: Response, responses: dict[str, Response]) -> Part:
    """By redirects and refreshes, as when it was taken."""
    for _ in range(len(responses)):
        onward = response.location
        if not onward and is_page(page := as_part(response)):
            onward = resolve(content.read_page(page).refresh or "")
        if onward == response.url or onward not in responses:
            break
        response = responses[onward]
    return as_part(response)
