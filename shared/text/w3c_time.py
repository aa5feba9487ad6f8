"""Times in ResourceSync and OAI-PMH, as seconds since the epoch."""

import re
from datetime import UTC, datetime
from functools import lru_cache

from accessio.shared.errors import BadInput

DAY = 86_400
_FIRST = datetime(1, 1, 1, tzinfo=UTC).timestamp()
_LAST = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC).timestamp()


@lru_cache(1024)
def parse_time(text: str | None) -> float | None:
    """A W3C Datetime, or one of its usual misspellings. Without a zone it is UTC."""
    if not text:
        return None
    text = text.strip().upper()
    try:
        moment = datetime.fromisoformat(text + {4: "-01-01", 7: "-01"}.get(len(text), ""))
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None


@lru_cache(1024)
def write_time(seconds: float, precision: str = "seconds") -> str:
    """`precision` is days, seconds or milliseconds."""
    moment = datetime.fromtimestamp(min(max(seconds, _FIRST), _LAST), UTC).replace(tzinfo=None)
    if precision == "days":
        return moment.date().isoformat()
    return moment.isoformat(timespec=precision) + "Z"


def window(since: str | None, until: str | None) -> tuple[float | None, float | None]:
    """The first and last second of an inclusive range of days or times."""
    for name, text in (("from", since), ("until", until)):
        if text and not (re.match(r"\d{4}-\d\d-\d\d", text) and parse_time(text) is not None):
            raise BadInput(f"{name}: write '{text[:40]}' as a date such as 2026-01-31")
    first, last = parse_time(since), parse_time(until)
    if last is not None and until and len(until) == len("YYYY-MM-DD"):
        last += DAY - 1
    if first is not None and last is not None and first > last:
        raise BadInput(f"from ({since}) is later than until ({until})")
    return first, last
