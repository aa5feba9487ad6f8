"""Addresses that a page holds outside its links: in a refresh, styles and lazy images."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from accessio.shared.html.parsing import Node, absolute_url, base_url
from accessio.shared.text.decoding import escape_undecoded

# A slower refresh leaves time to read the page, so it is no redirect.
PROMPT_SECONDS = 10

_REFRESH = re.compile(
    r"""(?is)\s*(\d{0,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.+))"""
)
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_BARE = r"""(?:[^\s()"'\\]|\\[0-9a-f]{1,6}\s|\\.)*+"""
# tinycss2 takes seven times as long. Comments and other strings are matched too, so that
# what they hold is passed over.
_CSS = re.compile(
    rf"(?is)/\*.*?(?:\*/|\Z)|@namespace[^;]{{0,300}}"
    rf"|(?P<lead>@import\s*)?url\(\s*(?P<url>{_STRING}|{_BARE})\s*\)"
    rf"|(?P<before>(?:@import|image-set\(|\dx\s*,)\s*)(?P<string>{_STRING})|{_STRING}"
)
_CSS_ESCAPE = re.compile(r"(?is)\\(?:([0-9a-f]{1,6})\s?|\n|(.))")
# Each library that loads images late has a name of its own for the attribute.
_LAZY_SOURCE = re.compile(
    r"(?:data-(?:[\w-]*[-_])?|lazy-?)(?:src|original|lazy(?:-?load)?|echo|image|img|url)"
    r"(?:-(?:src|url|retina|\dx|small|medium|large|desktop|mobile))?"
)
_LAZY_SRCSET = re.compile(r"data-(?:[\w-]*[-_])?(?:srcset|bgset|original-set)")
_ADDRESS = re.compile(r"[^\s{}<>]*(?:/|\.[a-zA-Z]{3})[^{}<>]*")
LAZY_BACKGROUNDS = ("data-bg", "data-bg-hidpi", "data-background", "data-background-image")


class Refresh(NamedTuple):
    seconds: int
    target: str


def parse_refresh(value: str) -> Refresh | None:
    """The value of a `Refresh` header, or the content of its `<meta>`."""
    found = _REFRESH.match(value)
    target = (found[2] or found[3] or found[4] or "").strip() if found else ""
    return Refresh(int(found[1] or 0), target) if found and target else None


def prompt_refresh(root: Node, url: str) -> str | None:
    """Where the page sends its reader at once."""
    for node in root.css('meta[http-equiv="refresh" i]:not(noscript *)'):
        refresh = parse_refresh(node.attrs.get("content") or "")
        if refresh and refresh.seconds <= PROMPT_SECONDS:
            return absolute_url(base_url(root, url), refresh.target)
    return None


def is_lazy_source(name: str, value: str) -> bool:
    """Whether this attribute of an image holds the address that a script will load."""
    return bool(_LAZY_SOURCE.fullmatch(name) and _ADDRESS.fullmatch(value.strip()))


def is_srcset(name: str) -> bool:
    return name in ("srcset", "imagesrcset") or bool(_LAZY_SRCSET.fullmatch(name))


def css_references(css: str) -> Iterator[str]:
    return filter(None, map(_reference, _CSS.finditer(css)))


def replace_css_references(css: str, replacement: Callable[[str, bool], str | None]) -> str:
    """`replacement` is told whether the address is imported. None leaves it as it is."""

    def replace(found: re.Match[str]) -> str:
        lead, reference = found["lead"] or found["before"] or "", _reference(found)
        new = None if reference is None else replacement(reference, lead.startswith("@"))
        return found[0] if new is None else f'{lead.strip()} url("{new}")'.lstrip()

    return _CSS.sub(replace, css)


def _reference(found: re.Match[str]) -> str | None:
    if (text := found["string"] or found["url"]) is None:
        return None
    bare = text[1:-1] if text.startswith(("'", '"')) else text
    return escape_undecoded(_CSS_ESCAPE.sub(_unescape, bare))


def _unescape(escape: re.Match[str]) -> str:
    if escape[1]:
        point = int(escape[1], 16)
        return chr(point) if 0 < point < 0xD800 or 0xE000 <= point <= 0x10FFFF else "\ufffd"
    return escape[2] or ""
