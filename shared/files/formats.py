"""A file's format: by its bytes, and by its name or label only where the bytes do not say."""

import mmap
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from accessio.shared.errors import BadInput
from accessio.shared.pdf.signature import HEAD_BYTES, header_offset
from accessio.shared.records.captures import PDF


class BadFile(BadInput):
    """The message reads on from the file's name or address."""


class Format(NamedTuple):
    media_type: str
    extension: str
    puid: str | None = None  # None where it takes `pronom` to tell the versions apart


_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPEN = "application/vnd.oasis.opendocument."
# By extension. Files of these formats can be told by their bytes.
BINARY = {
    one.extension: one
    for one in (
        Format(PDF, "pdf"),
        Format(_OFFICE + "wordprocessingml.document", "docx", "fmt/412"),
        Format(_OFFICE + "spreadsheetml.sheet", "xlsx", "fmt/214"),
        Format(_OFFICE + "presentationml.presentation", "pptx", "fmt/215"),
        Format("application/vnd.ms-word.document.macroenabled.12", "docm", "fmt/523"),
        Format("application/vnd.ms-excel.sheet.macroenabled.12", "xlsm", "fmt/445"),
        Format(_OPEN + "text", "odt"),
        Format(_OPEN + "spreadsheet", "ods"),
        Format(_OPEN + "presentation", "odp"),
        Format("application/msword", "doc"),
        Format("application/vnd.ms-excel", "xls"),
        Format("application/vnd.ms-powerpoint", "ppt"),
        Format("application/rtf", "rtf"),
        Format("application/epub+zip", "epub", "fmt/483"),
        Format("application/zip", "zip", "x-fmt/263"),
        Format("application/gzip", "gz", "x-fmt/266"),
        Format("image/png", "png"),
        Format("image/jpeg", "jpg"),
        Format("image/gif", "gif"),
        Format("image/webp", "webp"),
        Format("image/tiff", "tif", "fmt/353"),
    )
}
TEXTUAL = {
    one.extension: one
    for one in (
        Format("text/csv", "csv", "x-fmt/18"),
        Format("text/tab-separated-values", "tsv", "x-fmt/13"),
        Format("text/plain", "txt", "x-fmt/111"),
        Format("application/json", "json", "fmt/817"),
        Format("application/xml", "xml"),
    )
}
FORMATS = BINARY | TEXTUAL
BY_MEDIA_TYPE = {one.media_type: one for one in FORMATS.values()} | {"text/xml": FORMATS["xml"]}
UNKNOWN = Format("application/octet-stream", "bin")

_PDF_VERSIONS = {b"1.%d" % minor: f"fmt/{14 + minor}" for minor in range(7)}
_PDF_VERSIONS |= {b"1.7": "fmt/276", b"2.0": "fmt/1129"}
_SIGNATURES = {
    "rtf": rb"\{\\rtf",
    "gz": rb"\x1f\x8b",
    "png": rb"\x89PNG",
    "jpg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "tif": rb"II\*\0|MM\0\*",
}
_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MAIN_MEMBERS = {
    "word/document.xml": "docx",
    "word/document2.xml": "docx",
    "xl/workbook.xml": "xlsx",
    "ppt/presentation.xml": "pptx",
}
_WITH_MACROS = {"word/vbaProject.bin": "docm", "xl/vbaProject.bin": "xlsm"}
_MAIN_STREAMS = {"doc": "WordDocument", "ppt": "PowerPoint Document", "xls": "Workbook"}
# These name the program that serves a file, and not the file.
_PROGRAM = re.compile(r"php\d?|as[hmp]x|asp|axd|jspx?|cfm|cgi|pl|do|action|dll|exe|[sx]?html?")
_MEDIA_TYPE = re.compile(r"[a-z]{4,11}/[a-z0-9][a-z0-9.+_-]{0,100}")


def extension_of(name: str) -> str:
    """In lower case. Empty if there is none, or it is that of a page."""
    found = re.search(r"\.([a-z0-9]{1,8})$", name.lower())
    if not found or found[1].isdigit() or _PROGRAM.fullmatch(found[1]):
        return ""
    return {"jpeg": "jpg", "tiff": "tif"}.get(found[1], found[1])


def has_signature(head: bytes) -> bool:
    """Whether these first bytes are those of a binary format other than PDF."""
    return head.startswith((_ZIP, _COMPOUND)) or _by_signature(head) is not None


def is_text(head: bytes) -> bool:
    return head.startswith((b"\xff\xfe", b"\xfe\xff")) or not re.search(rb"[\0-\x08]", head)


def pdf_format(head: bytes) -> Format:
    start = (header_offset(head) or 0) + len(b"%PDF-")
    return Format(PDF, "pdf", _PDF_VERSIONS.get(head[start : start + 3]))


def identify(path: Path, name: str = "", declared: str = "") -> Format:
    """`declared` is the media type that came with it. A cut-off archive raises BadFile."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    extension = extension_of(name)
    if head.startswith(_ZIP):
        return _packed(path, extension, declared)
    if head.startswith(_COMPOUND):
        return _compound(path, extension) or _as_labelled(extension, declared)
    if found := _by_signature(head):
        return found
    if header_offset(head) is not None:
        return pdf_format(head)
    if is_text(head):
        if extension in TEXTUAL:
            return TEXTUAL[extension]
        # Windows servers call a CSV file an Excel workbook.
        labelled = TEXTUAL["csv"] if declared.endswith("ms-excel") else BY_MEDIA_TYPE.get(declared)
        if labelled and labelled.extension in TEXTUAL:
            is_other = extension and extension not in FORMATS
            return Format(labelled.media_type, extension) if is_other else labelled
    return _as_labelled(extension, declared)


def _by_signature(head: bytes) -> Format | None:
    found = (name for name, start in _SIGNATURES.items() if re.match(start, head, re.S))
    return BINARY.get(next(found, ""))


def _as_labelled(extension: str, declared: str) -> Format:
    """A label that the bytes belie is dropped."""
    is_credible = _MEDIA_TYPE.fullmatch(declared) and declared not in BY_MEDIA_TYPE
    return Format(
        declared if is_credible and "html" not in declared else UNKNOWN.media_type,
        extension if extension not in ("", "pdf") else UNKNOWN.extension,
    )


def _packed(path: Path, extension: str, declared: str) -> Format:
    try:
        with zipfile.ZipFile(path) as archive:
            members = set(archive.namelist())
            stated = ""
            if "mimetype" in members:
                with archive.open("mimetype") as member:
                    stated = member.read(100).decode("latin-1").strip()
    except (zipfile.BadZipFile, NotImplementedError, RuntimeError):
        raise BadFile("is a file that was cut off or damaged") from None
    for member_name, found in (_WITH_MACROS | _MAIN_MEMBERS).items():
        if member_name in members:
            return BINARY[found]
    if stated in BY_MEDIA_TYPE and stated != PDF:
        return BY_MEDIA_TYPE[stated]
    is_other = extension and extension not in FORMATS  # many formats are ZIP files within
    return _as_labelled(extension, declared) if is_other else BINARY["zip"]


def _compound(path: Path, extension: str) -> Format | None:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        found = [
            kind
            for kind, stream in _MAIN_STREAMS.items()
            if data.find(f"{stream}\0".encode("utf-16-le")) >= 0
        ]
    # A document can hold a workbook, and a workbook a document.
    return BINARY[extension if extension in found else found[0]] if found else None
