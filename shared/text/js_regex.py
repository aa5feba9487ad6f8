"""Regular expressions that mean what they mean in JavaScript, run by the `regex` package.

regress would spare the translation, but it has no time limit and cannot replace or split.
"""

import re
from functools import lru_cache

import regex

from accessio.shared.errors import BadInput

MATCH_SECONDS = 2.0
MAX_LENGTH = 10_000
MAX_DEPTH = 50
# The engine unrolls counted repeats when it compiles them.
MAX_REPEAT = 100_000

_SPACE = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_LINE_END = r"\n\r\u2028\u2029"
_SETS = {"d": "0-9", "w": "0-9A-Z_a-z", "s": _SPACE}
_CONTROLS = {"t": "\t", "n": "\n", "v": "\v", "f": "\f", "r": "\r"}
_ANYTHING = r"[\x00-\U0010ffff]"
_QUANTIFIER = re.compile(r"(?:[*+?]|\{([0-9]+)(?:,([0-9]*))?\})\??")
_GROUP = re.compile(r"\((?:\?(?:[:=!]|<[=!]|<((?!\d)\w+)>))?")
_CAPTURES = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|(\((?!\?)|\(\?<(\w+)>)", re.S)
_CHARACTER = re.compile(
    r"x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|c([A-Za-z])|([0-3][0-7]{0,2}|[4-7][0-7]?)"
)
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def first_match(source: str, text: str) -> str | None:
    """What `text.match(new RegExp(source))?.[0]` gives: an emoji counts as two characters."""
    pattern = compile_regex(source if source.isascii() else _code_units(source))
    units = text if text.isascii() else _code_units(text)
    try:
        found = pattern.search(units, timeout=MATCH_SECONDS)
    except TimeoutError:
        raise BadInput(
            f"the regex /{source}/ ran for more than {MATCH_SECONDS:g} s; simplify it"
        ) from None
    if found is None:
        return None
    if units == text:
        return found[0]
    return found[0].encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _code_units(text: str) -> str:
    def pair(found: re.Match[str]) -> str:
        high, low = divmod(ord(found[0]) - 0x10000, 0x400)
        return chr(0xD800 + high) + chr(0xDC00 + low)

    return _ASTRAL.sub(pair, text)


@lru_cache(maxsize=512)
def compile_regex(source: str, flags: str = "") -> regex.Pattern[str]:
    """A pattern for `source`, with JavaScript's flags `i`, `m`, `s` and `u`.

    It matches whole characters. Pass `timeout=MATCH_SECONDS` to its methods.
    """
    if len(source) > MAX_LENGTH:
        raise BadInput(f"a regex may have at most {MAX_LENGTH:,} characters")
    if unknown := set(flags) - set("gimsu"):
        raise BadInput(f"the regex flag {min(unknown)!r} is not supported")
    try:
        translated = _Translation(source, flags).whole()
        return regex.compile(translated, regex.V0 | (regex.I if "i" in flags else 0))
    except (ValueError, regex.error) as error:
        cause = getattr(error, "msg", error)
        raise BadInput(f"/{source}/ is not a JavaScript regex: {cause}") from None


def compile_typed(source: str) -> regex.Pattern[str]:
    """Where there is no place for flags, `(?i)` at the start ignores case."""
    return compile_regex(source.removeprefix("(?i)"), "i" * source.startswith("(?i)"))


def _literal(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    return f"\\U{ord(character):08x}"


class _Translation:
    """Follows ECMAScript's grammar with Annex B, and writes only what both engines read alike."""

    def __init__(self, source: str, flags: str) -> None:
        self.source, self.flags, self.at = source, flags, 0
        self.names = [found[2] for found in _CAPTURES.finditer(source) if found[1]]

    def whole(self) -> str:
        if len(named := list(filter(None, self.names))) > len(set(named)):
            raise ValueError("two groups have one name")
        text, _ = self._alternatives(0)
        if self.at < len(self.source):
            raise ValueError("unmatched )")
        return text

    def _take(self, pattern: re.Pattern[str] | str) -> re.Match[str] | None:
        if found := re.compile(pattern).match(self.source, self.at):
            self.at = found.end()
        return found

    def _next(self, missing: str) -> str:
        if self.at >= len(self.source):
            raise ValueError(missing)
        self.at += 1
        return self.source[self.at - 1]

    def _alternatives(self, depth: int) -> tuple[str, int]:
        """The translation up to the next closing bracket, and its size once unrolled."""
        if depth > MAX_DEPTH:
            raise ValueError(f"groups are nested more than {MAX_DEPTH} deep")
        parts, total = [], 0
        while self.at < len(self.source) and self.source[self.at] != ")":
            size = 1
            if self._take(_QUANTIFIER):
                raise ValueError("nothing to repeat")
            if assertion := self._take(r"[|^$]|\\[bB]"):
                parts.append(self._assertion(assertion[0]))
                continue
            if opening := self._take(_GROUP):
                if self.source.startswith("?", self.at):
                    raise ValueError("invalid group")
                inner, size = self._alternatives(depth + 1)
                self._next("unterminated group")
                parts.append(f"{opening[0]}{inner})")
                if opening[0] in ("(?<=", "(?<!"):
                    total += size
                    continue
            else:
                parts.append(self._atom())
            if repeat := self._take(_QUANTIFIER):
                if repeat[2] and int(repeat[2]) < int(repeat[1]):
                    raise ValueError("numbers out of order in {}")
                size *= max(int(repeat[1] or 1), 1)
                parts.append(repeat[0])
            total += size
            if total > MAX_REPEAT:
                raise ValueError(f"it repeats more than {MAX_REPEAT:,} times")
        return "".join(parts), total

    def _assertion(self, text: str) -> str:
        multiline = "m" in self.flags
        if text == "^":
            return f"(?<![^{_LINE_END}])" if multiline else r"\A"
        if text == "$":
            return f"(?![^{_LINE_END}])" if multiline else r"\Z"
        word = f"[{_SETS['w']}]"
        if text == r"\b":
            return f"(?:(?<={word})(?!{word})|(?<!{word})(?={word}))"
        if text == r"\B":
            return f"(?:(?<={word})(?={word})|(?<!{word})(?!{word}))"
        return text

    def _atom(self) -> str:
        character = self._next("")
        if character == ".":
            return _ANYTHING if "s" in self.flags else f"[^{_LINE_END}]"
        if character == "[":
            return self._class()
        if character != "\\":
            return _literal(character)
        if group := self._reference():
            # A group that took no part matches the empty text.
            return f"(?({group})\\g<{group}>)"
        escaped = self._escape()
        return _literal(escaped) if len(escaped) == 1 else escaped

    def _reference(self) -> int | None:
        start = self.at
        if (number := self._take("[1-9][0-9]*")) and int(number[0]) <= len(self.names):
            return int(number[0])
        self.at = start
        if any(self.names) and (name := self._take(r"k<(\w+)>")):
            if name[1] not in self.names:
                raise ValueError(f"no group is named {name[1]}")
            return self.names.index(name[1]) + 1
        return None

    def _escape(self) -> str:
        """After a backslash: one character, or a set in brackets."""
        if "u" in self.flags:
            if named := self._take(r"[pP]\{[\w=]+\}"):
                return f"[\\{named[0]}]"
            if point := self._take(r"u\{([0-9a-fA-F]{1,6})\}"):
                return chr(int(point[1], 16))
        if code := self._take(_CHARACTER):
            if code[3]:
                return chr(ord(code[3]) % 32)
            return chr(int(code[4], 8) if code[4] else int(code[1] or code[2], 16))
        if self.source.startswith("c", self.at):
            return "\\"
        character = self._next("\\ at the end")
        if character in "dwsDWS":
            return f"[{'^' * character.isupper()}{_SETS[character.lower()]}]"
        return _CONTROLS.get(character, character)

    def _class(self) -> str:
        negated = self._take(r"\^")
        members = []
        while not self._take(r"\]"):
            low = self._member()
            ends = [low, "-", self._member()] if self._take(r"-(?!\])") else [low]
            if len(ends) == 3 and len(low) == len(ends[2]) == 1:
                if low > ends[2]:
                    raise ValueError("range out of order in []")
                members.append(f"[{_literal(low)}-{_literal(ends[2])}]")
            else:
                members += [f"[{_literal(end)}]" if len(end) == 1 else end for end in ends]
        sets = [member for member in members if member.startswith("[^")]
        plain = "".join(member[1:-1] for member in members if not member.startswith("[^"))
        if plain and not sets:
            return f"[^{plain}]" if negated else f"[{plain}]"
        either = "|".join([*sets, f"[{plain}]"] if plain else sets) or "(?!)"
        return f"(?:(?!{either}){_ANYTHING})" if negated else f"(?>{either})"

    def _member(self) -> str:
        character = self._next("unterminated character class")
        if character != "\\":
            return character
        return "\b" if self._take("b") else self._escape()
