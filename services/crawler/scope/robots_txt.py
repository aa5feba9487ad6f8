"""The groups and rules of a robots.txt, matched as RFC 9309 says and no more widely."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

# Common slips in a field's name, and a missing colon, are forgiven.
_LINE = re.compile(
    r"(?i)\s*(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>di[as]{2,3}l+[ao]w)"
    r"|(?P<delay>crawl[- ]delay)|(?P<sitemap>site-?maps?))(?:\s*:|\s)"
)
_PRODUCT = re.compile(r"[\w-]+|\*(?!\S)")
_SECONDS = re.compile(r"\d*\.?\d+", re.A)
_RESPELLED = re.compile(r"%[0-9a-fA-F]{2}|[^\w%/?:@!&'()+,;=\[\].~-]", re.A)
_UNRESERVED = re.compile(r"[\w.~-]", re.A)


class _Rule(NamedTuple):
    """The greatest of those that match decides: the longest, and then one that allows."""

    length: int
    allows: bool
    pieces: list[str]  # between its wildcards
    anchored: bool

    def matches(self, path: str) -> bool:
        # Not by a regular expression, which many wildcards would keep busy for hours.
        first, *others = self.pieces
        if not path.startswith(first):
            return False
        at = len(first)
        for piece in others:
            if (at := path.find(piece, at)) < 0:
                return False
            at += len(piece)
        return not self.anchored or (path.endswith(others[-1]) if others else at == len(path))


class RobotsTxt:
    """What the file says to the crawler with this product token."""

    def __init__(self, text: str, product: str) -> None:
        lines = list(_lines(text))
        self.sitemaps = [value for field, value in lines if field == "sitemap" and value]
        own = _group(lines, product.lower()) or _group(lines, "*")
        delays = (value for field, value in own if field == "delay" and _SECONDS.fullmatch(value))
        self.delay = max(map(float, delays), default=0.0)
        self._rules = sorted(
            (
                _rule(value, field == "allow")
                for field, value in own
                if field in ("allow", "disallow") and value
            ),
            reverse=True,
        )
        self._beginnings = tuple(rule.pieces[0] for rule in self._rules)

    def allows(self, url: str) -> bool:
        path = _respelled(url[url.index("/", 8) :])
        if path == "/robots.txt" or not path.startswith(self._beginnings):
            return True
        return next((rule.allows for rule in self._rules if rule.matches(path)), True)


def _lines(text: str) -> Iterator[tuple[str, str]]:
    for line in re.split(r"[\r\n]+", text):
        if found := _LINE.match(line):
            yield str(found.lastgroup), line[found.end() :].partition("#")[0].strip()


def _group(lines: list[tuple[str, str]], product: str) -> list[tuple[str, str]]:
    """The lines of every group that names the product."""
    kept, applies, in_heading = [], False, False
    for field, value in lines:
        if field == "agent":
            named = _PRODUCT.match(value.lower())
            applies = (applies and in_heading) or bool(named and named[0] == product)
        if field != "sitemap":
            in_heading = field == "agent"
        if applies:
            kept.append((field, value))
    return kept


def _rule(pattern: str, allows: bool) -> _Rule:
    anchored = pattern.endswith("$")
    pieces = [_respelled(piece) for piece in pattern.removesuffix("$").split("*")]
    return _Rule(len("*".join(pieces)) + anchored, allows, pieces, anchored)


def _respelled(text: str) -> str:
    """One spelling for a rule and an address. `%2F` stays different from `/`."""

    def respell(found: re.Match[str]) -> str:
        if len(found[0]) == 1:
            return quote(found[0])
        character = chr(int(found[0][1:], 16))
        return character if _UNRESERVED.match(character) else found[0].upper()

    return _RESPELLED.sub(respell, text)
