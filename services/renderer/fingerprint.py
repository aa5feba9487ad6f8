"""A digest of what a PDF shows, blind to how the file was saved.

Each page gives its text, its images' pixels, its shapes' bounds, its annotations, its links'
targets, and a small anti-aliased picture of itself, which covers drawings of every kind.
Pictures depend on PDFium's version and the installed fonts, so two fingerprints made at
different times can differ for one file: only equality is proof.
"""

import ctypes
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from accessio.shared.pdf.reading import Pdf, each_page, opened, page_text

_PICTURE_PIXELS = 600  # along the longer side; anti-aliasing shows shifts far below one pixel
_NOT_CONTENT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_SMOOTHED_PIXELS = 2  # how far anti-aliasing spreads a letter

Box = tuple[float, float, float, float]  # left, bottom, right and top, on the page


def fingerprint(pdf: Pdf, stamped: Mapping[int, Sequence[Box]] | None = None) -> str:
    """No other PDF may be open in this process.

    Of the `stamped` pages, by index, the text, the links and what shows in the boxes are left out.
    """
    _restart_pdfium()
    with opened(pdf) as document:
        pages = [
            _digest(_page_content(page, stamped.get(index) if stamped else None))
            for index, page in enumerate(each_page(document))
        ]
        attached = sorted(_attachments(document))
    return _digest([*pages, *attached]).hex()


def _restart_pdfium() -> None:
    """It draws text whose font is not in the file differently after it has drawn other files."""
    raw.FPDF_DestroyLibrary()
    raw.FPDF_InitLibraryWithConfig(raw.FPDF_LIBRARY_CONFIG(version=2))


def _digest(pieces: Iterable[bytes]) -> bytes:
    whole = hashlib.sha256()
    for piece in pieces:
        whole.update(len(piece).to_bytes(8))
        whole.update(piece)
    return whole.digest()


def _page_content(page: pdfium.PdfPage, stamps: Sequence[Box] | None) -> Iterator[bytes]:
    if stamps is None:
        yield "".join(page_text(page).split()).encode(errors="replace")
    if min(size := page.get_size()) > 0:  # a page can be cropped to nothing
        scale = _PICTURE_PIXELS / max(*size, 1)
        with closing(page.render(scale=scale, may_draw_forms=False)) as picture:
            for box in stamps or ():
                _blank(picture, page, box)
            yield _pixels(picture)
    handle = page.raw
    count = raw.FPDFPage_CountObjects(handle)
    yield from _figures(raw.FPDFPage_GetObject(handle, index) for index in range(count))
    yield from sorted(_annotations(page, stamps or ()))
    if stamps is None:
        yield from sorted(set(link_targets(page)))


def _blank(picture: pdfium.PdfBitmap, page: pdfium.PdfPage, box: Box) -> None:
    place = picture.get_posconv(page).to_bitmap
    (left, right), (top, bottom) = map(sorted, zip(place(*box[:2]), place(*box[2:]), strict=True))
    edge = _SMOOTHED_PIXELS
    size = (right - left + 2 * edge, bottom - top + 2 * edge)
    picture.fill_rect((255, 255, 255, 255), left - edge, top - edge, *size)


def _figures(objects: Iterable[Any]) -> Iterator[bytes]:
    for item in objects:
        kind = raw.FPDFPageObj_GetType(item)
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield _bounds(item)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            count = raw.FPDFFormObj_CountObjects(item)
            yield from _figures(raw.FPDFFormObj_GetObject(item, index) for index in range(count))
        elif kind == raw.FPDF_PAGEOBJ_IMAGE and (handle := raw.FPDFImageObj_GetBitmap(item)):
            yield _pixels(pdfium.PdfBitmap.from_raw(handle))  # the wrapper frees the handle


def _bounds(item: Any) -> bytes:
    """PDFium draws rectangles on whole pixels, so the picture misses a slightly taller bar."""
    edges = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(item, *edges)
    return b"%.2f %.2f %.2f %.2f" % tuple(edge.value for edge in edges)


def _pixels(bitmap: pdfium.PdfBitmap) -> bytes:
    """A digest of the rows without their padding, which holds stray memory."""
    data = memoryview(bitmap.buffer).cast("B")
    width = bitmap.width * bitmap.n_channels
    digest = hashlib.sha256(b"%d" % width)
    for start in range(0, bitmap.height * bitmap.stride, bitmap.stride):
        digest.update(data[start : start + width])
    return digest.digest()


def _annotations(page: pdfium.PdfPage, stamps: Sequence[Box]) -> Iterator[bytes]:
    for note in _each_note(page):
        if _box_of(note) not in stamps:
            count = raw.FPDFAnnot_GetObjectCount(note)
            figures = _figures(raw.FPDFAnnot_GetObject(note, index) for index in range(count))
            yield _digest([_value(note, b"Contents"), _value(note, b"V"), *figures])


def notes_of(page: pdfium.PdfPage) -> Iterator[tuple[str, Box]]:
    """The words and the place of each annotation that is no link."""
    for note in _each_note(page):
        text = _value(note, b"Contents").decode("utf-16-le", "replace")
        yield text.rstrip("\0"), _box_of(note)


def _each_note(page: pdfium.PdfPage) -> Iterator[Any]:
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, number)
        try:
            if note and raw.FPDFAnnot_GetSubtype(note) not in _NOT_CONTENT:
                yield note
        finally:
            raw.FPDFPage_CloseAnnot(note)


def _box_of(note: Any) -> Box:
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(note, box)
    return box.left, box.bottom, box.right, box.top


def link_targets(page: pdfium.PdfPage) -> Iterator[bytes]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if action and (size := raw.FPDFAction_GetURIPath(page.pdf, action, None, 0)):
            target = ctypes.create_string_buffer(size)
            raw.FPDFAction_GetURIPath(page.pdf, action, target, size)
            yield target.raw


def _value(note: Any, key: bytes) -> bytes:
    size = raw.FPDFAnnot_GetStringValue(note, key, None, 0)
    text = (raw.FPDF_WCHAR * (size // ctypes.sizeof(raw.FPDF_WCHAR)))()
    raw.FPDFAnnot_GetStringValue(note, key, text, size)
    return bytes(text)


def _attachments(document: pdfium.PdfDocument) -> Iterator[bytes]:
    """A portfolio's pages are only a cover for the files that it holds."""
    for index in range(document.count_attachments()):
        try:
            yield hashlib.sha256(document.get_attachment(index).get_data()).digest()
        except pdfium.PdfiumError:  # a reference to an outside file
            continue
