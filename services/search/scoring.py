"""Queries for words, weighted alike on every replica.

tantivy counts pages and replaced documents when it judges how rare a word is, and each replica has
its own replaced ones. So its weight is divided out, and the word's rarity among views put in.
"""

import math
from functools import cached_property

from tantivy import Query

from accessio.services.search.documents import SCHEMA, having
from accessio.shared.search.index import Snapshot
from accessio.shared.search.words import Phrase


def phrase_query(field: str, phrase: Phrase) -> Query:
    if len(phrase) == 1:
        return Query.term_query(SCHEMA, field, phrase[0], "freq")
    return Query.phrase_query(SCHEMA, field, list(phrase))


def comparable(score: float) -> float:
    """Without the last digits, in which equal matches differ by rounding."""
    return float(f"{score:.5g}")


class Scales:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def weighed(self, field: str, phrase: Phrase, weight: float) -> Query:
        theirs = ours = 0.0
        for word in phrase:
            if not (written := self._snapshot.searcher.doc_freq(field, word)):
                return Query.empty_query()
            theirs += _rarity(written, self._snapshot.written)
            ours += _rarity(self._count(field, word), self._views)
        return Query.boost_query(phrase_query(field, phrase), weight * ours / theirs)

    @cached_property
    def _views(self) -> int:
        return self._count("kind", "view")

    def _count(self, field: str, word: str) -> int:
        snapshot = self._snapshot
        if snapshot.written == snapshot.searcher.num_docs:
            return snapshot.searcher.doc_freq(field, word)
        return snapshot.count_of(having(**{field: word}))


def _rarity(having_it: int, among: int) -> float:
    """BM25's inverse document frequency."""
    return math.log1p((among - having_it + 0.5) / (having_it + 0.5))
