"""Scope SURTs, as Heritrix writes and compares them. Index keys are another thing."""

import re
from bisect import bisect_right
from collections.abc import Iterable

from accessio.shared.fetching.urls import resolve

_IPV4 = re.compile(r"\d+\.\d+\.\d+\.\d+").fullmatch
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:(?!\d+(?:[/?#]|$))").match


def surt(url: str) -> str:
    """`https://www.example.org:8443/A` gives `http://(org,example,www,:8443)/a`."""
    scheme, _, authority, rest = url.lower().split("/", 3)
    user, at, host = authority.rpartition("@")
    name, colon, port = host.rpartition(":")
    if not colon or host.endswith("]"):
        name, colon, port = host, "", ""
    if not (name.startswith("[") or _IPV4(name)):
        name = ",".join(reversed(name.removesuffix(".").split("."))) + ","
    return f"{'http:' if scheme == 'https:' else scheme}//({name}{colon}{port}{at}{user})/{rest}"


def typed_url(text: str) -> str | None:
    """The address meant by a seed or a plain directive; `http://` is assumed."""
    return resolve(text if _SCHEME(text) else f"http://{text}")


def seed_prefix(url: str) -> str:
    whole = surt(url)
    return whole[: whole.rindex("/") + 1]


def is_literal(directive: str) -> bool:
    return "(" in directive[1:]


def directive_prefix(directive: str) -> str | None:
    """The prefix for what follows a `+` or `-`."""
    if is_literal(directive):
        return directive.lower()
    url = typed_url(directive)
    if url is None:
        return None
    if surt(url).endswith(")/") and not directive.endswith("/"):
        return surt(url).removesuffix(")/")  # left open, so subdomains match
    return seed_prefix(url)


class Prefixes:
    def __init__(self, prefixes: Iterable[str]) -> None:
        # Without those that a shorter one covers, only the nearest below can match.
        self._sorted: list[str] = []
        for prefix in sorted(prefixes):
            if not (self._sorted and prefix.startswith(self._sorted[-1])):
                self._sorted.append(prefix)

    def match(self, text: str) -> str | None:
        at = bisect_right(self._sorted, text)
        return self._sorted[at - 1] if at and text.startswith(self._sorted[at - 1]) else None
