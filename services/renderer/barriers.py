"""Pages that stand in a publication's way: requests for consent, refusals and robot checks."""

import re
from collections.abc import Collection, Iterable
from urllib.parse import unquote

from accessio.shared.html.parsing import parse_html
from accessio.shared.html.soft_404 import FEW_WORDS

LONGEST_BARRIER = 3000  # characters; a request for consent lists its purposes
LONGEST_REFUSAL = 600
# A publication with a cookie notice on it has sentences of its own besides.
MOSTLY = 0.6

_ABOUT_CONSENT = re.compile(
    r"(?i)cookie|privacy|consent|personal(?: data|i[sz])|partners|tracking|\baccept|\bagree"
    r"|terms (?:of|and|&)|preferences|your (?:experience|choices?|device|data|settings)"
    r"|datenschutz|privatsphäre|zustimm|einwillig|vie privée|confidentialité|privacidad|toestemming"
)
_AGREES = re.compile(
    r"(?i)\W*(?:(?:i|yes,? i|alle?s?|tout) |j['’])?"
    r"(?:accept|agree|allow|consent|got it|ok\b|akzeptier|zustimm|ace[ip]t|accett|akkoord)"
)
_ASKS_CONSENT = re.compile(
    r"(?i)(?:we (?:value|respect|care about) your privacy|your privacy (?:choices|matters)"
    r"|before you continue|(?:we|this (?:web)?site) uses? cookies|cookie consent)\b"
)
# Each speaks to the visitor, as a report on such matters does not.
_REFUSES = re.compile(
    r"(?i)\b(?:you(?: a|['’])re|you are) (?:not a (?:ro)?bot|(?:a )?(?:real )?(?:human|person))\b"
    r"|(?:unusual|automated|suspicious) \w+ from your|think you (?:were|are) a (?:ro)?bot"
    r"|(?:your (?:request|access|ip(?: address)?)|you|the requested url)"
    r" (?:has been|have been|was|is) (?:temporarily )?(?:blocked|denied|rejected|rate.limited)"
    r"|you (?:do not|don['’]t) have (?:permission|access)|you are not authori[sz]ed"
    r"|not available in your (?:country|region|location)|your session has (?:expired|timed out)"
    r"|(?:checking|verifying) your (?:browser|connection)|press (?:and|&) hold"
    r"|\b(?:ray|your support) id\b|please (?:enable|turn on) cookies"
)
_REQUEST_ID = re.compile(r"(?=.*\d).{6,}")
_CLOCK_OR_ADDRESS = re.compile(r"\d\d:\d\d:\d\d|\d{1,3}(?:\.\d{1,3}){3}")


def asks_consent(text: str, controls: Iterable[str]) -> bool:
    """`controls` are the labels of the buttons and links in `text`."""
    if len(text) > LONGEST_BARRIER:
        return False
    sentences = re.split(r"(?<=[.!?])\s+|\n+", text)
    share = sum(len(one) for one in sentences if _ABOUT_CONSENT.search(one)) / max(len(text), 1)
    can_agree = any(len(label) < 40 and _AGREES.match(label) for label in controls)
    if _ASKS_CONSENT.match(text):
        return share > (MOSTLY / 2 if can_agree else MOSTLY)
    return can_agree and share > MOSTLY


def refusal(text: str) -> str | None:
    """The words with which a short page turns its visitor away."""
    found = _REFUSES.search(text) if len(text) <= LONGEST_REFUSAL else None
    return found[0] if found else None


def is_shown_for_anything(
    shown: str, page: tuple[bytes, str], missing: tuple[bytes, str], urls: Collection[str]
) -> bool:
    """Whether a page says only what the site says of a missing one. Runs in a child process.

    Pages come with their Content-Type. `shown` is the text after scripts, which can turn one
    shell into any publication. A brief notice may echo the `urls` that were asked for.
    """
    own, other = _served_words(*page), _served_words(*missing)
    differing = (own ^ other) | (_words(shown) - own)
    echoed = differing & _words(unquote(" ".join(urls)))
    if echoed and len(shown) >= FEW_WORDS:
        return False  # it may be a form letter about the very thing that its address names
    return bool(own) and all(map(_REQUEST_ID.fullmatch, differing - echoed))


def _served_words(page: bytes, content_type: str) -> set[str]:
    root = parse_html(page, content_type)
    sources = {"".join(filter(str.isalpha, n.attrs.sget("src"))) for n in root.css("img, iframe")}
    for node in root.css("script, style"):
        node.decompose()
    return _words(root.text(separator=" ")) | sources


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", _CLOCK_OR_ADDRESS.sub(" ", text.casefold())))
