"""What was last made of a source's long listing, for a run that meets the very same input.

Only parsing and templating are spared. Every row is still compared with what is held.
"""

import hashlib
import time
import zlib
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from accessio import __version__
from accessio.shared.db.tables.sources import listing_memos
from accessio.shared.db.upsert import upsert

T = TypeVar("T")

KEPT_SECONDS = 7 * 24 * 3600

_m = listing_memos.c


class Memo(Generic[T]):
    """A source has one for each `subject`. `inputs` are all that the result depends on."""

    def __init__(self, kind: type[T], source_id: str, subject: str, inputs: object) -> None:
        self._kind, self._place = kind, {"source_id": source_id, "subject": subject}
        fields = getattr(kind, "__struct_fields__", ())
        self._digest = hashlib.sha256(
            msgspec.msgpack.encode([__version__, fields, inputs])
        ).digest()
        self._packed: list[bytes] = []
        self._is_new = False

    def recall(self, connection: Connection) -> bool:
        kept = sa.select(_m.parts).filter_by(digest=self._digest, **self._place)
        if parts := connection.scalar(kept.where(_is_recent())):
            self._packed = msgspec.msgpack.decode(parts, type=list[bytes])
        return bool(parts)

    def note(self, parts: Iterable[T]) -> None:
        self._packed = [zlib.compress(msgspec.msgpack.encode(part), 1) for part in parts]
        self._is_new = True

    def parts(self) -> Iterator[T]:
        """Those recalled or noted. One at a time takes a fraction of the memory."""
        return (msgspec.msgpack.decode(zlib.decompress(p), type=self._kind) for p in self._packed)

    def save(self, tx: Connection) -> None:
        if self._is_new:
            parts = msgspec.msgpack.encode(self._packed)
            row = {"digest": self._digest, "made_at": time.time(), "parts": parts}
            upsert(tx, listing_memos, list(self._place), [self._place | row])


def forget_memos(tx: Connection, source_id: str) -> None:
    tx.execute(listing_memos.delete().filter_by(source_id=source_id))


def forget_old_memos(tx: Connection) -> None:
    tx.execute(listing_memos.delete().where(~_is_recent()))


def _is_recent() -> sa.ColumnElement[bool]:
    return _m.made_at.between(time.time() - KEPT_SECONDS, time.time() + 60)
