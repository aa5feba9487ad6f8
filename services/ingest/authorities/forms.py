"""The forms of a name in which it is compared."""

import re
import unicodedata
from functools import lru_cache

from accessio.services.ingest.records.terms import words
from accessio.shared.db.tables import short_hash
from accessio.shared.text.names import invert_name, is_corporate

_ACCENTS = re.compile("[\u0300-\u036f]")
_BETWEEN_WORDS = re.compile(r"[\s.,;:()\[\]\"“”/_‐-―-]+")
_DATES = re.compile(
    r"(?:, ?(?:(?:b\.|d\.|fl\.|ca\.|active|approximately) ?)?-?\d{3,4}| \d{4}[-–]).*"
)
_QUALIFIER = re.compile(r" ?\([^()]*\)")
_HONORIFICS = {"dr", "prof", "professor", "mr", "ms"}  # "Mrs. John Doe" is someone else


def fold(text: str) -> str:
    """Without case, accents and punctuation."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()
    plain = re.sub("['’ʻʼ\u00ad\u200b\ufeff]", "", plain).replace("&", " and ")
    return _BETWEEN_WORDS.sub(" ", plain).strip()


@lru_cache(maxsize=10_000)
def spoken(name: str) -> str:
    """In the order in which it is said, which "Example, Ann" and "Ann Example" share.

    Turning the other way would mean guessing where a surname begins.
    """
    name = " ".join(name.split())
    if is_corporate(name):
        return fold(name).removeprefix("the ")
    surname, given, *additions = [*invert_name(name).split(","), ""]
    if re.fullmatch(r" ?[A-Z]{2,3}", given) and not surname.isupper():  # "Doe JK"
        given = " ".join(given)
    additions = [addition for addition in additions if fold(addition) not in _HONORIFICS]
    return fold(" ".join([given, surname, *additions]))


def key_of(name: str) -> str:
    return short_hash(spoken(name))


def bare(heading: str) -> str:
    """Without the dates and qualifiers that tell namesakes apart, which bylines never have."""
    return _DATES.sub("", _QUALIFIER.sub("", heading)).strip(" ,") or heading


def search_terms(name: str) -> list[str]:
    """A record that bears the name, in whichever form, has one of these terms."""
    said = [word for word in words(spoken(bare(name))) if word != "and"]  # it may be written "&"
    word = max(said, key=len, default="")
    terms = {word, max(words(bare(name)), key=len, default="")}
    # Names are compared without apostrophes. Most kinds end a term, and two count as letters.
    for start, end in ((word[:at], word[at:]) for at in range(1, len(word))):
        terms |= {max(end, start, key=len), f"{start}ʻ{end}", f"{start}ʼ{end}"}
    return sorted(terms - {""})


def keys_of_heading(heading: str) -> set[str]:
    """A name that has dates or a qualifier of its own matches only a heading with the same."""
    return {key_of(heading), key_of(bare(heading))}


def near_key(name: str) -> str:
    """Shared by "A. Example" and "Example, Ann B.": worth offering, and no match."""
    words = [word for word in spoken(bare(name)).split() if word not in ("jr", "sr")] or [""]
    return short_hash("near", words[0][:1], words[-1])
