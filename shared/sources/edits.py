"""What each edit of a source touched."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.shared.db.tables.sources import source_versions

_v = source_versions.c


class Definition(NamedTuple):
    saved_at: float
    keys: dict[str, Any]  # with its secrets


class SourceEdit(NamedTuple):
    at: float
    keys: set[str]  # at the top level, whose values it changed


def definitions_of(connection: Connection, source_id: str) -> list[Definition]:
    """Oldest first."""
    query = sa.select(_v.created_at, _v.definition).filter_by(source_id=source_id)
    return [Definition(*row) for row in connection.execute(query.order_by(_v.version))]


def edits_in(definitions: Sequence[Definition]) -> Iterator[SourceEdit]:
    for (_, old), (at, new) in pairwise(definitions):
        yield SourceEdit(at, {key for key in {*old, *new} if old.get(key) != new.get(key)})
