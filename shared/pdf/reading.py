"""Opening a PDF, checking that it is whole, and reading its text."""

import io
import mmap
import os
import re
import zlib
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from accessio.shared.pdf.signature import HEAD_BYTES, BadPdf, header_offset, looks_like_html
from accessio.shared.storage.checksums import sha256_of

if TYPE_CHECKING:
    import pikepdf

# A file's path, or its bytes. A path is cheaper to pass to a child process.
Pdf = str | Path | bytes

_PDFIUM_JUNK_BYTES = 1024
# What a failed disk or a download in parts leaves. Pictures and fonts may hold it too.
_ZEROED_SECTOR = bytes(512)
_UNFINISHED_UPDATE = re.compile(rb"\d\s+\d+\s+obj\b|\bendstream\b|\bendobj\b|^xref\s", re.M)
_LOST_OBJECT = re.compile(
    "expected n n obj|expected \\d+ \\d+ obj|not found in file|expected end(stream|obj)"
)
_INDEX_OFFSET = re.compile(rb"startxref\s+(\d{1,18})\s*$")
_DECLARED_LENGTH = re.compile(rb"/Linearized\s[^>]*?/L\s+(\d{1,18})")


def check_pdf(pdf: Pdf) -> int:
    """The number of pages of a whole, readable PDF. Anything else raises BadPdf."""
    with _mapped(pdf) as data:
        is_short = _check_ending(data, _start(data[:HEAD_BYTES]))
        has_zeros = data.find(_ZEROED_SECTOR, 0, data.rfind(b"%%EOF")) >= 0
    with opened(pdf) as document:
        pages = len(document)
        if not raw.FPDF_GetPageSizeByIndexF(document, pages - 1, raw.FS_SIZEF()):
            raise BadPdf(f"is a damaged PDF: page {pages} is missing")
        is_repaired = is_short or not raw.FPDF_DocumentHasValidCrossReferenceTable(document)
        if is_repaired or has_zeros:
            _check_objects(pdf, is_repaired, is_short, has_zeros)
        return pages


def identify(path: str, known: Collection[str] = ()) -> tuple[str, int]:
    """Its SHA-256 and, unless that is `known`, the result of `check_pdf`."""
    sha256 = sha256_of(Path(path))
    return sha256, 0 if sha256 in known else check_pdf(path)


def page_texts(pdf: Pdf) -> list[str]:
    with opened(pdf) as document:
        return [page_text(page) for page in each_page(document)]


def page_text(page: pdfium.PdfPage) -> str:
    with closing(page.get_textpage()) as text:
        return str(text.get_text_range()).replace("\r\n", "\n")


@contextmanager
def opened(pdf: Pdf) -> Iterator[pdfium.PdfDocument]:
    """The PDFium document. PDFium's errors, also within the block, become BadPdf."""
    with _mapped(pdf) as data:
        start = _start(data[:HEAD_BYTES])
        source = data[start:] if start >= _PDFIUM_JUNK_BYTES else pdf
    try:
        with closing(pdfium.PdfDocument(source)) as document:
            yield document
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise BadPdf("is a PDF that needs a password") from None
        if error.err_code == raw.FPDF_ERR_SECURITY:
            raise BadPdf("is a PDF locked by a rights-management scheme") from None
        raise BadPdf("is a damaged PDF: its pages cannot be read") from None


def each_page(document: pdfium.PdfDocument) -> Iterator[pdfium.PdfPage]:
    for index in range(len(document)):
        with closing(document[index]) as page:
            yield page


@contextmanager
def _mapped(pdf: Pdf) -> Iterator[bytes | mmap.mmap]:
    if isinstance(pdf, bytes):
        yield pdf
        return
    descriptor = os.open(pdf, os.O_RDONLY)
    try:
        if os.fstat(descriptor).st_size == 0:
            yield b""
        else:
            with mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ) as data:
                yield data
    finally:
        os.close(descriptor)


def _start(head: bytes) -> int:
    if not head.strip():
        raise BadPdf("is empty")
    start = header_offset(head)
    if start is None:
        raise BadPdf("is a web page, not a PDF" if looks_like_html(head) else "is not a PDF")
    return start


def _check_ending(data: bytes | mmap.mmap, start: int) -> bool:
    """Updated and linearized files hold earlier end marks too, so one mark proves nothing.

    Returns whether the file is shorter than it says, which a careless editor can also cause.
    """
    end = data.rfind(b"%%EOF", start)
    declared = _DECLARED_LENGTH.search(data, start, start + 1024)
    is_short = declared is not None and int(declared[1]) > len(data)
    index = _INDEX_OFFSET.search(data, max(end - 64, 0), max(end, 0))
    is_first_mark = is_short and index is not None and int(index[1]) == 0
    if end < 0 or is_first_mark or _UNFINISHED_UPDATE.search(data, end):
        raise BadPdf(f"is a PDF that was cut off after {len(data):,} bytes")
    return is_short or (index is not None and int(index[1]) > end)


def _check_objects(pdf: Pdf, is_repaired: bool, is_short: bool, has_zeros: bool) -> None:
    """A wrong index of objects is common and harmless, unless it is wrong because of a hole."""
    import pikepdf  # noqa: PLC0415 (few files need it, and every child would load it)

    try:
        with pikepdf.open(io.BytesIO(pdf) if isinstance(pdf, bytes) else pdf) as document:
            streams = [item for item in document.objects if isinstance(item, pikepdf.Stream)]
            flate = ("/FlateDecode", pikepdf.Array([pikepdf.Name.FlateDecode]))
            for stream in (stream for stream in streams if stream.get("/Filter") in flate):
                # qpdf passes over a wrong checksum, which is common. Beside zeros it is not.
                if has_zeros and _ZEROED_SECTOR in (packed := stream.read_raw_bytes()):
                    _inflate(packed)
                elif is_repaired or document.is_encrypted:  # once decrypted, zeros are noise
                    stream.get_stream_buffer()
            warnings = document.get_warnings()
            has_hole = is_short and any("endstream" in line for line in warnings)
            if has_zeros and not has_hole:
                has_hole = any(map(_LOST_OBJECT.search, warnings)) or _has_zeroed_page(document)
    except pikepdf.PasswordError:  # it guards only attached files, or PDFium would have asked
        has_hole = is_short
    except (pikepdf.PdfError, zlib.error):
        has_hole = True
    if has_hole:
        raise BadPdf("is a damaged PDF: part of it is missing or garbled")


def _inflate(packed: bytes) -> None:
    inflating = zlib.decompressobj()
    while inflating.decompress(packed, 1 << 20) and not inflating.eof:
        packed = inflating.unconsumed_tail
    if not inflating.eof:
        raise zlib.error


def _has_zeroed_page(document: "pikepdf.Pdf") -> bool:
    """Of those whose drawing is not compressed, and has no picture (`BI`) within it."""
    import pikepdf  # noqa: PLC0415

    for page in document.pages:
        contents = page.get("/Contents")
        for part in contents if isinstance(contents, pikepdf.Array) else [contents]:
            if isinstance(part, pikepdf.Stream) and "/Filter" not in part:
                drawing = part.read_raw_bytes()
                if _ZEROED_SECTOR in drawing and not re.search(rb"\sBI\s", drawing):
                    return True
    return False
