"""File names and folders that are safe on every system, whatever was scraped."""

import re
from functools import lru_cache

from accessio.shared.text.file_names import safe_name

MAX_BYTES = 150  # leaves room for a suffix, where two records want one name
MAX_FOLDERS = 12

_UNSAFE_IN_VALUE = re.compile(r"[^\w.\u0300-\u036f\u0900-\u0dff-]+")
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def safe_value(text: str) -> str:
    """A scraped value as part of a name."""
    if text.isalnum():
        return text
    text = _UNSAFE_IN_VALUE.sub("_", text.replace("'", "").replace("’", ""))
    return re.sub(r"\.{2,}", ".", text).strip("_")


def pdf_name(name: str) -> str:
    """Empty if nothing usable is left."""
    stem = _segment(name[:-4] if name.lower().endswith(".pdf") else name)
    return stem and stem + ".pdf"


@lru_cache(maxsize=1024)
def folder(path: str) -> str:
    segments = list(filter(None, map(_segment, re.split(r"[/\\]", path))))[:MAX_FOLDERS]
    while len("/".join(segments).encode()) > 600:
        segments.pop()
    return "/".join(["", *segments, ""])


def _segment(text: str) -> str:
    text = safe_name(text.lstrip(" ._-=+@~"), MAX_BYTES, trim=" ._-").lstrip(" ._-=+@~")
    return f"file_{text}" if _DEVICE.match(text) else text
