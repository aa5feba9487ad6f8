"""A snippet as a page shows it."""

from collections.abc import Iterator, Sequence


def marked_pieces(snippet: str, marks: Sequence[Sequence[int]]) -> Iterator[tuple[str, str]]:
    """Each stretch of plain text, and the match that follows it."""
    at = 0
    for start, end in marks:
        yield snippet[at:start], snippet[start:end]
        at = end
    yield snippet[at:], ""
