"""Stamps: words that tell of our own visit, such as "Downloaded on …", and are no revision."""

import re
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from urllib.parse import unquote

from accessio.shared.fetching.signed_addresses import lasting_address, unsigned, without_session
from accessio.shared.text.dates import parse_date

# Between a stamp's verb and its date there may be a site's address and a library's name.
REACH = 160  # characters
CLOCKS_DIFFER = 300  # seconds
_ZONE_STEP = 1800  # seconds

_NAME = r"[^\W\d_]{3,10}\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[AaPp]\.?[Mm]\b)?"
_ZONE = r"(?:Z\b|\s?[A-Z]{1,3}[TC]\b)?(?:\s?[+-]\d\d:?\d\d)?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|er|\.)?"
_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?|\d{4}年\d\d?月\d\d?日"
    rf"|{_DAY}[\s/-](?:de\s)?{_NAME},?[\s/-](?:de\s)?\d{{4}}"
    rf"|{_NAME}\s+{_DAY}(?:,\s?|\s)(?:{_TIME}{_ZONE}\s)?\d{{4}}"
)
_WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6}\.?,?\s"
_JOINT = r"(?:T|,?\s+(?:(?:at|on|um|à|a las|-)\s)?)"
_TOKEN = re.compile(
    rf"(?P<moment>(?:{_TIME}{_ZONE}{_JOINT})?(?:{_WEEKDAY})?(?:{_DATE})(?:{_JOINT}{_TIME}{_ZONE})?)"
    r"|(?P<address>\d{1,3}(?:\.\d{1,3}){3}|(?:[0-9a-fA-F]{0,4}:){3,7}[0-9a-fA-F]{1,4})"
    r"|(?P<word>[A-Za-z0-9_]+(?:[.,:][0-9]+)*|\S)"
)
_CLOCK = re.compile(r"(?<![\d+])(\d{1,2}):(\d\d)(?::(\d\d))?")
# For text in lower case: with (?i), the search takes several times as long.
_VISITED = re.compile(
    r"downloaded|download (?:date|time)|date of download|accessed|retrieved|printed|generated"
    r"|heruntergeladen|abgerufen|gedruckt|téléchargé|consulté|imprimé|descargado|impreso"
    r"|scaricato|baixado|gedownload|下载|下載|ダウンロード"
)
_OUR_ADDRESS = re.compile(r"(?i)downloaded by|your ip|downloaded[^\n]*\bip\b")
_DOWNLOADED = re.compile(r"(?i)[^\S\n]*(?:this \w+ (?:was )?)?downloaded (?=by|from)")
_COUNTER = re.compile(
    r"(?im)^\W*(?:article views|citing articles|times cited):?[ \d,]*(?:view citing articles)?\s*$"
)


class Token(NamedTuple):
    kind: str | None  # moment, address or word
    text: str
    start: int
    end: int


def tokens_of(text: str) -> list[Token]:
    return [Token(found.lastgroup, found[0], *found.span()) for found in _TOKEN.finditer(text)]


def own_visit(text: str, tokens: Sequence[Token], fetched_at: float) -> set[int]:
    """The places of the tokens that state when, or from which network address, we fetched."""
    moments, since = {}, 0
    for place, token in enumerate(tokens):
        if token.kind == "moment":
            lead = text[max(since, token.start - REACH) : token.start].lower()
            if _states_fetch(token.text, fetched_at, is_announced=bool(_VISITED.search(lead))):
                moments[place] = token.start
            since = token.end
    # Alone, "downloaded from 203.0.113.9" may be the finding of a security advisory.
    return set(moments) | {
        place
        for place, token in enumerate(tokens)
        if token.kind == "address"
        and (
            any(abs(token.start - start) < REACH for start in moments.values())
            or _OUR_ADDRESS.search(text, max(token.start - REACH, 0), token.start)
        )
    }


def without_stamps(text: str, fetched_at: float) -> str:
    if not (_VISITED.search(text.lower()) or _CLOCK.search(text)):
        return text
    tokens = tokens_of(text)
    for place in sorted(own_visit(text, tokens, fetched_at), reverse=True):
        text = f"{text[: tokens[place].start]}\0{text[tokens[place].end :]}"
    return text


def beside_stamps(text: str, tokens: Sequence[Token], own: Collection[int]) -> set[int]:
    """The places of what else a stamp says: who downloaded it, and a cover sheet's counters."""
    stretches = [found.span() for found in _COUNTER.finditer(text)] if own else []
    for place in own:
        line = text.rfind("\n", 0, tokens[place].start) + 1
        if found := _DOWNLOADED.match(text, line, tokens[place].start):
            stretches.append((found.end(), tokens[place].end))
    return {
        place
        for place, token in enumerate(tokens)
        if any(start <= token.start < end for start, end in stretches)
    }


def is_same_link(held: str, new: str, fetched_at: float) -> bool:
    """Whether they differ only in a session, a signature, or the moment and address of a fetch."""
    if held == new or lasting_address(new, fetched_at) == unsigned(held):
        return True
    was, now = (re.split(r"[?&=/;]", without_session(link)) for link in (held, new))
    return len(was) == len(now) and all(
        was[at] == value or _tells_of_visit(now[at - 1], unquote(value), fetched_at)
        for at, value in enumerate(now)
    )


def _tells_of_visit(name: str, value: str, fetched_at: float) -> bool:
    if re.fullmatch(r"[0-9]{10}(?:[0-9]{3})?", value):
        return abs(int(value[:10]) - fetched_at) <= CLOCKS_DIFFER
    kind = found.lastgroup if (found := _TOKEN.fullmatch(value)) else None
    if kind == "moment":
        is_announced = bool(re.search(r"(?i)download|access|retriev", name))
        return _states_fetch(value, fetched_at, is_announced=is_announced)
    return kind == "address" and name.lower().endswith("ip")


def varies(held: str, new: Sequence[str], twin: Sequence[str], at: int) -> bool:
    """Whether it differs at every fetch. Two servers, one of them behind, give only two values."""
    return len(twin) == len(new) and twin[at] not in (held, new[at])


def _states_fetch(moment: str, fetched_at: float, *, is_announced: bool) -> bool:
    """In any time zone. Today's date alone may be that of a meeting; the very second is not."""
    clock = _CLOCK.search(moment)
    if not (is_announced or (clock and clock[3] not in (None, "00"))):
        return False
    if clock:
        offset = (int(clock[2]) * 60 + int(clock[3] or 0) - fetched_at) % _ZONE_STEP
        if min(offset, _ZONE_STEP - offset) > CLOCKS_DIFFER:
            return False
    now = datetime.fromtimestamp(fetched_at, UTC)
    today = {(now + timedelta(hours=hours)).date().isoformat() for hours in (-12, 0, 14)}
    day = re.sub(rf"{_WEEKDAY}|T?{_TIME}{_ZONE}", "", moment.replace("\n", " "))
    day = " ".join(day.split())
    return any((date := parse_date(day, order)) and date.iso in today for order in ("mdy", "dmy"))
