"""Text with `{variable | filter('argument')}` in it, parsed once and filled for each row."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from accessio.services.transformer.values import Value, check_size, gathered, joined, listed
from accessio.shared.errors import BadInput

Variables = Mapping[str, Value]
Getter = Callable[[Variables], Value]


class Variable(NamedTuple):
    name: str


class Call(NamedTuple):
    name: str
    arguments: tuple[str | Variable, ...]


class Placeholder(NamedTuple):
    variable: str
    filters: tuple[Call, ...] = ()


_QUOTED = r"'(?:[^']|'')*+'|\"(?:[^\"]|\"\")*+\"|‘[^’]*+’|“[^”]*+”"
_ARGUMENT = re.compile(rf"{_QUOTED}|[^\s,()'\"{{}}|‘“][^,(){{}}|]*+")
_CALL = re.compile(
    rf"\|\s*+([\w-]++)\s*+(?:\(\s*+((?:(?:{_ARGUMENT.pattern})\s*+,?\s*+)*+)\)\s*+)?"
)
_TOKEN = re.compile(rf"\{{\{{|\}}\}}|\{{([^{{}}|]++)((?:{_CALL.pattern})*+)\}}|[{{}}]")
_SEPARATORS = " ,;:/.|_-–—"
_OPENING, _CLOSING = ("(", "[", "“"), (")", "]", "”")
_LABEL = re.compile(r"(?i)(?:\w\.|#|\b(?:issue|volume|part|number|by)) ?$")


def parse(text: str) -> list[str | Placeholder]:
    """Literal text and placeholders in turn, starting and ending with literal text."""
    pieces: list[str | Placeholder] = []
    literal, at = "", 0
    for token in _TOKEN.finditer(text):
        literal += text[at : token.start()]
        at = token.end()
        if token[0] in ("{{", "}}"):
            literal += token[0][0]
        elif token[1] is None:
            raise BadInput(
                f"'{text[token.start() :][:60]}' is not a placeholder. Write {{name}} or "
                "{name | filter('argument')}; for a brace itself, write two."
            )
        else:
            calls = tuple(map(_call, _CALL.finditer(token[2])))
            pieces += [literal, Placeholder(token[1].strip(), calls)]
            literal = ""
    if re.search(r"(?<!\{)\{\{ *\w[\w -]*(\|[^{}]*)?\}\}", text):
        raise BadInput(f"'{text[:60]}' has double braces. A placeholder has single ones.")
    return [*pieces, literal + text[at:]]


def variables_in(text: str) -> list[str]:
    names = []
    for piece in parse(text):
        if isinstance(piece, Placeholder):
            arguments = (argument for call in piece.filters for argument in call.arguments)
            names += [piece.variable, *(a.name for a in arguments if isinstance(a, Variable))]
    return names


def _call(match: re.Match[str]) -> Call:
    return Call(match[1], tuple(map(_argument, _ARGUMENT.findall(match[2] or ""))))


def _argument(text: str) -> str | Variable:
    if text[0] in "'\"‘“":
        return text[1:-1].replace(text[0] * 2, text[0])
    text = text.strip()
    return text if re.fullmatch(r"-?\d+", text) else Variable(text)


@dataclass(frozen=True, slots=True)
class Text:
    """Compiled template text."""

    literals: tuple[str, ...]
    getters: tuple[Getter, ...]
    optional: tuple[bool, ...]

    def fill(self, variables: Variables) -> Value:
        """For people to read: an empty value takes its label and punctuation with it.

        Text with one placeholder is repeated for each item of a list.
        """
        literals = self.literals
        if len(self.getters) == 1:
            value = self.getters[0](variables)
            if isinstance(value, str):
                return value and literals[0] + value + literals[1]
            return gathered([literals[0] + item + literals[1]] for item in value)
        values = [joined(get(variables)) for get in self.getters]
        check_size(sum(map(len, values)))
        return self._between(values) if all(values) else self._without_gaps(values)

    def fill_whole(self, variables: Variables) -> Value:
        """For a key or an address, which is nothing unless every part is there."""
        if len(self.getters) == 1 and not self.optional[0]:
            return self.fill(variables)
        values = [get(variables) for get in self.getters]
        needed = (value or optional for value, optional in zip(values, self.optional, strict=True))
        if not all(needed) or (values and not any(values)):
            return ""
        return (
            self.fill(variables) if len(values) == 1 else self._between(list(map(joined, values)))
        )

    def fill_addresses(self, variables: Variables) -> list[str]:
        """As `fill_whole`, but a lone list among several placeholders gives one for each item."""
        whole = self.fill_whole(variables)
        values = [get(variables) for get in self.getters] if len(self.getters) > 1 else []
        lists = [value for value in values if isinstance(value, list) and len(value) > 1]
        if not whole or len(lists) != 1:
            return listed(whole)
        return gathered(
            [self._between([item if value is lists[0] else joined(value) for value in values])]
            for item in lists[0]
        )

    def fill_each(self, variables: Variables, make_safe: Callable[[str], str]) -> str:
        """For a path: the literal text stays, and each value is made safe."""
        return self._between([make_safe(joined(get(variables), "_")) for get in self.getters])

    def cleaned_by(self, clean: Callable[[str], str]) -> "Text":
        """Cleans each value by itself, before it joins its neighbours."""

        def cleaning(get: Getter) -> Getter:
            def cleaned(variables: Variables) -> Value:
                value = get(variables)
                return clean(value) if isinstance(value, str) else list(map(clean, value))

            return cleaned

        return Text(self.literals, tuple(map(cleaning, self.getters)), self.optional)

    def _between(self, values: list[str]) -> str:
        return self.literals[0] + "".join(map(str.__add__, values, self.literals[1:]))

    def _without_gaps(self, values: list[str]) -> str:
        text, pending = "", self.literals[0]
        for value, after in zip(values, self.literals[1:], strict=True):
            if value:
                text, pending = text + pending + value, after
                continue
            if text and pending.startswith(_CLOSING):
                text, pending = text + pending[0], pending[1:]
            pending = _across_a_gap(pending, after)
            pending = pending if text else pending.lstrip(_SEPARATORS)
        if not values[-1]:
            pending = pending[:1] if pending.startswith(_CLOSING) else ""
        return text and text + pending


def _across_a_gap(before: str, after: str) -> str:
    """What is left of the literal texts on both sides of an empty value."""
    if after.startswith(_CLOSING):
        opening = before.rfind(_OPENING[_CLOSING.index(after[0])])
        return after if opening < 0 else before[:opening].rstrip() + after[1:]
    if not before or after.strip(_SEPARATORS) or _LABEL.search(before):
        return after
    return before
