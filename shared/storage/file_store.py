"""The store as a folder."""

import asyncio
import errno
import os
import sys
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from accessio.shared.errors import DISK_FAULTS, NotFound, Unavailable
from accessio.shared.processes.batching import Batcher
from accessio.shared.storage.store import Store, check_key

T = TypeVar("T")

CHUNK_BYTES = 1 << 20
PLACING_THREADS = 4
FILES_A_TURN = 32
_OUTAGES = DISK_FAULTS | {errno.EACCES}


class FileStore(Store):
    def __init__(self, root: Path) -> None:
        self.root = root
        # Inside the store, so that a spooled file is linked into place and not copied.
        super().__init__(root / ".spool")
        self._folders = {root}
        self._placing = Batcher(partial(_in_thread, self._place), PLACING_THREADS, FILES_A_TURN)

    async def put(self, key: str, data: bytes) -> bool:
        return all(await _in_thread(self._write, {key: data}))

    async def put_many(self, objects: Mapping[str, bytes]) -> None:
        await _in_thread(self._write, objects)

    async def put_file(self, key: str, path: Path) -> bool:
        return await self._placing.do((path, self._path(key)))

    async def replace_file(self, key: str, path: Path) -> None:
        def replace() -> None:
            self._make_folder((target := self._path(key)).parent)
            sync([path])
            with self.spool() as link:
                os.link(path, link)
                link.replace(target)
            sync([target.parent])

        await _in_thread(replace)

    async def stream(
        self, key: str, start: int = 0, end: int | None = None
    ) -> AsyncIterator[bytes]:
        async with self.local(key) as path:
            with path.open("rb", buffering=0) as file:
                size = os.fstat(file.fileno()).st_size
                stop = size if end is None else min(end, size)
                for offset in range(start, stop, CHUNK_BYTES):
                    length = min(CHUNK_BYTES, stop - offset)
                    yield await _in_thread(os.pread, file.fileno(), length, offset)

    @asynccontextmanager
    async def local(self, key: str) -> AsyncIterator[Path]:
        path = self._path(key)
        if not path.is_file():
            raise NotFound(f"The store has no {key}")
        yield path

    async def size(self, key: str) -> int | None:
        path = self._path(key)
        return path.stat().st_size if path.is_file() else None

    async def delete(self, key: str) -> None:
        def remove() -> None:
            with suppress(FileNotFoundError):
                self._path(key).unlink()
                sync([self._path(key).parent])

        await _in_thread(remove)

    async def keys(self, folder: str = "") -> AsyncIterator[str]:
        top = self._path(folder.rstrip("/")) if folder else self.root
        for parent, _, names in os.walk(top):
            if Path(parent) != self.spool_folder:
                start = "".join(f"{part}/" for part in Path(parent).relative_to(self.root).parts)
                for name in names:
                    yield start + name
                await asyncio.sleep(0)

    def size_if_untouched(self, key: str, since: float) -> int | None:
        """Of a file that nothing has written, replaced or renamed from then on."""
        try:
            # Without pathlib, which takes five times as long as the call.
            status = os.stat(f"{self.root}/{check_key(key)}")  # noqa: PTH116
        except OSError:
            return None
        return status.st_size if max(status.st_ctime, status.st_mtime) < since else None

    def _path(self, key: str) -> Path:
        return self.root / check_key(key)

    def _write(self, objects: Mapping[str, bytes]) -> list[bool]:
        with ExitStack() as spool:
            moves = [(spool.enter_context(self.spool()), self._path(key)) for key in objects]
            # All are written before any is synced, so that they share the disk's bookkeeping.
            for (path, _), data in zip(moves, objects.values(), strict=True):
                _write_new(path, data)
            sync(path for path, _ in moves)
            created = [self._link(*move) for move in moves]
        sync({target.parent for _, target in moves})
        return created

    def _place(self, moves: list[tuple[Path, Path]]) -> list[bool | Exception]:
        created: list[bool | Exception] = []
        folders = set()
        for path, target in moves:
            try:
                sync([path], keep_cached=False)
                created.append(self._link(path, target))
                folders.add(target.parent)
            except OSError as error:
                created.append(_explained(error))
        sync(folders)
        return created

    def _link(self, path: Path, target: Path) -> bool:
        """A link, unlike a rename, refuses to replace. The caller syncs the file and folder."""
        try:
            return self._link_in_folder(path, target)
        except FileNotFoundError:
            # A library's own systems may take delivered folders away.
            self._folders = {self.root}
            return self._link_in_folder(path, target)

    def _link_in_folder(self, path: Path, target: Path) -> bool:
        self._make_folder(target.parent)
        try:
            os.link(path, target)
        except FileExistsError:
            return False
        return True

    def _make_folder(self, folder: Path) -> None:
        if folder not in self._folders:
            self._make_folder(folder.parent)
            folder.mkdir(exist_ok=True)
            sync([folder.parent])
            self._folders.add(folder)


def _write_new(path: Path, data: bytes) -> None:
    # Few system calls: each one hands the interpreter to another thread and waits to get it back.
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
    try:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(descriptor, rest) :]
    finally:
        os.close(descriptor)


def sync(paths: Iterable[Path], *, keep_cached: bool = True) -> None:
    """Flush files or folders to the disk. Bulk that stays cached would push the database out."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
            if not keep_cached and sys.platform == "linux":
                os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)
        finally:
            os.close(descriptor)


async def _in_thread(work: Callable[..., T], *args: Any) -> T:
    try:
        return await asyncio.get_running_loop().run_in_executor(None, work, *args)
    except OSError as error:
        raise _explained(error) from None


def _explained(error: OSError) -> Exception:
    if error.errno in _OUTAGES:
        return Unavailable(f"The store cannot be used: {error.strerror}")
    return error
