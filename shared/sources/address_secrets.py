"""Passwords and keys that are written into addresses, wherever in a source those stand."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar
from urllib.parse import unquote

T = TypeVar("T")

MASK = "********"
LOG_IN = "log-in"  # the name of the secret in `https://user:password@host`

_KEY_NAME = re.compile(
    r"(?i)([\w.-]*(api|access|auth|app|client|subscription|private|ws)[_.-]?(key|token|secret))"
    r"|token|secret|password|passwd|pwd"
)
# These are as often a sort key or a search word.
_DOUBTFUL_NAME = re.compile(r"(?i)key|auth|sig|signature")
_LOOKS_RANDOM = re.compile(r"(?=.*\d)[\w%-]{16,}|DEMO_KEY")
# A value ends at a placeholder or a filter. One that begins with a sign is a regex, or the mask.
_PLACES = re.compile(
    r"(?i)(?:(?<=http://)|(?<=https://))(?P<log_in>[^/?#\s{}\"<>]+)(?=@)"
    r"|(?<=[?&;])(?P<name>[\w.-]{1,60})=(?P<value>\*{8}|[\w%-][^\s&#\"'<>{}|\\]*)"
)
_HOSTS = re.compile(r"(?i)(https?://)(?:[^/?#\s]*@)?([^/?#\s]*)")


def is_secret(name: str, value: str) -> bool:
    if _DOUBTFUL_NAME.fullmatch(name):
        return value == MASK or bool(_LOOKS_RANDOM.match(value))
    return bool(value and _KEY_NAME.fullmatch(name))


def secrets_in(value: Any) -> list[tuple[str, str]]:
    """Names and values as they are written, those that are masked included."""
    found = []

    def note(name: str, secret: str) -> str:
        found.append((name, secret))
        return secret

    _replaced(value, note)
    return found


def masked(value: T, only: Collection[str] | None = None) -> T:
    """A text, or lists and mappings of texts. `only` limits it to these secrets."""
    known = None if only is None else set(map(unquote, only))
    return _replaced(
        value, lambda _, text: MASK if known is None or unquote(text) in known else text
    )


def unmasked(value: T, secrets: Mapping[str, str]) -> T:
    return _replaced(value, lambda name, text: secrets.get(name, text) if text == MASK else text)


def sites_in(value: Any) -> set[str]:
    return {"".join(site).lower() for site in _HOSTS.findall(str(value))}


def _replaced(value: T, by: Callable[[str, str], str]) -> T:
    def replacement(place: re.Match[str]) -> str:
        if place["log_in"]:
            return by(LOG_IN, place["log_in"])
        name, secret = place["name"], place["value"]
        return f"{name}={by(name, secret)}" if is_secret(name, secret) else place[0]

    def walk(part: Any) -> Any:
        if isinstance(part, dict):
            return {name: walk(inner) for name, inner in part.items()}
        if isinstance(part, list | tuple):
            return list(map(walk, part))
        return _PLACES.sub(replacement, part) if isinstance(part, str) else part

    result: T = walk(value)
    return result
