"""Knows a soft 404, an error page that came with status 200, by its words."""

import re
from collections.abc import Iterable
from typing import NamedTuple

FEW_WORDS = 200  # characters
# An error page says little. A long page with such a title is about errors.
LONGEST_ERROR_PAGE = 1200  # characters of main content

# Both match whole phrases in lower case, with punctuation turned into spaces.
_SORRY = r"(?:(?:oops|whoops|sorry|we re sorry|we are sorry|error)(?: |$))*"
_THING = (
    r"(?:(?:the|this|that|requested) )*"
    r"(?:(?:(?:web ?)?page|file|document|article|content|resource|item|doi|url) )?"
    r"(?:you (?:requested|(?:are|were|re) looking for) )?(?:(?:is|was|has been) )?"
)


def _with_status(codes: str, phrases: str) -> re.Pattern[str]:
    status = rf"(?:(?:http )?(?:error )?(?:code )?(?:{codes})(?: error| gone)?)"
    return re.compile(rf"{_SORRY}(?:{status}|(?:{status} )?(?:{phrases})(?: {status})?)")


_GONE = _with_status(
    "404|410",
    rf"{_THING}(?:not found|not available|no longer (?:exists|available)"
    r"|(?:does not|doesn t) exist|(?:could not|couldn t|can ?not|can t) be found)"
    rf"|(?=\w+ \w){_THING}removed"
    r"|we (?:could not|couldn t|can ?not|can t) find (?:that|the|this) page.*"
    r"|seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)"
    r"|p[áa]gina (?:no encontrada|não encontrada|non trovata|niet gevonden)"
    r"|.*\bdomain\b.* (?:is|may be) for sale|buy this domain|(?:this )?domain (?:has )?expired"
    r"|(?:this )?(?:account|site|website) (?:has been |is )?suspended",
)
_BARRED = _with_status(
    r"40[0-38]|429|50[0-4]|52\d",
    rf"(?:{_THING}|(?:(?:the|this) )?(?:site|website|service) (?:is )?)(?:currently |temporarily )?"
    r"(?:unavailable|not available|not found"
    r"|(?:under|down for|undergoing) (?:scheduled )?maintenance)"
    r"|(?:internal )?server error|(?:application|database|runtime) error|bad gateway|bad request"
    r"|gateway time ?out|too many requests|forbidden|unauthori[sz]ed|error|oops|whoops|sorry"
    r"|access (?:denied|blocked)|request (?:rejected|blocked)"
    r"|(?:an? )?(?:unexpected )?error (?:has )?occurred|something went wrong|error page"
    r"|error establishing a database connection|(?:site |scheduled )?maintenance(?: mode)?"
    r"|we ll be (?:right )?back(?: soon| shortly)?|(?:we are experiencing )?technical difficulties"
    r"|just a moment|attention required|checking your browser.*|making sure you re not a bot"
    r"|(?:verify|verifying) (?:that )?you are (?:a )?human"
    r"|are you a (?:robot|human)|(?:re)?captcha",
)
_PLEA = re.compile(
    r"(?i)\b(?:try again|check back|come back) (?:later|soon|shortly|in a)\b|\benable javascript\b"
)
_SITE_NAME_SEPARATOR = re.compile(r"\s[-–—·»:]+\s|\||::|[.!]\s")


class Soft404(NamedTuple):
    words: str  # that give it away
    is_gone: bool  # or else it is a passing fault or a robot check


def soft_404(headings: Iterable[str], text: str) -> Soft404 | None:
    """`text` is the page's main content. "Access denied to inspectors" is no error."""
    is_short = len(text) <= LONGEST_ERROR_PAGE
    phrases = {
        " ".join(re.findall(r"\w+", phrase.lower())): phrase.strip()
        for heading in (*headings, text if len(text) < FEW_WORDS else "")
        for phrase in _SITE_NAME_SEPARATOR.split(heading[:300])
    }
    for is_gone, pattern in ((True, _GONE), (False, _BARRED)):
        for words, phrase in phrases.items():
            is_number = words.isdigit() and words != "404"  # as of a report
            is_telling = is_short or (is_gone and "page" in words)
            if is_telling and not is_number and pattern.fullmatch(words):
                return Soft404(phrase, is_gone)
    if len(text) < FEW_WORDS and _PLEA.search(text):
        return Soft404(text, is_gone=False)
    return None
