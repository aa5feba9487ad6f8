"""Response bodies: held in memory while small, and undone from their wire encodings."""

import hashlib
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from accessio.shared.fetching.failures import FetchError, readable_size

IN_MEMORY = 1 << 20
PIECE = 1 << 18
# Real documents stay far below this ratio once they are large; bombs reach 1,000.
BOMB_RATIO = 200
BOMB_SIZE = 64 << 20
COMPRESSED = ("gzip", "x-gzip", "deflate")


class Body:
    """Bytes in memory, which go to `path`, or to a nameless file, each time they pass 1 MB."""

    __slots__ = ("_file", "_folder", "_held", "_path", "_spilled", "size")

    def __init__(self, path: Path | None = None, folder: Path | None = None) -> None:
        self.size = self._spilled = 0
        self._path = path
        self._folder = folder
        self._held: list[bytes] = []
        self._file: IO[bytes] | None = None

    @classmethod
    def holding(cls, data: bytes) -> "Body":
        """In memory whatever its size."""
        body = cls()
        body.size, body._held = len(data), [data]
        return body

    @property
    def in_memory(self) -> bool:
        return self._file is None

    def write(self, data: bytes) -> None:
        self.size += len(data)
        self._held.append(data)
        if self.size - self._spilled > IN_MEMORY:
            self.spill()

    def spill(self) -> None:
        """Move what is in memory to the file."""
        if self._file is None:
            if self._path is None:
                self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
            else:
                self._file = self._path.open("w+b")
        # In one write: curl hands over 16 KB at a time.
        self._file.write(b"".join(self._held))
        self._file.flush()
        self._held.clear()
        self._spilled = self.size

    def read(self) -> bytes:
        if self._file is not None:
            return b"".join(self)
        if len(self._held) != 1:
            self._held = [b"".join(self._held)]
        return self._held[0]

    def head(self, size: int) -> bytes:
        if self._file is None or size > self._spilled:
            return self.read()[:size]
        return os.pread(self._file.fileno(), size, 0)

    def __iter__(self) -> Iterator[bytes]:
        if self._file is None:
            yield self.read()
            return
        for offset in range(0, self._spilled, PIECE):
            yield os.pread(self._file.fileno(), PIECE, offset)
        if self._held:
            yield b"".join(self._held)

    def digest(self, algorithm: str) -> str:
        """In hexadecimal."""
        digest = hashlib.new(algorithm)
        for data in self:
            digest.update(data)
        return digest.hexdigest()

    def disown_path(self) -> None:
        """Leave nothing at `path`. The bytes stay readable here."""
        if self._path is not None and self._file is not None:
            self._path.unlink(missing_ok=True)
        self._path = None

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        """Only the bytes go to a child process."""
        return Body.holding, (self.read(),)

    def __del__(self) -> None:
        if self._file is not None:
            self._file.close()


def dechunked(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """A chunked body without its framing, as far as the framing holds."""
    line = b""
    owed = 0
    for piece in pieces:
        at = 0
        while at < len(piece):
            if owed:
                data = piece[at : at + owed]
                at += len(data)
                owed -= len(data)
                yield data
                continue
            end = piece.find(b"\n", at)
            if end < 0:
                line = (line + piece[at:])[:64]
                break
            size = (line + piece[at:end]).partition(b";")[0].strip()
            line, at = b"", end + 1
            if size:
                try:
                    owed = int(size, 16)
                except ValueError:
                    return
                if owed <= 0:
                    return


def decompressed(pieces: Iterable[bytes], encoding: str, limit: int) -> Iterator[bytes]:
    """A body without its Content-Encoding. Labels that name no compression are ignored."""
    layers = encoding.lower().replace(",", " ").split()
    if len(layers) > 3 or {"br", "zstd", "compress"}.intersection(layers):
        raise FetchError(f"it is compressed as “{encoding}”, which was not asked for", "encoding")
    for layer in reversed(layers):
        if layer in COMPRESSED:
            pieces = _inflated(pieces, limit, bare=layer == "deflate")
    return iter(pieces)


def _inflated(pieces: Iterable[bytes], limit: int, *, bare: bool) -> Iterator[bytes]:
    stream = None
    taken = given = 0
    for piece in _with_long_first(pieces):
        taken += len(piece)
        data = b""
        while piece or len(data) == PIECE:
            if stream is None:
                wrapped = not bare or (piece[0] & 15 == 8 and int.from_bytes(piece[:2]) % 31 == 0)
                stream = zlib.decompressobj(47 if wrapped else -15)
            elif stream.eof:
                if not piece.startswith(b"\x1f"):
                    break
                stream = zlib.decompressobj(31)
            try:
                data = stream.decompress(piece, PIECE)
            except zlib.error:
                raise FetchError("its compressed content is damaged", "encoding") from None
            piece = stream.unused_data if stream.eof else stream.unconsumed_tail
            given += len(data)
            allowed = min(limit, max(BOMB_SIZE, taken * BOMB_RATIO))
            if given > allowed:
                raise FetchError(f"it unpacks to over {readable_size(allowed)}, the limit", "size")
            yield data
    if stream is not None and not stream.eof:
        raise FetchError("its compressed content was cut off", "lost", transient=True)


def _with_long_first(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, with the two that tell the formats apart in one piece."""
    rest = iter(pieces)
    first = b""
    for piece in rest:
        first += piece
        if len(first) > 1:
            break
    yield first
    yield from rest
