"""Whether two PDFs differ in nothing but their stamps. Runs in a child process."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from difflib import SequenceMatcher
from enum import Enum, auto
from typing import NamedTuple

import pypdfium2.raw as raw

from accessio.services.renderer.fingerprint import Box, fingerprint, link_targets, notes_of
from accessio.services.renderer.stamps import (
    Token,
    beside_stamps,
    is_same_link,
    own_visit,
    tokens_of,
    varies,
)
from accessio.shared.pdf.reading import Pdf, each_page, opened, page_text


class Difference(Enum):
    STAMPS = auto()
    CONTENT = auto()
    UNPROVEN = auto()  # single words or links, which a second fetch may show to be stamps


class _Page(NamedTuple):
    text: str = ""
    links: Sequence[str] = ()
    notes: Sequence[tuple[str, Box]] = ()


class _Change(NamedTuple):
    """The places of a page's changed words in either file, and the boxes of its changed notes."""

    before: list[int]
    after: list[int]
    notes: list[Box]
    is_stamp: bool


def difference(held: Pdf, new: Pdf, fetched_at: float, twin: Pdf | None = None) -> Difference:
    """Of two PDFs with unequal fingerprints. `twin` was fetched together with `new`."""
    before, after = _pages(held), _pages(new)
    again = _pages(twin) if twin else [_Page()] * len(after)
    if not len(before) == len(after) == len(again):
        return Difference.CONTENT
    changes: dict[int, _Change] = {}
    for number, (old, page, other) in enumerate(zip(before, after, again, strict=True)):
        if old != page:
            if (change := _change(old, page, other, fetched_at)) is None:
                return Difference.CONTENT
            changes[number] = change
    if not all(change.is_stamp for change in changes.values()):
        return Difference.CONTENT if twin else Difference.UNPROVEN
    stamped = {
        number: [*lines_at(held, number, one.before), *lines_at(new, number, one.after), *one.notes]
        for number, one in changes.items()
    }
    is_same = stamped and fingerprint(held, stamped) == fingerprint(new, stamped)
    return Difference.STAMPS if is_same else Difference.CONTENT


def _change(old: _Page, page: _Page, other: _Page, fetched_at: float) -> _Change | None:
    """None where no second fetch could show it to be a stamp."""
    if len(old.links) != len(page.links) or len(old.notes) != len(page.notes):
        return None
    if (words := _changed_words(old.text, page.text, other.text, fetched_at)) is None:
        return None
    is_stamp = words.is_stamp and all(
        is_same_link(old.links[at], link, fetched_at)
        or varies(old.links[at], page.links, other.links, at)
        for at, link in enumerate(page.links)
    )
    boxes = []
    for at, ((was, old_box), (now, box)) in enumerate(zip(old.notes, page.notes, strict=True)):
        if was != now:
            then = other.notes[at][0] if at < len(other.notes) else ""
            if (note := _changed_words(was, now, then, fetched_at)) is None:
                return None
            is_stamp &= note.is_stamp
            boxes += [old_box, box]
    return words._replace(notes=boxes, is_stamp=is_stamp)


def _changed_words(held: str, new: str, twin: str, fetched_at: float) -> _Change | None:
    was, now = tokens_of(held), tokens_of(new)
    old, words, again = ([token.text for token in tokens] for tokens in (was, now, tokens_of(twin)))
    own = own_visit(new, now, fetched_at)
    beside = beside_stamps(new, now, own)
    stretches: Sequence[tuple[str, int, int, int, int]] = [("replace", 0, len(old), 0, len(words))]
    if len(old) != len(words):
        if not beside:
            return None
        stretches = SequenceMatcher(None, old, words, autojunk=False).get_opcodes()
    before, after, is_stamp = list[int](), list[int](), True
    for _, first, last, start, end in stretches:
        if last - first != end - start:
            # Words that come or go lie within a stamp's own line.
            is_one_line = last == first or "\n" not in held[was[first].start : was[last - 1].end]
            if not (is_one_line and set(range(start, end) or (start - 1, start)) <= beside):
                return None
            before += range(first, last) or [first]
            after += range(start, end) or [start]
            continue
        for place, at in enumerate(range(start, end), first):
            if old[place] != words[at]:
                before.append(place)
                after.append(at)
                is_own = was[place].kind == now[at].kind if at in own else at in beside
                is_stamp &= is_own or varies(old[place], words, again, at)
    return _Change(before, after, [], is_stamp)


def _pages(pdf: Pdf) -> list[_Page]:
    with opened(pdf) as document:
        return [
            _Page(
                page_text(page),
                [link.decode(errors="replace").rstrip("\0") for link in link_targets(page)],
                list(notes_of(page)),
            )
            for page in each_page(document)
        ]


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
