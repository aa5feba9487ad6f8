"""A page as a picture, with its links highlighted and numbered. Runs in a child process."""

import io
from contextlib import closing
from pathlib import Path

from PIL import ImageDraw, ImageFont

from accessio.services.linkrobust.extraction.found import Box
from accessio.shared.pdf.reading import opened

LONGER_SIDE = 1500
_COLOURS = {"good": (30, 130, 70), "busy": (29, 79, 145), "bad": (190, 50, 35)}


def highlighted(path: Path, number: int, links: list[tuple[int, str, list[Box]]]) -> bytes:
    """`links` are each a label, a key of `_COLOURS`, and lines on this page."""
    with opened(path) as document, closing(document[number - 1]) as page:
        bitmap = page.render(scale=LONGER_SIDE / max(*page.get_size(), 1))
        picture, place = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page).to_bitmap
        pen, font = ImageDraw.Draw(picture, "RGBA"), ImageFont.load_default(16)
        for label, tone, boxes in links:
            for box in boxes:
                xs, ys = zip(place(box.left, box.bottom), place(box.right, box.top), strict=True)
                pen.rectangle(
                    (min(xs) - 2, min(ys), max(xs) + 2, max(ys)),
                    (*_COLOURS[tone], 45),
                    _COLOURS[tone],
                )
                if box is boxes[0]:
                    at = (max(min(xs) - 6, 34), min(ys))
                    left, top, right, bottom = pen.textbbox(at, str(label), font, "rm")
                    pen.rounded_rectangle(
                        (left - 4, top - 4, right + 4, bottom + 4), 5, _COLOURS[tone]
                    )
                    pen.text(at, str(label), "white", font, "rm")
    written = io.BytesIO()
    picture.save(written, "PNG", compress_level=3)
    return written.getvalue()
