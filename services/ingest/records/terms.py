"""The terms by which a record is found."""

import re
import unicodedata
from operator import attrgetter

from accessio.services.ingest.records.model import Record, Version

MOST_WORDS = 200
_WORDED = attrgetter("title", "names", "filename", "flags")  # all that `terms_of` reads
_ACCENTS = re.compile("[\u0300-\u036f]")
# Scripts that are written without spaces are found character by character.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]{1,40}")


def words(text: str) -> list[str]:
    plain = text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return list(dict.fromkeys(_WORD.findall(plain.casefold())))


def search_words(text: str) -> list[str]:
    """A file name may be pasted whole, and its ending is no term."""
    return words(re.sub(r"(?i)(?<=\S)\.pdf\b", " ", text))


def flag_term(code: str) -> str:
    return f"flag:{code}"


def has_same_terms(old: Record, old_version: Version, new: Record, new_version: Version) -> bool:
    """Without the cost of making them."""
    return old.filename == new.filename and _WORDED(old_version) == _WORDED(new_version)


def terms_of(record: Record, version: Version) -> set[str]:
    filename = (version.filename or record.filename).removesuffix(".pdf")
    text = " ".join((version.title, *version.names, filename))
    codes = [flag.code for flag in version.flags] + ["any"] * bool(version.flags)
    return {*words(text)[:MOST_WORDS], *map(flag_term, codes)}
