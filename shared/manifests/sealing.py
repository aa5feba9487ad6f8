"""Manifests carry their own checksums: a record's or source's in its JSON, the others' in gzip."""

import gzip
import hashlib
import zlib
from pathlib import Path
from typing import Any

import msgspec

from accessio.shared.errors import BadInput

FORMAT = 2

Manifest = dict[str, Any]

_SEAL = b'{\n "checksum": "%s",\n'
_SEAL_BYTES = len(_SEAL % bytes(64))


def is_whole(text: bytes) -> bool:
    return text == _sealed(text[_SEAL_BYTES:])


def decode(text: bytes, key: str) -> Manifest | None:
    """None if it is damaged."""
    if not is_whole(text):
        return None
    manifest: Manifest = msgspec.json.decode(text)
    require_known_format(manifest["format"], key)
    return manifest


def require_known_format(number: int, key: str) -> None:
    if number > FORMAT:
        raise BadInput(f"{key} was written by a newer Accessio than this one. Upgrade Accessio.")


def encode(content: Manifest) -> bytes:
    text = msgspec.json.format(msgspec.json.encode({"format": FORMAT, **content}), indent=1)
    return _sealed(text.removeprefix(b"{\n") + b"\n")


def _sealed(rest: bytes) -> bytes:
    """The second line has the SHA-256 of all that follows it."""
    return _SEAL % hashlib.sha256(rest).hexdigest().encode() + rest


def is_whole_gzip(path: Path) -> bool:
    try:
        with gzip.open(path) as file:
            while file.read(1 << 20):
                pass
            return file.tell() > 0
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return False
