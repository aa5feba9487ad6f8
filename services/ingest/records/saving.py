"""Between a table's rows and structs of the same fields, with little work for each."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa
from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import Connection

from accessio.shared.db.database import Row, as_dicts

S = TypeVar("S", bound=Struct)


def as_structs(rows: Sequence[Row], kind: type[S]) -> Iterator[S]:
    return (msgspec.convert(row, kind) for row in as_dicts(rows))


def update_changed(
    tx: Connection, update: sa.Update, changes: Sequence[tuple[dict[str, Any], S, S]]
) -> None:
    """Each change is a row's key, its old state and its new one.

    Only columns that differ in some row are set, since each costs the upkeep of its indexes.
    """
    if not changes:
        return
    olds = zip(*(astuple(old) for _, old, _ in changes), strict=True)
    news = zip(*(astuple(new) for _, _, new in changes), strict=True)
    columns = zip(changes[0][1].__struct_fields__, olds, news, strict=True)
    if names := [name for name, old, new in columns if old != new]:
        rows = [key | {name: getattr(new, name) for name in names} for key, _, new in changes]
        tx.execute(update, rows)
