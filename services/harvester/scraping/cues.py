"""What a link or a few words are: a file, a label for one, a date or a title."""

import re
from functools import lru_cache

from accessio.services.harvester.scraping.outline import Element, words
from accessio.shared.text.dates import parse_date
from accessio.shared.text.months import MONTHS

TITLE_LETTERS = 18  # three words; fewer may be a label
LETTERS_A_DIGIT = 2  # with fewer it is a number or a citation
LONGEST_TITLE = 220  # characters; beyond that it is ever more likely an abstract
LONGEST_PARTY = 300  # characters before the "v." of a case's name

_PDF = re.compile(r"\.pdf\b|[/=]pdf\b|/download([/?]|$)", re.IGNORECASE)
_OFFICE = re.compile(r"\.(docx?|pptx?|xlsx?|od[tsp]|rtf|epub|csv)([?#&]|$)", re.IGNORECASE)
# What the scripts are called that hand out stored files.
_HANDED_OUT = re.compile(
    r"/(view|get|show|open)\w{0,9}(file|doc)|(file|doc)\w*/view/|\.ashx|/download\w*\.(php|aspx?)"
    r"|/(file|document)/d/|[?&](dl=[01]|fileticket=)|=\w*pdf"
    r"|/do[ck]ument[eo]?\?id=",
    re.IGNORECASE,
)
_MEDIA = re.compile(r"\.(mp[34]|wma|m4a|zip|jpe?g|png|ics)([?#]|$)", re.IGNORECASE)
_RECORDING_WORDS = words("video audio recording webcast livestream watch listen")
_DOWNLOAD = re.compile(r"\b(pdf|download|full ?text)\b", re.IGNORECASE)
_STREET_ADDRESS = re.compile(r"\d+ .*\b(street|st|road|rd|ave|avenue|drive|blvd|room)\b", re.I)
# How the names of cases are made. It is also written into sitemaps, so JavaScript must read it.
CASE_NAME = (
    r"\S\s+(?:v|vs|VS|Vs|versus)\.?\s+\S|[A-Z.,]{3}\s+V\.?\s+[A-Z]{2}"
    r"|\S\s+-[Vv][Ss]?-\s+\S|[A-Za-z]\.? c\. [A-Z][A-Za-z]"
    r"|\b(?:I[Nn] [Rr][Ee]\b|E[Xx] [Pp](?:arte|ARTE)|M(?:atter of|ATTER OF) "
    r"|I[Nn] [Tt][Hh][Ee] (?:Interest|INTEREST))"
    r"|^(?:Adoption|Estate|Marriage|Guardianship|Conservatorship) of [A-Z]"
)
_CASE_NAME = re.compile(CASE_NAME)
_NUMBER = re.compile(r"(?:[A-Za-z#.]{1,8} ?)?[A-Z]{0,4}[-/ ]?\d[\w./–-]*")
# As in "Argued May 1, 2025; decided June 2, 2025".
DATE_OF_ISSUE = (
    r"(?<=\b(?:[Aa]rgued|ARGUED|[Ss]ubmitted|SUBMITTED|[Hh]eard|[Rr]eceived"
    r"|[Dd]ocketed|[Uu]pdated|[Mm]odified)\b[\s\S]{6,80}"
    r"(?:[Dd]ecided|DECIDED|[Ff]iled|FILED|[Ii]ssued|[Rr]eleased|[Pp]ublished)(?: on)?:?\s*)"
    r"\w[^;)\n]{5,30}"
)
DOTTED_NUMBER = re.compile(r"\d+(?:\.\d+){4,}")  # a docket's, though three parts may fit a date
_CITATION = re.compile(r"\d{1,4} (?:[A-Z][\w.]{0,6} ?){1,5} \d{1,5}")
_STOCK_WORDS = words(
    "pdf html download read more view full text details here click learn continue reading "
    "open opens in new window tab file document link kb mb web page"
)
DATE_WORDS = frozenset(MONTHS) | words(
    "monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri "
    "sat sun"
)
MEETING_PAPERS = words(
    "agenda agendas minutes packet notice summary transcript proceedings decisions materials "
    "presentation presentations resolutions tagesordnung protokoll niederschrift acta"
)
_MEETING_WORDS = words("agenda agendas minutes packet meeting meetings")
POSTING = words("posted uploaded added created modified updated")
_OWN_STEPS = words(
    "decided decision judgment judgement opinion delivered meeting entscheidung urteil sitzung "
    "julgamento sentencia"
)
_OTHER_STEPS = words(
    "argued argument submitted submittal submission received deadline due mandate rehearing "
    "below lower next approved"
)
RULINGS = words("opinion order judgment decision ruling")
SUPPLEMENTS = words(
    "annex annexes annexe appendix appendices attachment attachments supplement supplementary "
    "tables charts figures data slides errata erratum exhibit anhang anlage anexo "
    "dissent dissenting concurrence concurring"
)
_QUALIFIERS = words(
    "meeting meetings board regular special draft final approved amended revised public session "
    "closed executive committee of the and for release report paper online technical word excel "
    "doc docx xls xlsx csv ppt pptx council commission ordinary extraordinary business papers "
    "with without book court majority memorandum per curiam published unpublished slip"
)
_LABEL_WORDS = _STOCK_WORDS | DATE_WORDS | MEETING_PAPERS | RULINGS | SUPPLEMENTS | _QUALIFIERS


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
    """By its address or icon, or because it is called what a meeting's or court's papers are."""
    if not link.href or _MEDIA.search(link.href):
        return False
    return bool(paper_of(link)) or is_ruling(link) or has_file_address(link) or is_pdf(link)


def offers_recording(text: str) -> bool:
    return bool(words(text) & _RECORDING_WORDS)


def is_ruling(link: Element) -> bool:
    label = link.text if _words(link.text) - _STOCK_WORDS else label_of(link)
    return len(label) < 40 and bool(words(label) & RULINGS) and is_label(label)


def names_a_meeting(text: str) -> bool:
    return bool(words(text) & _MEETING_WORDS)


def standing_of_date(label: str) -> int:
    """By its label: 1 for the day of the decision or meeting itself, -1 for another step's."""
    said = frozenset() if re.search(r"\d", label) else words(label)
    return -1 if said & _OTHER_STEPS else int(bool(said & _OWN_STEPS) and not said & POSTING)


@lru_cache(maxsize=20_000)
def is_case_name(text: str) -> bool:
    """A summary may cite a case too, but after a sentence of its own."""
    found = _CASE_NAME.search(text[:LONGEST_PARTY])
    if not found:
        return False
    before = re.findall(r"[^\W\d_]{4,}", text[: found.start() + 1])
    return sum(word.islower() for word in before) <= max(1, len(before) / 2)


def is_number(text: str) -> bool:
    """Such as "15-1202" or "No. KP-0423", which may be all that an item is called."""
    is_shaped = len(text) < 30 and (_NUMBER.fullmatch(text) or _CITATION.fullmatch(text))
    return bool(is_shaped) and len(date_in(text)) < len("2025-01")


def paper_of(link: Element) -> frozenset[str]:
    """Which of a meeting's papers the link says that it is, if it says no more than that."""
    beside = link.parent.children if link.parent and len(link.parent.children) < 5 else []
    # "View web page", beside the PDF, is the same paper again.
    is_copy = link.text and not has_file_address(link) and any(map(has_file_address, beside))
    label = link.text if is_copy or _words(link.text) - _STOCK_WORDS else label_of(link)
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
    if (
        link.parent
        and not _words(link.text) - _STOCK_WORDS
        and (at := link.parent.content.index(link))
    ):
        # "Minutes: click here"
        before = link.parent.content[at - 1]
        if isinstance(before, str) and before.strip().endswith(":") and is_label(before):
            names.append(before.strip(": \n\t\xa0") * bool(words(before) & MEETING_PAPERS))
    if link.parent and not link.text:
        tips = (tip for tip in (*tips, " ".join(link.parent.names & MEETING_PAPERS).title()))
    return next((name for name in (*names, *tips) if _words(name) - _STOCK_WORDS), link.text)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", text.lower()))


@lru_cache(maxsize=20_000)
def date_in(text: str) -> str:
    """The date in a short text, or at the start of a long one, in W3CDTF; else empty."""
    text = DOTTED_NUMBER.sub(" ", text if len(text) < 400 else text[:60])
    found = parse_date(text) if re.search(r"\d\d", text) else None
    return found.iso if found else ""


def wording(text: str) -> float:
    """How much a text reads like a title."""
    telling = [w for w in re.findall(r"[^\W\d_]{2,}", text[:600].lower()) if w not in _STOCK_WORDS]
    if DATE_WORDS.issuperset(telling):
        return 0
    letters = sum(map(len, telling))
    digits = sum(map(str.isdigit, text[:600]))
    is_words = min(1, letters / TITLE_LETTERS, letters / (digits + 1) / LETTERS_A_DIGIT)
    return is_words * min(1, LONGEST_TITLE / max(len(text), 1)) ** 2
