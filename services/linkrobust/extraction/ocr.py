"""Reads a page that is only a picture, by Tesseract."""

import ctypes
import io
from contextlib import closing

import pypdfium2
import pypdfium2_raw as pdfium

from accessio.services.linkrobust.extraction.found import Box, FoundLink
from accessio.services.linkrobust.extraction.page_text import PageText
from accessio.services.linkrobust.extraction.printed import printed_links
from accessio.shared.pdf.reading import opened
from accessio.shared.pdf.tesseract import run_tesseract

DOTS_PER_INCH = 300
LONGEST_SIDE = 5000
SECONDS = 120


def read_picture(path: str, number: int, program: str, languages: str) -> list[FoundLink]:
    """Tesseract answers with a PDF of invisible text, so the usual rules apply to it."""
    with opened(path) as document, closing(document[number - 1]) as page:
        scale = min(DOTS_PER_INCH / 72, LONGEST_SIDE / max(*page.get_size(), 1))
        picture = io.BytesIO()
        with closing(page.render(scale=scale, grayscale=True)) as bitmap:
            bitmap.to_pil().save(picture, "PPM")
        recognised = _recognise(picture.getvalue(), round(scale * 72), program, languages)
        with opened(recognised) as overlay:
            text = PageText(pdfium.FPDF_LoadPage(overlay, 0), number)
            with closing(text):
                links = [link for link, _ in printed_links(text, lambda _: None)]
            size = overlay.get_page_size(0)
        for link in links:
            link.found_by = "ocr"
            link.boxes = [_on_page(page, box, *size) for box in link.boxes]
    return links


def _recognise(picture: bytes, resolution: int, program: str, languages: str) -> bytes:
    as_pdf = ("-c", "textonly_pdf=1", "pdf")
    return run_tesseract(program, picture, resolution, languages, *as_pdf, seconds=SECONDS)


def _on_page(page: pypdfium2.PdfPage, box: Box, width: float, height: float) -> Box:
    """From the upright picture to the page's own coordinates, which may be turned or cropped."""
    x, y = ctypes.c_double(), ctypes.c_double()
    frame = (0, 0, round(width * 10), round(height * 10), 0)
    corners = []
    for across, up in ((box.left, box.bottom), (box.right, box.top)):
        pdfium.FPDF_DeviceToPage(page, *frame, round(across * 10), round((height - up) * 10), x, y)
        corners.append((round(x.value, 2), round(y.value, 2)))
    xs, ys = zip(*corners, strict=True)
    return Box(box.page, min(xs), min(ys), max(xs), max(ys))
