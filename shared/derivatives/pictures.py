"""Draws thumbnails. These functions run in child processes."""

import io
from contextlib import closing

import pypdfium2 as pdfium
from PIL import Image, ImageOps

from accessio.shared.derivatives.drawable import PICTURES
from accessio.shared.files.formats import BadFile
from accessio.shared.pdf.reading import opened
from accessio.shared.records.captures import PDF

WIDTH, TALLEST = 500, 1000


def draw_thumbnail(path: str, media_type: str) -> bytes:
    if media_type == PDF:
        with opened(path) as document, closing(document[0]) as page:
            return page_thumbnail(page)
    try:
        with Image.open(path, formats=[PICTURES[media_type]]) as picture:
            picture.thumbnail((WIDTH, TALLEST))
            shown = ImageOps.exif_transpose(picture).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        raise BadFile("is a damaged picture, or too large") from None
    return _jpeg(Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown))


def page_thumbnail(page: pdfium.PdfPage) -> bytes:
    width, height = page.get_size()
    scale = min((WIDTH - 0.1) / max(width, 1), TALLEST / max(height, 1))  # sizes are rounded up
    with closing(page.render(scale=scale, rev_byteorder=True)) as bitmap:
        return _jpeg(bitmap.to_pil())


def _jpeg(picture: Image.Image) -> bytes:
    picture.convert("RGB").save(saved := io.BytesIO(), "JPEG", quality=75)
    return saved.getvalue()
