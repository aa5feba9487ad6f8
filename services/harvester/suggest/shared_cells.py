"""Regexes for values that share an element with others: "May 5, 2025 | By Ana Example"."""

import re
from collections.abc import Sequence

from accessio.services.harvester.scraping.cues import date_in
from accessio.services.harvester.scraping.outline import Element

MOST_CELLS = 0.8  # the share of a column that must have a shape, for it to be the column's

# From "By" to the next divider, line or date.
BYLINE = (
    r"(?<=(?:^|[|·•–—,\n]|\d)\s*[Bb]y:?\s)[^|·•\n\d]+?"
    r"(?=\s*(?:[|·•\n]|$)|,?\s+(?:on\s+|[–—-]\s+)?(?:[A-Z][a-z]+\.?\s+)?\d)"
)
_FILE_WORD = r"\b(?:PDF|HTML|Download)\b"
# A title up to the link or note that names its file: "Minutes: PDF | HTML", "Report (PDF, 2 MB)".
_BEFORE_FILE_WORD = rf"^[\s\S]+?(?=[\s:,|–-]*(?:[(\[][^()\[\]]*)?{_FILE_WORD}(?!\s+[a-z]{{3}})|$)"
_QUOTED = r"(?<=[“\"])[^”\"]+?(?=[,.]?[”\"])|^[^“\"]+$"
_BEFORE_NOTE = r"^[\s\S]+?(?=\s+\([^()]{8,}|$)"
_FIRST_LINE = r"^[^\n]*[^\s:]"


def has_byline(cells: Sequence[Element]) -> bool:
    """Whether "By" and names stand beside something else."""
    return _most(cells, r"(?:[|·•–—,\d] ?[Bb]y:? [A-ZÀ-Þ])|^[Bb]y:? [A-ZÀ-Þ].*[|·•\d]")


def title_regex(cells: Sequence[Element]) -> str | None:
    if _most(cells, r"\w.*[.,] [“\"][^”\"]{10,}[”\"]"):
        return _QUOTED  # a citation
    # A name, then a note in brackets and further sentences about it.
    if _most(cells, r"^[^()]{8,} \([^()]{8,}") and _most(cells, r"\)\. +\w", share=0.5):
        return _BEFORE_NOTE
    if sum(map(_has_date_below, cells)) > len(cells) * MOST_CELLS:
        return _FIRST_LINE
    if _most(cells, f".{_FILE_WORD}", share=1 / 3):
        return _BEFORE_FILE_WORD
    return None


def _has_date_below(cell: Element) -> bool:
    breaks = [n for n, p in enumerate(cell.content) if isinstance(p, Element) and p.tag == "br"]
    texts = [part if isinstance(part, str) else part.text for part in cell.content]
    first, rest = (" ".join(t) for t in (texts[: min(breaks, default=0)], texts))
    return bool(first.strip()) and len(date_in(rest)) > len(date_in(first))


def _most(cells: Sequence[Element], pattern: str, share: float = MOST_CELLS) -> bool:
    return sum(bool(re.search(pattern, cell.text[:600])) for cell in cells) > len(cells) * share
