"""A store's own word on whose it is, and how far along: small files in `installation/`."""

import re
from collections.abc import Collection
from typing import NamedTuple

import msgspec

from accessio.shared.manifests.sealing import FORMAT
from accessio.shared.storage.store import Store

FOLDER = "installation"
MOVED_KEY = f"{FOLDER}/moved"

_KEY = re.compile(rf"{FOLDER}/(\d{{12}})-([0-9a-f]{{32}})\.json")


class Mark(NamedTuple):
    position: int
    installation: str

    @property
    def key(self) -> str:
        return f"{FOLDER}/{self.position:012d}-{self.installation}.json"

    def file(self, delivery_folder: str) -> dict[str, bytes]:
        return {self.key: msgspec.json.encode(_Content(delivery_folder, FORMAT))}


class Marks(NamedTuple):
    all: list[Mark]  # the latest last
    moved: bool

    @property
    def latest(self) -> Mark | None:
        return self.all[-1] if self.all else None


class _Content(msgspec.Struct):
    delivery_folder: str
    format: int


def is_mark(key: str) -> bool:
    return key == MOVED_KEY or bool(_KEY.fullmatch(key))


async def marks_in(store: Store) -> Marks:
    keys = [key async for key in store.keys(FOLDER)]
    named = filter(None, map(_KEY.fullmatch, keys))
    return Marks(sorted(Mark(int(found[1]), found[2]) for found in named), MOVED_KEY in keys)


async def delivery_folder(store: Store, marks: Collection[Mark]) -> str | None:
    """None if no mark can be read."""
    for mark in marks:
        try:
            return msgspec.json.decode(await store.get(mark.key), type=_Content).delivery_folder
        except ValueError:
            continue
    return None
