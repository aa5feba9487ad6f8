"""What an answer says of itself: its file's name and kind, or that it is only an error."""

import re
from email.message import Message
from email.utils import collapse_rfc2231_value
from urllib.parse import unquote, urlsplit

from accessio.shared.fetching import Response
from accessio.shared.files.formats import BY_MEDIA_TYPE, FORMATS, TEXTUAL, Format, extension_of
from accessio.shared.html.soft_404 import FEW_WORDS, LONGEST_ERROR_PAGE, soft_404
from accessio.shared.text.decoding import decode_text
from accessio.shared.text.file_names import safe_name

LONGEST_NAME = 150  # bytes

_NAMES_PDF = re.compile(r"\.pdf(?:$|[&;])", re.I)
_REPORTS_ERROR = re.compile(
    r'(?i)"(?:error|exception|fault)\w*"\s*:(?!\s*(?:null|false|0|""|\[\]))|<(?:\w+:)?(?:error|fault)\b'
)


def served_name(url: str, response: Response) -> str | None:
    """From Content-Disposition, or else from an address that names a file."""
    names = (_disposition(response), *(_last_step(one) for one in (response.url, url)))
    name = names[0] or next((name for name in names if extension_of(name)), "")
    return safe_name(name, LONGEST_NAME, trim=" ._-=+@~") or None


def promised_extension(url: str, response: Response) -> str | None:
    """Of the file that the address or the headers announce."""
    names = (_last_step(url), _last_step(response.url), _disposition(response))
    if any(map(_NAMES_PDF.search, (*names, unquote(urlsplit(url).query)))):
        return "pdf"
    labelled = BY_MEDIA_TYPE.get(response.media_type)
    by_label = labelled.extension if labelled and labelled.extension not in TEXTUAL else None
    return next((found for name in names if (found := extension_of(name)) in FORMATS), by_label)


def error_message(body: bytes, kind: Format, *, is_named: bool) -> str | None:
    """The words of a short answer in text that is no file. `is_named`: one was announced."""
    if len(body) > LONGEST_ERROR_PAGE:
        return None
    text = decode_text(body).strip()
    is_table = kind.extension in ("csv", "tsv")
    if is_table:
        is_error = not re.search(r"[,;\t\n]", text)
    else:
        is_error = bool(_REPORTS_ERROR.search(text)) or (not is_named and len(text) < FEW_WORDS)
    if is_error or (not (is_table and "\n" in text) and soft_404((), text)):
        return " ".join(text.split())[:100]
    return None


def _last_step(url: str) -> str:
    return unquote(urlsplit(url).path.rpartition("/")[2].partition(";")[0])


def _disposition(response: Response) -> str:
    header = Message()
    header["Content-Disposition"] = response.headers.get("content-disposition", "")
    parameters = header.get_params([], header="Content-Disposition")
    names = [value for key, value in parameters if key == "filename"]
    if not names:
        return ""
    # RFC 6266 prefers filename*, which the parser puts last.
    name = names[-1]
    text = unquote(name) if isinstance(name, str) else collapse_rfc2231_value(name)
    return re.split(r"[/\\]", text)[-1]
