"""Finds the links among the words that were recognised on a scanned page."""

import ctypes
from contextlib import closing

import pypdfium2
import pypdfium2_raw as pdfium

from accessio.services.linkrobust.extraction.found import Box, FoundLink
from accessio.services.linkrobust.extraction.page_text import PageText
from accessio.services.linkrobust.extraction.printed import printed_links
from accessio.shared.pdf.reading import opened
from accessio.shared.pdf.tesseract import Layer


def links_in_layer(path: str, number: int, layer: Layer) -> list[FoundLink]:
    """The layer is a PDF of invisible text, so the usual rules apply to it."""
    with opened(layer.pdf) as overlay:
        with closing(PageText(pdfium.FPDF_LoadPage(overlay, 0), number)) as text:
            links = [link for link, _ in printed_links(text, lambda _: None)]
        size = overlay.get_page_size(0)
    with opened(path) as document, closing(document[number - 1]) as page:
        for link in links:
            link.found_by = "ocr"
            link.boxes = [_on_page(page, box, layer.turn, *size) for box in link.boxes]
    return links


def _on_page(page: pypdfium2.PdfPage, box: Box, turn: int, width: float, height: float) -> Box:
    """From the upright picture to the page's own coordinates, which may be turned or cropped."""
    x, y = ctypes.c_double(), ctypes.c_double()
    frame = (0, 0, round(width * 10), round(height * 10), turn // 90)
    corners = []
    for across, up in ((box.left, box.bottom), (box.right, box.top)):
        pdfium.FPDF_DeviceToPage(page, *frame, round(across * 10), round((height - up) * 10), x, y)
        corners.append((round(x.value, 2), round(y.value, 2)))
    xs, ys = zip(*corners, strict=True)
    return Box(box.page, min(xs), min(ys), max(xs), max(ys))
