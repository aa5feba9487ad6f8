"""The text of a PDF's first page, for templates."""

import io
import math
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from accessio.shared.pdf.reading import Pdf, opened, page_text

_WORD_GAP = 0.15  # of the type's size
_BREAK_HYPHEN = 2


def first_page_text(pdf: Pdf) -> str:
    """The first page's lines in the order of their places on the page."""
    with opened(pdf) as document, closing(document[0]) as page:
        text = _by_pdfplumber(document)
        # pdfplumber writes "(cid:12)" for, or leaves out, letters that PDFium can often name.
        if "(cid:" in text or 2 * _letters(text) < _letters(page_text(page)):
            return by_pdfium(page)
        return text


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _by_pdfplumber(document: pdfium.PdfDocument) -> str:
    import pdfplumber

    # PDFium copies the page out, so pdfplumber meets no damage, encryption or long page tree.
    first = io.BytesIO()
    with closing(pdfium.PdfDocument.new()) as excerpt:
        excerpt.import_pages(document, [0])
        excerpt.save(first)
    try:
        with pdfplumber.open(first) as layout:
            return layout.pages[0].extract_text(x_tolerance_ratio=_WORD_GAP)
    except Exception:  # it fails in many ways on odd fonts, colours and page sizes
        return ""


def by_pdfium(page: pdfium.PdfPage) -> str:
    """PDFium's letters, put into words and lines by the same rules."""
    import pdfplumber

    with closing(page.get_textpage()) as text:
        letters = list(_placed_letters(text, page.get_rotation()))
    lines: str = pdfplumber.utils.text.extract_text(letters, x_tolerance_ratio=_WORD_GAP)
    # A rare character comes as two halves.
    return lines.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _placed_letters(text: pdfium.PdfTextPage, rotation: int) -> Iterator[dict[str, Any]]:
    for index in range(text.count_chars()):
        if raw.FPDFText_IsGenerated(text, index):
            continue
        code = raw.FPDFText_GetUnicode(text, index)
        letter = chr(code) if 32 <= code < 0x110000 else "\ufffd"
        left, bottom, right, top = text.get_charbox(index, loose=True)
        for _ in range(rotation // 90):
            left, bottom, right, top = bottom, -right, top, -left
        angle = raw.FPDFText_GetCharAngle(text, index) + math.radians(rotation)
        yield {
            "text": "-" if code == _BREAK_HYPHEN else " " if code in (9, 10, 13) else letter,
            "x0": left, "x1": right, "top": -top, "doctop": -top, "bottom": -bottom,
            "size": top - bottom, "upright": math.cos(angle) > 0.7,
        }  # fmt: skip
