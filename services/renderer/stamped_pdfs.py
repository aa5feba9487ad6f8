"""Whether two PDFs differ in nothing but their stamps. Runs in a child process."""

from collections.abc import Iterator
from contextlib import closing
from enum import Enum, auto
from typing import NamedTuple

import pypdfium2.raw as raw

from accessio.services.renderer.fingerprint import Box, fingerprint, link_targets
from accessio.services.renderer.stamps import Token, own_visit, tokens_of, varies
from accessio.shared.pdf.reading import Pdf, each_page, opened, page_text


class Difference(Enum):
    STAMPS = auto()
    CONTENT = auto()
    UNPROVEN = auto()  # single words or links, which a second fetch may show to be stamps


class _Page(NamedTuple):
    text: str
    links: list[bytes]


def difference(held: Pdf, new: Pdf, fetched_at: float, twin: Pdf | None = None) -> Difference:
    """Of two PDFs with unequal fingerprints. `twin` was fetched together with `new`."""
    before, after = _pages(held), _pages(new)
    again = _pages(twin) if twin else [_Page("", [])] * len(after)
    if not len(before) == len(after) == len(again):
        return Difference.CONTENT
    changed: dict[int, list[int]] = {}
    is_proven = True
    for number, (old, page, other) in enumerate(zip(before, after, again, strict=True)):
        if old == page:
            continue
        was, now, then = (tokens_of(one.text) for one in (old, page, other))
        if len(was) != len(now) or len(old.links) != len(page.links):
            return Difference.CONTENT
        words = [[token.text for token in tokens] for tokens in (was, now, then)]
        changed[number] = [at for at, word in enumerate(words[1]) if word != words[0][at]]
        own = {at for at in own_visit(page.text, now, fetched_at) if was[at].kind == now[at].kind}
        is_proven &= all(
            at in own or varies(words[0], words[1], words[2], at) for at in changed[number]
        ) and all(
            link == old.links[at] or varies(old.links, page.links, other.links, at)
            for at, link in enumerate(page.links)
        )
    if not is_proven:
        return Difference.CONTENT if twin else Difference.UNPROVEN
    stamped = {
        number: [box for pdf in (held, new) for box in lines_at(pdf, number, places)]
        for number, places in changed.items()
    }
    is_same = stamped and fingerprint(held, stamped) == fingerprint(new, stamped)
    return Difference.STAMPS if is_same else Difference.CONTENT


def _pages(pdf: Pdf) -> list[_Page]:
    with opened(pdf) as document:
        return [_Page(page_text(page), list(link_targets(page))) for page in each_page(document)]


def lines_at(pdf: Pdf, number: int, places: list[int]) -> list[Box]:
    """The boxes of whole lines, since a longer date moves the words beside it."""
    with (
        opened(pdf) as document,
        closing(document[number]) as page,
        closing(page.get_textpage()) as letters,
    ):
        codes = (raw.FPDFText_GetUnicode(letters, at) for at in range(letters.count_chars()))
        text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)
        tokens = tokens_of(text.replace("\r", " "))
        indexes = {at for place in places for at in _line_of(text, tokens[place : place + 1])}
        return [letters.get_charbox(at) for at in sorted(indexes) if not text[at].isspace()]


def _line_of(text: str, tokens: list[Token]) -> Iterator[int]:
    for token in tokens:
        end = text.find("\n", token.end)
        yield from range(text.rfind("\n", 0, token.start) + 1, end if end >= 0 else len(text))
