"""Dump packages. Members are read by name and within limits; nothing is ever extracted."""

import bz2
import gzip
import io
import lzma
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from isal import isal_zlib

from accessio.services.harvester.repositories.entries import LARGEST_RESOURCE, Entry
from accessio.services.harvester.repositories.faulty_xml import Refused, Unreadable, Xml
from accessio.services.harvester.repositories.sitemaps import Sitemap, last_changes
from accessio.shared.fetching.bodies import BOMB_RATIO, BOMB_SIZE, PIECE
from accessio.shared.fetching.failures import readable_size
from accessio.shared.fetching.urls import redacted

LARGEST_PACKAGE = 32 << 30
LARGEST_MANIFEST = 512 << 20
LARGEST_DIRECTORY = 64 << 20
MOST_MEMBERS = 1_000_000
MANIFEST = "manifest.xml"

_COMPRESSIONS: dict[bytes, Any] = {b"\xfd7": lzma.open, b"\x1f\x8b": gzip.open, b"BZ": bz2.open}
_DAMAGE: tuple[type[Exception], ...] = (
    cast(type[Exception], isal_zlib.error),
    struct.error,
    OverflowError,
    zipfile.BadZipFile,
    tarfile.TarError,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    OSError,
    NotImplementedError,
    UnicodeError,
)


class Package:
    """A ZIP file, or a tar file with any compression."""

    def __init__(self, path: Path, url: str) -> None:
        self._path, self._url, self._name = path, url, redacted(url)
        self._allowance = max(BOMB_SIZE, path.stat().st_size * BOMB_RATIO)
        self._file = _ShortReads(io.FileIO(path))
        self._zip: zipfile.ZipFile | None = None
        self._given = 0
        self.is_whole = False

    def close(self) -> None:
        self._file.close()

    def manifest(self) -> list[Entry]:
        with self._reading():
            if self._file.read(2) == b"PK":
                self._zip = zipfile.ZipFile(self._file)
                self._within_allowance(sum(member.file_size for member in self._zip.filelist))
            for _, size, content in self._members({MANIFEST}):
                if size > LARGEST_MANIFEST:
                    raise self._too_large("has a manifest of", LARGEST_MANIFEST)
                sitemap = Sitemap(Xml(content, f"The manifest of {self._name}", size), self._url)
                entries = []
                for item in sitemap:
                    entries.append(item.entry())
                    if len(entries) > MOST_MEMBERS:
                        raise Refused(f"{self._name} lists more than {MOST_MEMBERS:,} resources.")
                self.is_whole = sitemap.is_whole
                return last_changes(entries)
        raise Refused(f"{self._name} has no {MANIFEST}.")

    def contents(self, entries: list[Entry]) -> Iterator[tuple[list[Entry], int, Iterator[bytes]]]:
        """For each member that is there: the entries that name it, its size and its bytes."""
        named: dict[str, list[Entry]] = {}
        for entry in entries:
            named.setdefault(_member_name(entry.path or ""), []).append(entry)
        with self._reading():
            for name, size, content in self._members(set(named)):
                if sharing := named.pop(name, None):
                    self._given += size * len(sharing)
                    self._within_allowance(self._given)
                    yield sharing, size, content

    def _members(self, names: set[str]) -> Iterator[tuple[str, int, Iterator[bytes]]]:
        if self._zip:
            for info in self._zip.filelist:
                if (name := _member_name(info.filename)) in names:
                    # The other methods are undone in one piece, whatever size that has.
                    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                        raise Refused(f"{self._name} is compressed by a method other than deflate.")
                    if info.flag_bits & 1:
                        raise Refused(f"{self._name} is encrypted.")
                    yield name, info.file_size, self._pieces(self._zip.open(info), info.file_size)
            return
        with self._path.open("rb") as file:
            undo = _COMPRESSIONS.get(file.peek(2)[:2])
            stream = _Metered(undo(file) if undo else file, self)
            with tarfile.open(fileobj=stream, mode="r|") as archive:  # type: ignore[call-overload]
                while member := archive.next():
                    archive.members.clear()
                    self._within_allowance(member.offset + member.size)
                    name = _member_name(member.name)
                    if name in names and member.isreg():
                        content = self._pieces(archive.extractfile(member), member.size)
                        yield name, member.size, content

    def _pieces(self, member: IO[bytes], size: int) -> Iterator[bytes]:
        if size > LARGEST_RESOURCE:
            raise self._too_large("holds a file of", LARGEST_RESOURCE)
        with self._reading():
            while size > 0 and (piece := member.read(PIECE)):
                size -= len(piece)
                yield piece

    def _within_allowance(self, size: int) -> None:
        if size > self._allowance:
            raise self._too_large("unpacks to", self._allowance)

    def _too_large(self, what: str, limit: int) -> Refused:
        return Refused(f"{self._name} {what} more than {readable_size(limit)}, the limit.")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            raise Unreadable(f"{self._name} is not a readable package ({error}).") from None


class _ShortReads(io.BufferedReader):
    """`zipfile` takes in the whole directory at once, whatever size the file claims for it."""

    def read(self, size: int | None = -1) -> bytes:
        if size and size > LARGEST_DIRECTORY:
            raise zipfile.BadZipFile(f"its directory is over {readable_size(LARGEST_DIRECTORY)}")
        return super().read(size)


class _Metered:
    """`tarfile` reads extended headers whole, before any size can be checked."""

    def __init__(self, stream: IO[bytes], package: Package) -> None:
        self._stream, self._package, self._taken = stream, package, 0

    def read(self, size: int) -> bytes:
        self._taken += size
        self._package._within_allowance(self._taken)
        return self._stream.read(size)


def _member_name(path: str) -> str:
    return path.strip().removeprefix("./").lstrip("/")
