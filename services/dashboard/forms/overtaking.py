"""For a form that replaces settings which have no versions. It carries a mark of each of them."""

import json
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

from accessio.services.dashboard.visits import Visit
from accessio.shared.errors import Conflict

MOST_SHOWN = 2000


def marks(held: Mapping[str, Any] | None, names: Iterable[str]) -> str:
    texts = (json.dumps((held or {}).get(name), sort_keys=True) for name in names)
    return " ".join(f"{zlib.crc32(text.encode()):x}" for text in texts)


def refuse_if_overtaken(visit: Visit, held: Mapping[str, Any], labels: Mapping[str, str]) -> None:
    """Says what a colleague has saved. Sent again, the form replaces that."""
    now = marks(held, labels)
    pairs = zip(labels, visit.text("version").split(), now.split(), strict=False)
    if changed := [name for name, seen, mark in pairs if seen != mark]:
        visit.retype(version=now)
        said = " ".join(f"{labels[n]}: {_shown(held[n], visit.verbatim(n))}." for n in changed)
        raise Conflict(
            f"Not saved yet: someone else has saved this after you opened it. {said} "
            "Put what should stay into your form, and save again."
        )


def _shown(value: Any, typed: str) -> str:
    lines = value.splitlines() if isinstance(value, str) else value
    if isinstance(lines, list) and sum(map(len, lines)) > MOST_SHOWN:
        own = set(typed.splitlines())
        value = ["…", *(line for line in lines if line not in own)]
    if isinstance(value, dict):
        value = [f"{name} {each}" for name, each in value.items()]
    if isinstance(value, bool):
        value = "yes" if value else "no"
    text = ", ".join(value) if isinstance(value, list) else " ".join(str(value or "").split())
    return text[:MOST_SHOWN] or "nothing"
