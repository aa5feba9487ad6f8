"""How text is cut into words, and what a query asks for."""

import re
import unicodedata
from dataclasses import dataclass, field

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

MOST_CHARACTERS = 1000
# An index with another schema is made anew, so rename the tokenizer when its words change.
TOKENIZER = "words1"

# In these scripts each character is a word, so that any run of them is found as a phrase.
_SCRIPTS = ("Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar")
_UNSPACED = "[ー" + "".join(rf"\p{{{script}}}" for script in _SCRIPTS) + "]"
ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.regex(rf"{_UNSPACED}|[\p{{L}}\p{{N}}\p{{M}}--{_UNSPACED}]+"))
    .filter(Filter.remove_long(200))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)
# Hyphens at the end of a line, as PDFium marks them, and what cannot be written as UTF-8.
_UNSEEN = re.compile(r"[\x02\xad\ufffe]\n?|[\ud800-\udfff]")
_PIECE = re.compile(r'(-?)(?:["“”„]([^"“”„]*)["“”„]?|([^\s"“”„]+))')

Phrase = tuple[str, ...]  # of one stem or more


@dataclass
class Asked:
    wanted: list[list[Phrase]] = field(default_factory=list)  # one of each list must occur
    unwanted: list[Phrase] = field(default_factory=list)

    @property
    def phrases(self) -> list[Phrase]:
        return list(dict.fromkeys(phrase for choices in self.wanted for phrase in choices))


def tidied(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", _UNSEEN.sub("", text)).replace("\0", " ").split())


def parse(query: str) -> Asked:
    """Any text is a query. An open quotation ends with it, and other signs only part words."""
    asked, is_choice = Asked(), False
    for minus, quoted, word in _PIECE.findall(tidied(query[:MOST_CHARACTERS])):
        if word in ("OR", "AND") and asked.wanted and not minus:
            is_choice = word == "OR"
        elif phrase := tuple(ANALYZER.analyze(quoted or word)):
            if minus:
                asked.unwanted.append(phrase)
            elif is_choice:
                asked.wanted[-1].append(phrase)
            else:
                asked.wanted.append([phrase])
            is_choice = False
    return asked
