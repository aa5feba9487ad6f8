"""How often held documents are looked at again, as in "daily for a month, then monthly"."""

import math
import re
from functools import lru_cache

DEFAULT = "daily for a month, then monthly"

_DAY = 86_400
_UNITS = {"minute": 60, "hour": 3600, "day": _DAY, "week": 7 * _DAY, "month": 30 * _DAY}
_UNITS["year"] = 365 * _DAY
_WORDS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"}
_SPAN = rf"(?:(\d{{1,6}}) ?|an? |one )?({'|'.join(_UNITS)})s?"
_STAGE = re.compile(
    rf"(?:(never|no|false|always)|({'|'.join(_WORDS)})|every {_SPAN})(?: for {_SPAN})?"
)


@lru_cache(maxsize=256)
def stages(phrase: str) -> tuple[tuple[float, float | None], ...]:
    """Pairs of the age at which a stage ends and its interval, in seconds. None is never."""
    found: list[tuple[float, float | None]] = []
    age = 0.0
    for stage in re.split(r",? then |, ", " ".join(phrase.lower().split())):
        if not (match := _STAGE.fullmatch(stage)) or age == math.inf:
            raise ValueError(
                f"'{phrase}' is not understood. Write, for example, '{DEFAULT}', "
                "'every 6 hours', 'always' or 'never'"
            )
        extreme, word, count, unit, for_count, for_unit = match.groups()
        age += int(for_count or 1) * _UNITS[for_unit] if for_unit else math.inf
        if extreme:
            found.append((age, 0 if extreme == "always" else None))
        else:
            found.append((age, int(count or 1) * _UNITS[unit or _WORDS[word]]))
    return tuple(found)
