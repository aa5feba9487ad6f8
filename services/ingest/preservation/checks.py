"""Reads stored files back, and says what is wrong with them."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from accessio.shared.errors import NotFound
from accessio.shared.manifests import keys as manifest_keys
from accessio.shared.manifests import sealing
from accessio.shared.processes.batching import each_at_once
from accessio.shared.storage.checksums import sha256_of
from accessio.shared.storage.file_store import FileStore
from accessio.shared.storage.inventory import Expected
from accessio.shared.storage.store import Store

# Fewer than the threads that the rest of the process needs for its own files.
AT_ONCE = 4

Problem = Literal["missing", "damaged", "unreadable"]


class Finding(NamedTuple):
    file: Expected
    problem: Problem | None
    sha256: str = ""
    size: int = 0

    def __str__(self) -> str:
        return f"{self.file.key} is {self.problem} ({self.file.subject})"


async def check_files(
    store: Store, files: Sequence[Expected], sound_at: float | None = None
) -> list[Finding]:
    """Where all were known to be sound at some time, those untouched since are not read."""
    spared = []
    if sound_at and isinstance(store, FileStore):
        spared = _untouched(store, files, sound_at)
    keys = {finding.file.key for finding in spared}
    unread = [file for file in files if file.key not in keys]
    return spared + await each_at_once(lambda file: check_file(store, file), unread, AT_ONCE)


def _untouched(store: FileStore, files: Sequence[Expected], since: float) -> list[Finding]:
    # The others are read for their digest, which is yet to be noted.
    known = (f for f in files if f.sha256 or f.key.startswith(f"{manifest_keys.FOLDER}/"))
    sizes = ((file, store.size_if_untouched(file.key, since)) for file in known)
    return [Finding(file, None, size=size) for file, size in sizes if size]


async def check_file(store: Store, file: Expected) -> Finding:
    try:
        async with store.local(file.key) as path:
            return await asyncio.to_thread(_examine, path, file)
    except NotFound:
        return Finding(file, "missing")


def _examine(path: Path, file: Expected) -> Finding:
    try:
        sha256, size = sha256_of(path), path.stat().st_size
        whole = sha256 == file.sha256 if file.sha256 else _looks_whole(path, file)
    except FileNotFoundError:
        return Finding(file, "missing")
    except OSError:
        return Finding(file, "unreadable")
    return Finding(file, None if whole and file.size in (None, size) else "damaged", sha256, size)


def _looks_whole(path: Path, file: Expected) -> bool:
    """By the checksums that the file carries, if any."""
    if not file.key.endswith((".warc.gz", ".jsonl.gz")):
        if not file.key.startswith(f"{manifest_keys.FOLDER}/"):
            return True
        return sealing.is_whole(text := path.read_bytes()) and file.phrase in text
    return sealing.is_whole_gzip(path)
