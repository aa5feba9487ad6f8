"""The steps of an OpenRefine history, from its JSON as people save and paste it."""

import json
import re
from typing import Any

from accessio.shared.errors import BadInput, TooLarge
from accessio.shared.sources.yaml_files import read_yaml
from accessio.shared.text.decoding import without_fence

MAX_BYTES = 5_000_000

_BETWEEN_STEPS = re.compile(r"(?:[\s\ufeff,\[\]]++|(?://|#).*+|(?s:/\*.*?\*/))*+")


def read_history(text: str) -> list[Any]:
    if len(text) > MAX_BYTES:
        raise TooLarge(f"it is longer than {MAX_BYTES:,} characters.")
    try:
        document = _json_of(text)
        json.dumps(document, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise BadInput("it holds a \\u escape for half a character.") from None
    except (ValueError, RecursionError):
        # Slips inside a step, or a message that names the line.
        document = read_yaml(text, under="refine")
    if isinstance(document, dict):
        document = [document] if "op" in document else _wrapped_steps(document)
    if not isinstance(document, list):
        raise BadInput(
            "it is not an OpenRefine history. Copy one from the tab Undo / Redo, under Extract."
        )
    parts = (part if isinstance(part, list) else [part] for part in document)
    return [_operation(step) for part in parts for step in part]


def _json_of(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except ValueError:
        return _pasted_steps(without_fence(text))


def _pasted_steps(text: str) -> Any:
    """Extracts pasted one after another, with commas and brackets too few or too many."""
    decode, steps, end = json.JSONDecoder(strict=False).raw_decode, list[Any](), 0
    unjoined = False  # YAML would stop at the missing comma, and name the wrong line
    while (gap := _BETWEEN_STEPS.match(text, end)) and gap.end() < len(text):
        unjoined = unjoined or (bool(steps) and not gap[0].strip())
        try:
            step, end = decode(text, gap.end())
        except json.JSONDecodeError as error:
            if unjoined:
                raise BadInput(f"line {error.lineno} cannot be read ({error.msg}).") from None
            raise
        if not isinstance(step, dict):
            raise ValueError("it is no step")
        steps.append(step)
    # A list that is never closed may have lost its last steps.
    if not steps or (text.lstrip().startswith("[") and "]" not in text[end:]):
        if unjoined:
            raise BadInput("its list of steps is never closed with ]. Its end may be missing.")
        raise ValueError("it ends too early")
    return steps if len(steps) > 1 else steps[0]


def _wrapped_steps(document: dict[str, Any]) -> Any:
    if "entries" in document:
        return document["entries"]
    histories = {
        name: steps
        for name, steps in document.items()
        if isinstance(steps, list) and any(isinstance(s, dict) and "op" in s for s in steps)
    }
    if len(histories) > 1:
        raise BadInput(f"it holds {len(histories):,} histories. Keep one in each file.")
    return next(iter(histories.values()), None)


def _operation(entry: Any) -> Any:
    return entry.get("operation", entry) if isinstance(entry, dict) and "op" not in entry else entry
