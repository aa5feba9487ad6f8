"""YAML as librarians type it: `no`, `007` and `2024-01-02` stay the text that was typed."""

import json
import re
from typing import Any

import yaml

from accessio.shared.errors import BadInput, TooLarge
from accessio.shared.text.decoding import without_fence

MAX_CHARACTERS = 5_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 40

# Beneath these keys lies JSON made by other programs, where 2 and true have their types.
_TYPED_KEYS = {"sitemap", "api", "refine", "harvest"}
_SELECTOR_KEYS = {"follow", "content", "hide", "selector"}
_JSON_SCALAR = re.compile(r"true|false|-?(0|[1-9]\d{0,17})(\.\d+)?", re.ASCII)
_LONE_PLACEHOLDER = re.compile(r"\{(?:[^{}:,\n]+|[^{}:,\n]+\|[^\n]*)\}")
_CURLY_QUOTED = re.compile(r"[“‘„](.*)[”’“]")
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_yaml(text: str, under: str | None = None) -> Any:
    """A YAML or JSON text: a source, or its part `under` a key. Faults name the line."""
    if len(text) > MAX_CHARACTERS:
        raise TooLarge(f"it is longer than {MAX_CHARACTERS:,} characters.")
    text = text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    text = without_fence(text)
    if re.match(r"(\s*+//.*+)*+\s*[{\[]", text):
        text = _json_as_yaml(text)
    # Web pages and word processors indent with no-break spaces.
    text = re.sub(r"(?m)^[ \xa0]*(?:-|[\w@\"-]+:)?\xa0+", lambda m: m[0].replace("\xa0", " "), text)
    try:
        return _Reader(text).document((under,) if under else ())
    except yaml.MarkedYAMLError as error:
        raise BadInput(_explain(error, text)) from None
    except (yaml.YAMLError, UnicodeError):
        raise BadInput("it holds characters that are not text. Save it as UTF-8.") from None


def write_yaml(value: Any) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=1_000_000)


def _json_as_yaml(text: str) -> str:
    """YAML reads JSON too, but for its tabs, escaped surrogate pairs and raw control codes."""
    text = re.sub(
        r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..",
        lambda m: m[0] if m[0] == "\\\\" else str(json.loads(f'"{m[0]}"')),
        re.sub(r"(?m)^ *//.*", "", text.replace("\t", " ")),
    )
    return re.sub("[\x7f-\x9f\u2028\u2029]", lambda m: f"\\u{ord(m[0]):04x}", text)


def _explain(error: yaml.MarkedYAMLError, text: str) -> str:
    number = error.problem_mark.line if error.problem_mark else 0
    lines = text.split("\n")
    line = lines[min(number, len(lines) - 1)]
    value = re.sub(r"^\s*(- )*([\w@-]+:\s+)?", "", line)
    if "\t" in line[: len(line) - len(line.lstrip())]:
        hint = "Indent with spaces, not tabs."
    elif "escape" in (error.problem or ""):
        hint = "Put text that holds a backslash in single quotes: '...'."
    elif value[:1] in tuple("{*@%`[") or ": " in value:
        hint = "Put the whole value in quotes."
    else:
        hint = "Check its indentation and its quotes, and those of the line before."
    return f"line {number + 1} cannot be read ({error.problem}). {hint}"


class _Reader:
    """Builds values from parser events, so that size is counted before anything expands."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.events = yaml.parse(text, Loader=_Loader)
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.count = 0

    def document(self, path: tuple[str, ...]) -> Any:
        found = None
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                value = self.value(event, path)
                if found is not None and value is not None:
                    raise _fault(event, "a second source starts here. Keep one in each file.")
                found = found if value is None else value
        return found

    def value(self, event: Any, path: tuple[str, ...]) -> Any:
        before = self.count
        self.count += 1
        if self.count > MAX_VALUES or len(path) > MAX_DEPTH:
            raise TooLarge(f"it holds over {MAX_VALUES:,} values or {MAX_DEPTH} levels.")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise _fault(event, "a value that starts with * needs quotes around it.")
            value, size = self.anchors[event.anchor]
            self.count += size
            if self.count > MAX_VALUES:
                raise TooLarge(f"its aliases expand to over {MAX_VALUES:,} values.")
            return value
        if event.tag:
            raise _fault(event, "a value that starts with ! needs quotes around it.")
        if isinstance(event, yaml.ScalarEvent):
            value = self.scalar(event, path)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
                value.append(self.value(item, (*path, path[-1] if path else "")))
        else:
            value = self.mapping(event, path)
        if event.anchor:
            self.anchors[event.anchor] = value, self.count - before
        return value

    def scalar(self, event: Any, path: tuple[str, ...]) -> Any:
        text: str = event.value
        if event.style:
            return text
        end = event.end_mark.index
        comment = re.match(r" +#(\w)", self.text[end : end + 80])
        if comment and (not text or comment[1].isdigit() or _SELECTOR_KEYS & set(path[-1:])):
            raise _fault(event, "# starts a comment here. Put the whole value in quotes.")
        if text in ("", "~", "null"):
            return None
        quoted = path[:1] != ("refine",) and _CURLY_QUOTED.fullmatch(text)
        if quoted and ("{" in text or "metadata" not in path):
            return quoted[1]
        if path and path[0] in _TYPED_KEYS and _JSON_SCALAR.fullmatch(text):
            return json.loads(text)
        return text

    def mapping(self, start: Any, path: tuple[str, ...]) -> Any:
        found: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(key := next(self.events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise _fault(key, 'a placeholder has single braces, in quotes: "{title}".')
            if key.value in found:
                raise _fault(key, f"'{key.value}' is given twice. To repeat it, use a list.")
            value = self.value(next(self.events), (*path, key.value))
            if key.value == "<<" and isinstance(value, dict):
                merged = value
            else:
                found[key.value] = value
        end: Any = key.end_mark
        typed = self.text[start.start_mark.index : end.index] if start.flow_style else ""
        if path and not any(found.values()) and _LONE_PLACEHOLDER.fullmatch(typed):
            return typed
        return merged | found


def _fault(event: Any, message: str) -> BadInput:
    return BadInput(f"line {event.start_mark.line + 1}: {message}")
