"""The terms by which a record is found."""

import re
import unicodedata
from collections.abc import Iterable

from accessio.shared.errors import BadInput
from accessio.shared.records.mods.reading import parse_mods

MOST_WORDS = 2000
_ACCENTS = re.compile("[\u0300-\u036f]")
# Scripts that are written without spaces are found character by character.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]{1,40}")


def words(text: str) -> list[str]:
    plain = text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return list(dict.fromkeys(_WORD.findall(plain.casefold())))


def search_words(text: str) -> list[str]:
    """A file name may be pasted whole, and its ending is no term."""
    return words(re.sub(r"(?i)(?<=\S)\.pdf\b", " ", text))


def terms_of(title: str, names: Iterable[str], filename: str, mods: str) -> list[str]:
    text = " ".join((title, *names, filename.removesuffix(".pdf"), *_numbers(mods)))
    return words(text)[:MOST_WORDS]


def _numbers(mods: str) -> list[str]:
    """Such as a paper's number in its series. An address is none."""
    if "identifier" not in mods and "umber" not in mods:
        return []
    try:
        elements = parse_mods(mods).iter("{*}identifier", "{*}number", "{*}partNumber")
    except BadInput:
        return []
    return [element.text for element in elements if element.text and "://" not in element.text]
