"""Tells the pages whose words are only in a picture."""

import ctypes
from collections.abc import Iterator
from typing import Any

import pypdfium2_raw as pdfium

# A scan often carries a line or two of real text: a page number, a download stamp.
STAMP_CHARACTERS = 300


def is_scanned(page: Any, text: str) -> bool:
    """`page` is PDFium's own handle, and `text` what it reads there."""
    if len(text) > STAMP_CHARACTERS:
        return is_garbled(text)
    area = pdfium.FPDF_GetPageWidthF(page) * pdfium.FPDF_GetPageHeightF(page)
    pictures = drawn(page, pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_FORM)
    pictured = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    if text.strip():
        return bool(pictured > 0.7 * area and _looks_like_print(page))
    # Text that was turned into outlines is many small drawings.
    return bool(pictured or pdfium.FPDFPage_CountObjects(page) > 10)


def drawn(page: Any, *kinds: int) -> Iterator[tuple[float, float, float, float]]:
    """Left, bottom, right and top of what the page draws."""
    edges = [ctypes.c_float() for _ in range(4)]
    for index in range(pdfium.FPDFPage_CountObjects(page)):
        thing = pdfium.FPDFPage_GetObject(page, index)
        if pdfium.FPDFPageObj_GetType(thing) in kinds:
            pdfium.FPDFPageObj_GetBounds(thing, *edges)
            yield edges[0].value, edges[1].value, edges[2].value, edges[3].value


def is_garbled(text: str) -> bool:
    """Fonts without a table of characters give control codes for letters."""
    sample = text[:200]
    return sum(map(sample.count, "\x01\x03\x04\x05\x06\x07\x08\x0f\x10\x11\ufffd")) > 20


def _looks_like_print(page: Any) -> bool:
    """Mostly paper, with ink on it, and so not a photograph or a slide's background."""
    side = 64
    bitmap = pdfium.FPDFBitmap_CreateEx(side, side, pdfium.FPDFBitmap_Gray, None, 0)
    try:
        pdfium.FPDFBitmap_FillRect(bitmap, 0, 0, side, side, 0xFFFFFFFF)
        pdfium.FPDF_RenderPageBitmap(bitmap, page, 0, 0, side, side, 0, 0)
        shades = ctypes.string_at(pdfium.FPDFBitmap_GetBuffer(bitmap), side * side)
    finally:
        pdfium.FPDFBitmap_Destroy(bitmap)
    return sum(shade > 170 for shade in shades) > 0.85 * len(shades)
