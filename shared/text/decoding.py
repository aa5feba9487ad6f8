"""Users' files as text."""

import re
from pathlib import Path
from urllib.parse import quote

from accessio.shared.errors import BadInput, TooLarge

_UNDECODED = re.compile("[\udc80-\udcff]+")


def decode_text(data: bytes) -> str:
    """Text as editors and spreadsheets save it: by its byte-order mark, UTF-8 or Windows-1252."""
    from bs4.dammit import UnicodeDammit

    if not data:
        return ""  # which the library would report as undecodable
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def is_utf8(word: str) -> bool:
    """Python keeps other bytes of an argument or a variable as lone surrogates."""
    return word.encode(errors="replace").decode() == word


def escape_undecoded(address: str) -> str:
    """Bytes that were decoded with `surrogateescape`, as the %XX that a server understands."""
    return _UNDECODED.sub(lambda run: quote(run[0], errors="surrogateescape"), address)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        if path.parts[:1] in (("http:",), ("https:",)):
            raise BadInput("Give a file here, not a web address. --help says which kind.") from None
        raise BadInput(f"{path}: cannot be read ({error.strerror})") from None
    if len(data) > limit:
        raise TooLarge(f"{path}: larger than the limit of {limit:,} bytes")
    return data


def read_text(path: Path, limit: int) -> str:
    return decode_text(read_bytes(path, limit))


def without_fence(text: str) -> str:
    """Text that was copied with the ``` lines around it, less those. Line numbers stay."""
    if opening := re.match(r"\s*```[\w-]*", text):
        return text[opening.end() :].rstrip().removesuffix("```")
    return text
