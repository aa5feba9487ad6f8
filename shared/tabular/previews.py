"""What an import has read of a file and what it has left, to be seen before it is kept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from accessio.shared.tabular.encodings import Spelling

ROWS_SHOWN = 20
LEFT_SHOWN = 100
COLUMNS_SHOWN = 30
LONGEST_SHOWN = 300


@dataclass(kw_only=True)
class Preview:
    count: int
    headings: list[str]
    rows: list[list[str]] = field(metadata={"description": "The first of those that were read."})
    left_count: int
    left: list[str] = field(metadata={"description": "The first of what was not read, and why."})
    spellings: list[Spelling] = field(
        metadata={"description": "Choices of `encoding`, if the file does not state its own."}
    )


def preview_of(
    count: int,
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    left: Sequence[str],
    spellings: Sequence[Spelling] = (),
) -> Preview:
    return Preview(
        count=count,
        headings=_shown(headings[:COLUMNS_SHOWN]),
        rows=[_shown(row[:COLUMNS_SHOWN]) for row in islice(rows, ROWS_SHOWN)],
        left_count=len(left),
        left=_shown(left[:LEFT_SHOWN]),
        spellings=list(spellings),
    )


def _shown(values: Iterable[object]) -> list[str]:
    texts = ("" if value is None else str(value) for value in values)
    cut = (text if len(text) <= LONGEST_SHOWN else text[:LONGEST_SHOWN] + "…" for text in texts)
    return [text.encode(errors="replace").decode() for text in cut]
