"""What a link or a few words are: a file, a label for one, a date or a title."""

import re
from functools import lru_cache

from accessio.services.harvester.scraping.outline import Element, words
from accessio.shared.text.dates import parse_date
from accessio.shared.text.months import MONTHS

_PDF = re.compile(r"\.pdf\b|[/=]pdf\b|/download([/?]|$)", re.IGNORECASE)
_OFFICE = re.compile(r"\.(docx?|pptx?|xlsx?|od[tsp]|rtf|epub|csv)([?#&]|$)", re.IGNORECASE)
# What the scripts are called that hand out stored files.
_HANDED_OUT = re.compile(r"/(view|get|show|open)\w{0,9}(file|doc)|(file|doc)\w*/view/|\.ashx", re.I)
_MEDIA = re.compile(r"\.(mp[34]|wma|m4a|zip|jpe?g|png|ics)([?#]|$)", re.IGNORECASE)
_DOWNLOAD = re.compile(r"\b(pdf|download|full ?text)\b", re.IGNORECASE)
_STREET_ADDRESS = re.compile(r"\d+ .*\b(street|st|road|rd|ave|avenue|drive|blvd|room)\b", re.I)
_STOCK_WORDS = words(
    "pdf html download read more view full text details here click learn continue reading "
    "open opens in new window tab file document link kb mb"
)
DATE_WORDS = words("monday tuesday wednesday thursday friday saturday sunday") | MONTHS.keys()
MEETING_PAPERS = words(
    "agenda agendas minutes packet notice summary transcript proceedings decisions materials "
    "presentation presentations resolutions tagesordnung protokoll niederschrift acta"
)
SUPPLEMENTS = words(
    "annex annexes annexe appendix appendices attachment attachments supplement supplementary "
    "tables charts figures data slides errata erratum exhibit anhang anlage anexo"
)
_QUALIFIERS = words(
    "meeting meetings board regular special draft final approved amended revised public session "
    "closed executive committee of the and for release report paper online technical word excel "
    "doc docx xls xlsx csv ppt pptx"
)
_LABEL_WORDS = _STOCK_WORDS | DATE_WORDS | MEETING_PAPERS | SUPPLEMENTS | _QUALIFIERS


def is_pdf(link: Element) -> bool:
    if _PDF.search(link.href) or (len(link.text) < 30 and _DOWNLOAD.search(link.text)):
        return True
    # An icon says it only in its attributes.
    icon = [] if link.text else [link, *link.children]
    return any("pdf" in words(" ".join(part.attributes.values())) for part in icon)


def has_file_address(link: Element) -> bool:
    return bool(
        _PDF.search(link.href) or _OFFICE.search(link.href) or _HANDED_OUT.search(link.href)
    )


def is_file(link: Element) -> bool:
    """By its address or its icon, or because it is called what a meeting's papers are called."""
    if not link.href or _MEDIA.search(link.href):
        return False
    return bool(paper_of(link)) or has_file_address(link) or is_pdf(link)


def paper_of(link: Element) -> frozenset[str]:
    """Which of a meeting's papers the link says that it is, if it says no more than that."""
    label = link.text or label_of(link)
    kinds = words(label) & MEETING_PAPERS
    return kinds if kinds and is_label(label) else frozenset()


def is_label(text: str) -> bool:
    """Whether it says which of a publication's files this is, and not which publication."""
    is_file_name = re.fullmatch(r"\S+\.[A-Za-z]{3,4}", text)
    return bool(is_file_name) or all(len(word) < 3 for word in _words(text) - _LABEL_WORDS)


def is_supplement(text: str) -> bool:
    return bool(words(text) & SUPPLEMENTS) and is_label(text)


def is_street_address(text: str) -> bool:
    return bool(_STREET_ADDRESS.match(text[:100]))


def label_of(link: Element) -> str:
    """An icon, or a bare "Download", is called after its column or its tooltip."""
    cell = next((a for a in link.ancestors() if a.tag in ("td", "th")), None)
    tips = (e.attributes.get(n, "") for e in (link, *link.children) for n in ("title", "alt"))
    names = [link.text, cell.column_heading if cell else "", link.attributes.get("aria-label", "")]
    if link.parent and not link.text:
        tips = (tip for tip in (*tips, " ".join(link.parent.names & MEETING_PAPERS).title()))
    return next((name for name in (*names, *tips) if _words(name) - _STOCK_WORDS), link.text)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", text.lower()))


@lru_cache(maxsize=20_000)
def date_in(text: str) -> str:
    """The date in a short text, or at the start of a long one, in W3CDTF; else empty."""
    text = text if len(text) < 400 else text[:60]
    found = parse_date(text) if re.search(r"\d\d", text) else None
    return found.iso if found else ""


def wording(text: str) -> float:
    """How much a text reads like a title."""
    telling = [w for w in re.findall(r"[^\W\d_]{2,}", text[:600].lower()) if w not in _STOCK_WORDS]
    if DATE_WORDS.issuperset(telling):
        return 0
    letters = sum(map(len, telling))
    digits = sum(map(str.isdigit, text[:600]))
    return min(1, letters / 18, letters / (digits + 1) / 2) * min(1, 220 / max(len(text), 1)) ** 2
