"""What an answer says of itself: its file's name and kind, or that it is only an error."""

import re
from urllib.parse import unquote, urlsplit

from accessio.shared.fetching import Response
from accessio.shared.fetching.served_names import disposition, last_step
from accessio.shared.files.formats import BY_MEDIA_TYPE, FORMATS, TEXTUAL, Format, extension_of
from accessio.shared.html.soft_404 import FEW_WORDS, LONGEST_ERROR_PAGE, soft_404
from accessio.shared.text.decoding import decode_text

_NAMES_PDF = re.compile(r"\.pdf(?:$|[&;])", re.I)
_REPORTS_ERROR = re.compile(
    r'(?i)"(?:error|exception|fault)\w*"\s*:(?!\s*(?:null|false|0|""|\[\]))|<(?:\w+:)?(?:error|fault)\b'
)


def promised_extension(url: str, response: Response) -> str | None:
    """Of the file that the address or the headers announce."""
    names = (last_step(url), last_step(response.url), disposition(response))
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
