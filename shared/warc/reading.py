"""Reads WARC files of any crawler as a stream, gzipped or plain.

FastWARC and warcio take a file that is cut off within its last record for a whole one.
"""

import io
from collections.abc import Iterator
from typing import IO

from isal import isal_zlib
from msgspec import Struct

from accessio.shared.errors import BadInput
from accessio.shared.fetching import Body, Response
from accessio.shared.fetching.bodies import PIECE
from accessio.shared.fetching.exchange import parse_head
from accessio.shared.text.w3c_time import parse_time

LONGEST_HEAD = 1 << 20


class DamagedWarc(BadInput):
    """The message reads on from a file's name."""


class Record(Struct):
    headers: dict[str, str]  # names in lower case
    http_head: bytes  # empty unless the block is an HTTP message
    body: Body  # the rest of the block, as far as it was kept
    body_size: int
    offset: int  # of its gzip member
    length: int

    @property
    def kind(self) -> str:
        return self.headers.get("warc-type", "")

    @property
    def url(self) -> str:
        return self.headers.get("warc-target-uri", "").removeprefix("<").removesuffix(">")

    @property
    def started(self) -> float:
        if (moment := parse_time(self.headers.get("warc-date"))) is None:
            raise DamagedWarc(f"has a record without a date at byte {self.offset}")
        return moment

    def response(self) -> Response:
        """As the fetcher gave it: `content` is decoded. Without an HTTP head the status is 0."""
        words = self.http_head[:40].split()
        status = int(words[1]) if len(words) > 1 and words[1].isdigit() else 0
        headers = parse_head(self.http_head)
        return Response(
            self.url, status, headers, self.body, self.http_head, self.started, 0, wire=True
        )


def read_record(member: bytes) -> Record:
    """The record that an index entry's offset and length locate."""
    for record in read_records(io.BytesIO(member)):
        return record
    raise DamagedWarc("has no record at this place")


def read_records(file: IO[bytes], keep: int | None = None) -> Iterator[Record]:
    """From the file's position on. With `keep`, only so many bytes of each body are kept."""
    source = _Source(file)
    while source.find_record():
        offset = source.position
        if not source.starts_with(b"WARC/"):
            raise DamagedWarc(f"is not a WARC file, or is damaged at byte {offset}")
        headers = parse_head(source.head(LONGEST_HEAD))
        declared = headers.get("content-length", "")
        if not (declared.isascii() and declared.isdigit() and len(declared) < 19):
            raise DamagedWarc(f"has a record without a length at byte {offset}")
        size, http_head = int(declared), b""
        if size and headers.get("content-type", "").startswith("application/http"):
            http_head = source.head(min(size, LONGEST_HEAD))
        body, size = Body(), size - len(http_head)
        for piece in source.take(size):
            if keep is None:
                body.write(piece)
            elif body.size < keep:
                body.write(piece[: keep - body.size])
        source.end_record()
        yield Record(headers, http_head, body, size, offset, source.position - offset)


class _Source:
    """Decompressed bytes, and the place in the file of the member that they come from."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._read = file.tell()
        self._raw = b""
        self._data = b""
        self._at = 0
        self._member: isal_zlib.Decompress | None = None
        self._member_start = self._read
        self._refill()
        self._gzipped = self._raw.startswith(b"\x1f\x8b")

    @property
    def position(self) -> int:
        if not self._gzipped:
            return self._read - len(self._raw) - len(self._data) + self._at
        inside = self._member is not None or self._at < len(self._data)
        return self._member_start if inside else self._read - len(self._raw)

    def find_record(self) -> bool:
        while True:
            self._skip_line_ends()
            if self._at < len(self._data):
                return True
            if not self._more():
                return False

    def end_record(self) -> None:
        """Read to the end of the member, so that its checksum is verified."""
        self._skip_line_ends()
        while self._at == len(self._data) and self._member is not None:
            self._more()
            self._skip_line_ends()

    def starts_with(self, prefix: bytes) -> bool:
        while len(self._data) - self._at < len(prefix) and self._more():
            pass
        return self._data.startswith(prefix, self._at)

    def head(self, most: int) -> bytes:
        """Up to and with the first blank line, or `most` bytes."""
        while True:
            stop = self._at + most
            crlf = self._data.find(b"\n\r\n", self._at, stop)
            lf = self._data.find(b"\n\n", self._at, stop if crlf < 0 else crlf + 1)
            if lf >= 0 or crlf >= 0 or len(self._data) >= stop:
                stop = lf + 2 if lf >= 0 else crlf + 3 if crlf >= 0 else stop
                head, self._at = self._data[self._at : stop], stop
                return head
            self._must_have_more()

    def take(self, size: int) -> Iterator[bytes]:
        while size:
            if self._at == len(self._data):
                self._must_have_more()
            piece = self._data[self._at : self._at + size]
            self._at += len(piece)
            size -= len(piece)
            yield piece

    def _skip_line_ends(self) -> None:
        while self._at < len(self._data) and self._data[self._at] in b"\r\n":
            self._at += 1

    def _must_have_more(self) -> None:
        if not self._more():
            raise DamagedWarc(f"is cut off in the record at byte {self._member_start}")

    def _refill(self) -> None:
        # Small reads: what is left over is copied once for each member.
        self._raw = self._file.read(1 << 16)
        self._read += len(self._raw)

    def _more(self) -> bool:
        if not self._raw:
            self._refill()
        if not self._raw and self._member is None:
            return False
        if self._gzipped:
            data = self._inflate()
        else:
            data, self._raw = self._raw, b""
        self._data, self._at = self._data[self._at :] + data, 0
        return True

    def _inflate(self) -> bytes:
        if self._member is None:
            self._member = isal_zlib.decompressobj(31)
            self._member_start = self._read - len(self._raw)
        member = self._member
        try:
            data: bytes = member.decompress(self._raw, PIECE)
        except isal_zlib.error:  # type: ignore[misc]
            raise DamagedWarc(f"is damaged at byte {self._member_start}") from None
        if member.eof:
            self._raw, self._member = member.unused_data, None
        elif not data and not self._raw:
            raise DamagedWarc(f"is cut off in the record at byte {self._member_start}")
        else:
            self._raw = member.unconsumed_tail
        return data
