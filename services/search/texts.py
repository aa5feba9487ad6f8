"""Reads the text of a file. These functions run in child processes."""

import io
import os
import textwrap
from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from accessio.services.search.entries import Page
from accessio.services.search.words import tidied
from accessio.shared.files.text import comparable_lines
from accessio.shared.pdf.reading import each_page, opened, page_text
from accessio.shared.pdf.tesseract import run_tesseract
from accessio.shared.records.captures import PDF

PASSAGE_CHARACTERS = 3000
# A scan may carry a page number or a stamp as text.
SCAN_CHARACTERS = 100
DOTS_PER_INCH = 300
LONGEST_SIDE = 5000
OCR_SECONDS = 120
OCR_NICENESS = 10


def read_pages(path: str, media_type: str) -> list[Page]:
    if media_type == PDF:
        with opened(path) as document:
            return [_page(page) for page in each_page(document)]
    whole = tidied(" ".join(comparable_lines(path, media_type)))
    passages = textwrap.wrap(whole, PASSAGE_CHARACTERS, break_on_hyphens=False)
    return [Page(passage) for passage in passages or [""]]


def _page(page: pdfium.PdfPage) -> Page:
    text = tidied(page_text(page))
    pictures = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
    return Page(text, len(text) < SCAN_CHARACTERS and next(pictures, None) is not None)


def recognise(path: str, index: int, program: str, languages: str) -> str:
    """What Tesseract reads on one page."""
    os.nice(max(OCR_NICENESS - os.nice(0), 0))
    picture = io.BytesIO()
    with opened(path) as document, closing(document[index]) as page:
        scale = min(DOTS_PER_INCH / 72, LONGEST_SIDE / max(*page.get_size(), 1))
        with closing(page.render(scale=scale, grayscale=True)) as bitmap:
            bitmap.to_pil().save(picture, "PPM")
    text = run_tesseract(
        program, picture.getvalue(), round(scale * 72), languages, seconds=OCR_SECONDS
    )
    return tidied(text.decode(errors="replace").replace("-\n", ""))
