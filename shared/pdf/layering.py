"""Lays recognised words over a copy of a scan, whose pictures stay as they are."""

import io
from collections.abc import Mapping
from contextlib import ExitStack

import pikepdf

from accessio.shared.pdf.signature import BadPdf
from accessio.shared.pdf.signatures import remove_signatures
from accessio.shared.pdf.tesseract import Layer


def write_searchable_copy(path: str, layers: Mapping[int, Layer], target: str) -> None:
    """`layers` are by the pages' indexes. A page that lay on its side or head is set upright."""
    try:
        with pikepdf.open(path) as pdf, ExitStack() as opened:
            for index, layer in layers.items():
                page = pdf.pages[index]
                words = opened.enter_context(pikepdf.open(io.BytesIO(layer.pdf)))
                page.rotate(layer.turn, relative=True)
                page.add_overlay(words.pages[0], _shown_area(page))
            remove_signatures(pdf)
            pdf.save(target, encryption=pdf.is_encrypted)
    except (pikepdf.PdfError, pikepdf.PasswordError, IndexError):
        raise BadPdf("is a PDF that cannot be copied") from None


def _shown_area(page: pikepdf.Page) -> pikepdf.Rectangle:
    crop, media = pikepdf.Rectangle(page.cropbox), pikepdf.Rectangle(page.mediabox)
    corner = max(crop.llx, media.llx), max(crop.lly, media.lly)
    return pikepdf.Rectangle(*corner, min(crop.urx, media.urx), min(crop.ury, media.ury))
