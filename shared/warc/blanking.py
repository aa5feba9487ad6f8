"""Writes over records in a WARC. All others stay at their offsets, so indexes stay true."""

import struct
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from accessio.shared.warc.writing import new_record_id, warc_date

Span = tuple[int, int]  # a gzip member's offset and length

_NOTE = b"removed: taken down\r\n"
# A gzip header that a comment follows. No other member of ours begins so.
BLANK_START = b"\x1f\x8b\x08\x10\0\0\0\0\0\xff"
_EMPTY_BLOCK = b"\0\0\0\xff\xff"


def blank(warc: Path, spans: Iterable[Span], when: float) -> None:
    with warc.open("r+b") as file:
        for offset, length in spans:
            file.seek(offset)
            file.writelines(_member(length, when))


def _member(length: int, when: float) -> Iterator[bytes]:
    """A metadata record, padded with empty deflate blocks and a comment."""
    record = (
        (
            f"WARC/1.1\r\nWARC-Type: metadata\r\nWARC-Record-ID: {new_record_id()}\r\n"
            f"WARC-Date: {warc_date(when)}\r\nContent-Type: application/warc-fields\r\n"
            f"Content-Length: {len(_NOTE)}\r\n\r\n"
        ).encode()
        + _NOTE
        + b"\r\n\r\n"
    )
    end = zlib.compress(record, wbits=-15) + struct.pack("<II", zlib.crc32(record), len(record))
    blocks, rest = divmod(length - len(BLANK_START) - 1 - len(end), len(_EMPTY_BLOCK))
    assert blocks >= 0, "our records have more headers than this one"
    yield BLANK_START + b" " * rest + b"\0"
    for start in range(0, blocks, 1 << 16):
        yield _EMPTY_BLOCK * min(blocks - start, 1 << 16)
    yield end
