"""The passage of a text that shows best why it was found."""

from collections.abc import Sequence

from accessio.shared.search.words import ANALYZER, Phrase

WORDS_BEFORE = 10
WORDS = 36

Span = tuple[int, int]


def snippet(text: str, phrases: Sequence[Phrase]) -> tuple[str, list[Span]]:
    """The passage, and where in it the phrases stand. With none of them, the text's beginning."""
    stems = tuple(ANALYZER.analyze(text))
    if not stems:
        return "", []
    first_stems = {phrase[0] for phrase in phrases}
    found = [
        (at, phrase)
        for at, stem in enumerate(stems)
        if stem in first_stems
        for phrase in phrases
        if stems[at : at + len(phrase)] == phrase
    ]

    def variety(index: int) -> int:
        end = found[index][0] + WORDS - WORDS_BEFORE
        return len({phrase for at, phrase in found[index : index + WORDS] if at < end})

    best, opening = found[max(range(len(found)), key=variety)] if found else (0, ())
    first = max(best - WORDS_BEFORE, 0)
    end = min(max(first + WORDS, best + len(opening)), len(stems))
    tokens = ANALYZER.pre_tokenize(text).tokens
    start = tokens[first].char_offset_from if first else 0
    before, after = "… " * (first > 0), " …" * (end < len(stems))
    passage = text[start : tokens[end - 1].char_offset_to if after else None]
    shift = len(before) - start
    marks: list[Span] = []
    for at, phrase in found:
        if first <= at <= end - len(phrase):
            left = tokens[at].char_offset_from + shift
            right = tokens[at + len(phrase) - 1].char_offset_to + shift
            if marks and left <= marks[-1][1]:
                left, earlier_right = marks.pop()
                right = max(right, earlier_right)
            marks.append((left, right))
    return before + passage + after, marks
