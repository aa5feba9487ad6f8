"""The passage of a text that shows best why it was found."""

import re
from collections.abc import Iterator, Sequence

from tantivy import Token

from accessio.shared.search.words import ANALYZER, Phrase

WORDS_BEFORE = 10
WORDS = 36

Span = tuple[int, int]
Match = tuple[int, Phrase]  # by the index of its first word

_STRETCH = re.compile(r"(?s).{1,400}\S*")


class _Words:
    """A text's words, cut only as far as they are needed."""

    def __init__(self, text: str) -> None:
        self.stems: list[str] = []
        self._text, self._tokens = text, list[tuple[int, Token]]()

    def stretches(self) -> Iterator[None]:
        for stretch in _STRETCH.finditer(self._text):
            tokens, start = ANALYZER.pre_tokenize(stretch[0]).tokens, stretch.start()
            self.stems += [token.text for token in tokens]
            self._tokens += [(start, token) for token in tokens]
            yield

    def span(self, first: int, last: int) -> Span:
        (start, left), (end, right) = self._tokens[first], self._tokens[last]
        return start + left.char_offset_from, end + right.char_offset_to


def snippet(text: str, phrases: Sequence[Phrase]) -> tuple[str, list[Span]]:
    """The passage, and where in it the phrases stand. With none of them, the text's beginning."""
    words = _Words(text)
    found, (best, opening) = _matches(words, phrases)
    if not words.stems:
        return "", []
    first = max(best - WORDS_BEFORE, 0)
    end = min(max(first + WORDS, best + len(opening)), len(words.stems))
    before, after = "… " * (first > 0), " …" * (end < len(words.stems))
    start, stop = words.span(first, end - 1)
    start = start if before else 0
    shift = len(before) - start
    marks: list[Span] = []
    for at, phrase in found:
        if first <= at <= end - len(phrase):
            left, right = (edge + shift for edge in words.span(at, at + len(phrase) - 1))
            if marks and left <= marks[-1][1]:
                left, earlier_right = marks.pop()
                right = max(right, earlier_right)
            marks.append((left, right))
    return before + text[start : stop if after else None] + after, marks


def _matches(words: _Words, phrases: Sequence[Phrase]) -> tuple[list[Match], Match]:
    """Those in the text, and the first that has most of the other phrases soon after it."""
    first_stems, stems = {phrase[0] for phrase in phrases}, words.stems
    longest = max(map(len, phrases), default=0)
    found: list[Match] = []
    best: Match = (0, ())
    read = most = 0
    for _ in words.stretches():
        # A phrase may have begun in the stretch before.
        start, read = max(read - longest, 0), len(stems)
        found = [match for match in found if match[0] < start] + [
            (at, phrase)
            for at, stem in enumerate(stems[start:], start)
            if stem in first_stems
            for phrase in phrases
            if tuple(stems[at : at + len(phrase)]) == phrase
        ]
        for index, (at, _) in enumerate(found):
            if most < len(phrases) and at >= start - WORDS:
                near = found[index : index + WORDS]
                variety = len({own for place, own in near if place < at + WORDS - WORDS_BEFORE})
                most, best = (variety, found[index]) if variety > most else (most, best)
        if most == len(phrases) and read > best[0] + WORDS + longest:
            break
    return found, best
