"""What a crawl is asked to do."""

import re
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from accessio.shared.errors import BadInput

LARGEST_SEED_LIST = 16 << 20

_Count = Annotated[int, Meta(ge=1, le=1 << 60)]
_Seconds = Annotated[float, Meta(gt=0, le=1e9)]
_QUANTITY = re.compile(r"(\d{1,3}(?:,\d{3})+|\d{1,18}(?:\.\d+)?) ?([a-z]*)").fullmatch
_UNITS = {
    "bytes": {"b": 1} | {f"{unit}{tail}": 1024 ** (power + 1)
                         for power, unit in enumerate("kmgt") for tail in ("", "b", "ib")},
    "seconds": {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400},
}  # fmt: skip


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    hops: Annotated[int, Meta(ge=0, le=10_000)] = 20
    urls: _Count | None = None
    bytes: _Count | None = None
    seconds: _Seconds | None = None
    seed_urls: _Count | None = None
    seed_bytes: _Count | None = None
    seed_seconds: _Seconds | None = None
    response_bytes: _Count = 20 << 30
    stream_bytes: _Count = 1 << 30
    response_seconds: _Seconds = 1200
    warc_bytes: _Count = 1_000_000_000


LIMIT_MEANINGS = {
    "hops": "links from a seed",
    "urls": "documents in the crawl",
    "bytes": "bytes in the crawl",
    "seconds": "time for the crawl",
    "seed_urls": "documents from one seed",
    "seed_bytes": "bytes from one seed",
    "seed_seconds": "time for one seed",
    "response_bytes": "size of one response",
    "stream_bytes": "size of a response that does not state its length",
    "response_seconds": "time for one response",
    "warc_bytes": "size at which a new WARC file is begun",
}


class Plan(Struct, frozen=True):
    seed_list: bytes  # as the user gave it
    limits: Limits = Limits()
    browser: tuple[str, ...] = ()  # seeds to open in the browser; "all" for all
    exclude: tuple[str, ...] = ()  # regular expressions
    ignore_robots: bool = False
    despite_problems: bool = False


def read_limits(given: dict[str, Any], base: Limits = Limits()) -> Limits:  # noqa: B008
    """`base` with these changes. A value may be text with a unit, such as `2GB` or `90m`."""
    values = msgspec.structs.asdict(base)
    for name, value in given.items():
        if name not in values:
            raise BadInput(f"“{name}” is not a limit. The limits are {', '.join(values)}.")
        if value is not None:
            values[name] = _checked(name, value)
    return msgspec.convert(values, Limits)


def _checked(name: str, value: str | float) -> float:
    number = _quantity(name, value) if isinstance(value, str) else value
    try:
        msgspec.convert({name: number}, Limits)
    except msgspec.ValidationError:
        if number <= 0:
            cause = "it would let nothing through. Give more than 0, or leave the limit out"
        else:
            cause = (
                "it is too large"
                if isinstance(number, int) or "seconds" in name
                else "write a whole number"
            )
        raise BadInput(f"“{value}” is no limit on {LIMIT_MEANINGS[name]}: {cause}.") from None
    return number


def _quantity(name: str, text: str) -> float:
    kind = name.rpartition("_")[2]
    units = {"": 1, **_UNITS.get(kind, {})}
    found = _QUANTITY(text.strip().lower())
    if not found or found[2] not in units or ("." in found[1] and kind not in _UNITS):
        example = {"bytes": "500MB or 2GB", "seconds": "90s, 30m or 2h"}.get(kind, "500")
        raise BadInput(f"“{text}” is no limit on {LIMIT_MEANINGS[name]}: write it as {example}.")
    number = float(found[1].replace(",", "")) * units[found[2]]
    return number if kind == "seconds" else int(number)
