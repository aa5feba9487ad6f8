"""Finds the sections of the manual that hold some words."""

import re
import sqlite3
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from markupsafe import Markup, escape

from accessio.services.dashboard.manual import pages

MOST_HITS = 30
MOST_WORDS = 12
# Control characters, which no page has, stand round a match until its passage is escaped.
_OPEN, _CLOSE = "\x02", "\x03"


class Hit(NamedTuple):
    address: str
    title: str
    heading: str
    passage: Markup


def find(query: str) -> list[Hit]:
    """Sections with every word, in any of its forms. A word in a heading counts most."""
    words = re.findall(r"\w+", query)[:MOST_WORDS]
    if not words:
        return []
    rows = _index().execute(
        "SELECT address, title, heading, snippet(sections, 3, ?, ?, '…', 32) FROM sections"
        " WHERE sections MATCH ? ORDER BY bm25(sections, 0, 3, 10, 1) LIMIT ?",
        (_OPEN, _CLOSE, " ".join(f'"{word}"' for word in words), MOST_HITS),
    )
    return [Hit(address, title, heading, _marked(text)) for address, title, heading, text in rows]


def _marked(text: str) -> Markup:
    return escape(text).replace(_OPEN, Markup("<mark>")).replace(_CLOSE, Markup("</mark>"))


@cache
def _index() -> sqlite3.Connection:
    index = sqlite3.connect(":memory:", check_same_thread=False)
    index.execute(
        "CREATE VIRTUAL TABLE sections"
        " USING fts5(address UNINDEXED, title, heading, text, tokenize = 'porter unicode61')"
    )
    index.executemany("INSERT INTO sections VALUES (?, ?, ?, ?)", _sections())
    return index


def _sections() -> Iterator[tuple[str, str, str, str]]:
    for name in pages.page_names()[1:]:
        opening, *others = pages.passages(name)
        yield f"{name}.html", opening.heading, "", opening.text
        for passage in others:
            yield f"{name}.html#{passage.anchor}", opening.heading, passage.heading, passage.text
