"""Derivatives in the store, in a folder that is named after their original's checksum."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from accessio.shared.errors import NotFound
from accessio.shared.records.captures import document_key
from accessio.shared.storage.store import Store

TEXT = "text.json.gz"
THUMBNAIL = "thumbnail.jpg"
COPY = "copy.pdf"


def derivative_key(sha256: str, name: str) -> str:
    return f"{_folder(sha256)}/{name}"


async def kept(store: Store, sha256: str, name: str) -> bytes | None:
    try:
        return await store.get(derivative_key(sha256, name))
    except NotFound:
        return None


async def keep(store: Store, sha256: str, made: Mapping[str, bytes]) -> None:
    await store.put_many({derivative_key(sha256, name): data for name, data in made.items()})
    await _remove_if_orphaned(store, sha256)


async def replace(store: Store, sha256: str, name: str, spooled: Path) -> None:
    await store.replace_file(derivative_key(sha256, name), spooled)
    await _remove_if_orphaned(store, sha256)


async def delete_with_derivatives(store: Store, key: str) -> None:
    """Of any key: only an original has derivatives."""
    await store.delete(key)
    if key == document_key(sha256 := PurePosixPath(key).stem):
        await _remove_if_orphaned(store, sha256)


async def _remove_if_orphaned(store: Store, sha256: str) -> None:
    """A takedown deletes the original first, so this also catches what was made meanwhile."""
    if await store.size(document_key(sha256)) is None:
        for key in [key async for key in store.keys(_folder(sha256))]:
            await store.delete(key)


def _folder(sha256: str) -> str:
    return f"derivatives/{sha256[:2]}/{sha256}"
