"""Reads the text of a file. These functions run in child processes."""

import gzip
import re
from collections.abc import Mapping
from contextlib import closing, suppress

import msgspec
import pypdfium2 as pdfium
from msgspec import Struct

from accessio.shared.derivatives.converting import WORD_FILES
from accessio.shared.derivatives.drawable import PICTURES
from accessio.shared.derivatives.keeping import TEXT, THUMBNAIL
from accessio.shared.derivatives.pictures import draw_thumbnail, page_thumbnail
from accessio.shared.files.text import plain_lines
from accessio.shared.pdf.reading import opened, page_text, page_texts
from accessio.shared.pdf.scans import is_garbled, is_scanned
from accessio.shared.pdf.tesseract import Layer
from accessio.shared.records.captures import PDF
from accessio.shared.search.words import tidied

_PASSAGE = re.compile(r"\S.{0,2999}(?= |$)|\S{3000}")


class Text(Struct):
    pages: list[str]  # or passages, of a file that has no pages
    unread: list[int] = []  # the indexes of those that are scanned, or need a reading copy

    def packed(self) -> bytes:
        return gzip.compress(msgspec.json.encode(self), 1, mtime=0)

    @staticmethod
    def unpacked(data: bytes) -> "Text":
        return msgspec.json.decode(gzip.decompress(data), type=Text)


def passages(text: str) -> list[str]:
    return _PASSAGE.findall(tidied(text)) or [""]


def read_file(path: str, media_type: str) -> dict[str, bytes]:
    """Its text and thumbnail, by their names in the store."""
    if media_type == PDF:
        return _read_pdf(path)
    pages = passages(" ".join(plain_lines(path, media_type)))
    made = {TEXT: Text(pages, [0] if media_type in WORD_FILES and not pages[0] else []).packed()}
    if media_type in PICTURES:
        made[THUMBNAIL] = draw_thumbnail(path, media_type)
    return made


def _read_pdf(path: str) -> dict[str, bytes]:
    text, made = Text([]), {}
    with opened(path) as document:
        for index in range(len(document)):
            typed, is_read = "", False
            with suppress(pdfium.PdfiumError), closing(document[index]) as page:
                typed = page_text(page)
                is_read = not is_scanned(page.raw, typed)
                if index == 0:
                    made[THUMBNAIL] = page_thumbnail(page)
            text.pages.append(tidied(typed))
            text.unread += [] if is_read else [index]
    return made | {TEXT: text.packed()}


def with_layers(text: Text, layers: Mapping[int, Layer]) -> Text:
    pages = list(text.pages)
    for index, layer in layers.items():
        typed, seen = pages[index], tidied(page_texts(layer.pdf)[0])
        pages[index] = seen if typed in seen or is_garbled(typed) else f"{seen} {typed}".strip()
    return Text(pages, [index for index in text.unread if index not in layers])
