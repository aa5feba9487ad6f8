"""Which files have thumbnails. Asking loads nothing that draws."""

from collections.abc import Sequence

from accessio.shared.records.captures import PDF
from accessio.shared.records.files import File

PICTURES = {f"image/{name.lower()}": name for name in ("PNG", "JPEG", "GIF", "WEBP", "TIFF")}


def has_thumbnail(files: Sequence[File]) -> bool:
    """Whether one can be had at any time. A Word file gets one only with its reading copy."""
    return any(map(can_be_drawn, files))


def can_be_drawn(file: File) -> bool:
    return file.media_type == PDF or file.media_type in PICTURES
