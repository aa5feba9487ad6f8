"""Sources as they are saved, with their secrets."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.context import Context
from accessio.shared.db.database import storable, where_in
from accessio.shared.db.tables.sources import source_versions, sources
from accessio.shared.errors import NotFound
from accessio.shared.sources.source import Source, parse_source, source_document

_versions = source_versions.c
_all = sa.select(_versions.version, sa.cast(_versions.definition, sa.Text)).join_from(
    sources,
    source_versions,
    (sources.c.id == _versions.source_id) & (sources.c.version == _versions.version),
)
_one = _all.where(sources.c.id == sa.bindparam("id"))


class Saved(NamedTuple):
    source: Source
    version: int


class Shown(NamedTuple):
    saved: Saved
    faults: list[str]
    document: dict[str, Any]  # without its secrets


class _Named(msgspec.Struct):
    id: str
    name: str | None = None


def load_saved(connection: Connection, source_id: str) -> Saved:
    return _parsed(*_row_of(connection, source_id))


def all_saved(connection: Connection) -> list[Saved]:
    return [_parsed(*row) for row in connection.execute(_all.order_by(sources.c.id))]


def shown_sources(connection: Connection, only: str | None = None) -> list[Shown]:
    """The same objects for as long as the sources are unchanged. Do not alter them."""
    if only is not None:
        return [_shown(*_row_of(connection, only))]
    return [_shown(*row) for row in connection.execute(_all.order_by(sources.c.id))]


def names_by_id(connection: Connection) -> dict[str, str]:
    # Not by SQL's JSON operators: on Postgres they fail on a NUL anywhere in a definition.
    rows = connection.execute(_all.order_by(sources.c.id))
    named = (msgspec.json.decode(definition, type=_Named) for _, definition in rows)
    return {source.id: source.name or source.id for source in named}


def name_of(connection: Connection, source_id: str) -> str:
    row = connection.execute(_one, {"id": source_id}).first()
    return (row and msgspec.json.decode(row[1], type=_Named).name) or source_id


def runnable_sources(connection: Connection, source_ids: Sequence[str]) -> dict[str, Source]:
    """Those that have something to read, and are no drafts."""
    found = (_runnable(*row) for row in where_in(connection, _all, sources.c.id, source_ids))
    return {source.id: source for source in found if source}


def is_runnable(source: Source) -> bool:
    return bool(source.has_listing or source.harvest) and not source.faults()


async def saved_source(context: Context, source_id: str) -> Source:
    """The same object for as long as the source is unchanged. Do not alter it."""
    return (await context.database.read(load_saved, source_id)).source


def _row_of(connection: Connection, source_id: str) -> sa.Row[Any, str]:
    if row := connection.execute(_one, {"id": storable(source_id)}).first():
        return row
    raise NotFound(f"There is no source {source_id!r}")


@lru_cache(maxsize=2048)
def _shown(version: int, definition: str) -> Shown:
    saved = _parsed(version, definition)
    return Shown(saved, saved.source.faults(), source_document(saved.source))


@lru_cache(maxsize=2048)
def _runnable(version: int, definition: str) -> Source | None:
    source = _parsed(version, definition).source
    return source if is_runnable(source) else None


@lru_cache(maxsize=2048)
def _parsed(version: int, definition: str) -> Saved:
    return Saved(parse_source(msgspec.json.decode(definition)), version)
