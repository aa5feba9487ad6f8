"""What changed between two versions, in their description and in their PDFs' text."""

from collections import defaultdict
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from accessio.shared.pdf.reading import page_texts
from accessio.shared.records.mods.reading import parse_mods

CONTEXT_WORDS = 10
MOST_PASSAGES = 200


def description_changes(before: str, after: str) -> list[dict[str, str]]:
    old, new = _values(before), _values(after)
    return [
        {"field": field, "before": "; ".join(old[field]), "after": "; ".join(new[field])}
        for field in {**new, **old}
        if old[field] != new[field]
    ]


def text_changes(before: Path, after: Path) -> list[dict[str, Any]]:
    """Passages that differ, each with the words around it and its page in the later file."""
    old, new = _lines(before), _lines(after)
    passages = []
    # Lines first, since matching whole documents word by word takes quadratic time.
    by_line = SequenceMatcher(None, [text for _, text in old], [text for _, text in new])
    for tag, i1, i2, j1, j2 in by_line.get_opcodes():
        if tag == "equal":
            continue
        were = [word for _, text in old[max(i1 - 1, 0) : i2 + 1] for word in text.split()]
        placed = [(p, word) for p, text in new[max(j1 - 1, 0) : j2 + 1] for word in text.split()]
        are = [word for _, word in placed]
        for change, a1, a2, b1, b2 in SequenceMatcher(None, were, are).get_opcodes():
            if change != "equal":
                passages.append(
                    {
                        "page": placed[min(b1, len(placed) - 1)][0] if placed else 1,
                        "leading": " ".join(are[max(b1 - CONTEXT_WORDS, 0) : b1]),
                        "removed": " ".join(were[a1:a2]),
                        "added": " ".join(are[b1:b2]),
                        "trailing": " ".join(are[b2 : b2 + CONTEXT_WORDS]),
                    }
                )
        if len(passages) > MOST_PASSAGES:
            break
    return passages


def _lines(pdf: Path) -> list[tuple[int, str]]:
    pages = enumerate(page_texts(pdf), 1)
    return [(page, line) for page, text in pages for line in text.splitlines() if line.strip()]


def _values(mods: str) -> dict[str, list[str]]:
    root, values = parse_mods(mods), defaultdict(list)
    for element in root.iterdescendants("*"):
        if text := (element.text or "").strip():
            steps = [element, *element.iterancestors()][-2::-1]
            values["/".join(str(step.tag).rpartition("}")[2] for step in steps)].append(text)
    return values
