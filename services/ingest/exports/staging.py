"""Folders whose content appears whole or not at all."""

import asyncio
import fcntl
import os
import shutil
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

from accessio.shared.errors import BadInput
from accessio.shared.storage.file_store import sync

_UNFINISHED = ".unfinished-export-"


def require_empty(folder: Path, what: str) -> None:
    """A loader takes all that it finds, and so would load a withdrawn record from before."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file. Give a folder.")
    if folder.exists() and any(not path.name.startswith(_UNFINISHED) for path in folder.iterdir()):
        raise BadInput(f"{folder} is not empty. {what} needs a new folder.")


@asynccontextmanager
async def staged(folder: Path) -> AsyncIterator[Path]:
    """What is written there moves into `folder` once all of it is on disk."""
    folder.mkdir(parents=True, exist_ok=True)
    for abandoned in list(folder.glob(f"{_UNFINISHED}*")):
        if not _is_in_use(abandoned):
            shutil.rmtree(abandoned, ignore_errors=True)
    with (
        tempfile.TemporaryDirectory(prefix=_UNFINISHED, dir=folder) as temporary,
        locked(temporary),
    ):
        yield (staging := Path(temporary))
        await asyncio.to_thread(sync, list(staging.rglob("*")))
        for path in list(staging.iterdir()):
            path.replace(folder / path.name)
    sync([folder])


@contextmanager
def locked(folder: Path | str) -> Iterator[None]:
    """Raises `BlockingIOError` while a living process has it."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _is_in_use(folder: Path) -> bool:
    with suppress(OSError), locked(folder):
        return False
    return True
