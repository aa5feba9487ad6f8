"""Tells a title from what merely stands in for one: a file name, or words such as "Download"."""

import re
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from accessio.shared.describing.wording import word_set
from accessio.shared.text.months import fold

_FORMAT = r"pdf|docx?|xlsx?|xlsm|pptx?|od[tsp]|rtf|csv|txt|zip|epub"
_EMPTY_WORDS = word_set(
    "a as attachment click copy datei descargar doc document documento docx dokument download "
    "downloads en excel fichier file format full get getfile here herunterladen hier ici image img "
    "in it kb learn link mb more now open pdf print read scan scanned see showdocument "
    "showpublisheddocument text the this télécharger untitled version view word xls xlsx"
)
_FILE_NAME = re.compile(rf"(?i).*\.(?:{_FORMAT})|[^\s_]*(?:_[^\s_]*)+|(?=.*\d)[0-9a-f -]{{20,}}")
_SIZE = r"\d[\d.,]* ?[kmg]i?[bo]"
_NOTE = rf"(?:{_FORMAT}|word|excel|{_SIZE}|\d+ pages?|file|document|opens in (?:a )?new \w+)"
_ABOUT_THE_FILE = re.compile(
    rf"(?i)\s*[(\[]{_NOTE}(?:[\s,;:|/–-]+{_NOTE})*[)\]]"
    rf"|[\s,|–-]+(?:(?:{_FORMAT})(?:[\s,|–-]+{_SIZE})?|{_SIZE})$"
    r"|^(?:download|view|read|open)(?: the\b|:)\s*|^download (?=(?-i:[A-Z\d]))"
)


def is_stand_in(title: str, url: str | None = None) -> bool:
    """ "Annual Report" is a title even at Annual_Report.pdf, and so is a case's number."""
    words = re.findall(r"[^\W\d_]+", fold(title))
    if not title.strip() or _FILE_NAME.fullmatch(title) or title == url:
        return True
    if words and _EMPTY_WORDS.issuperset(words):
        return True
    return title.islower() and is_named_after(title, name_in(url or ""))


def is_named_after(title: str, file_name: str) -> bool:
    spellings = (file_name, file_name.rpartition(".")[0])
    return _bare(title) in map(_bare, spellings)


def name_in(url: str) -> str:
    return unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2].partition(";")[0])


def words_in(file_name: str) -> str:
    """A name as a title of last resort."""
    stem = re.sub(r"\.[A-Za-z][A-Za-z0-9]{0,4}$", "", file_name)
    return " ".join(re.sub(r"[_+-]", " ", stem).split())


def title_in(link_text: str, url: str | None = None) -> str | None:
    """Less what the link says of the file, such as "(PDF, 2 MB)"."""
    text = _ABOUT_THE_FILE.sub("", " ".join(link_text.split())[:500]).strip(" :|–-")
    return None if is_stand_in(text, url) or "://" in text or len(text) > 300 else text


def link_text_in(row: Mapping[str, object], url: str) -> str:
    """A link gives two columns: its text, and its address under the same name with `-href`."""
    hrefs = ((name, row.get(f"{name}-href")) for name in row)
    texts = (row[name] for name, href in hrefs if href and url.endswith(str(href).lstrip(".")))
    return next((text[:500] for text in texts if isinstance(text, str)), "")


def _bare(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
