"""Java's regular expressions, said in those of the `regex` package."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import regex

from accessio.services.transformer.refine.values import Unsupported

# `regex` writes out each required repeat as it compiles.
MAX_UNROLLED = 100_000

_ENDS = r"\n\r\x85\u2028\u2029"
_SETS = {
    "d": "0-9",
    "w": "a-zA-Z0-9_",
    "s": r" \t-\r",
    "h": r" \t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000",
    "v": r"\n-\r\x85\u2028\u2029",
}
_POSIX = {
    "Lower": "a-z",
    "Upper": "A-Z",
    "ASCII": r"\x00-\x7f",
    "Alpha": "a-zA-Z",
    "Digit": "0-9",
    "Alnum": "a-zA-Z0-9",
    "Punct": r"!-/:-@\[-`{-\x7e",
    "Graph": r"!-\x7e",
    "Print": r" -\x7e",
    "Blank": r" \t",
    "Cntrl": r"\x00-\x1f\x7f",
    "XDigit": "0-9a-fA-F",
    "Space": _SETS["s"],
}
_END = rf"(?=(?:\r\n|[{_ENDS}])?\Z)"
_ANCHORS = {"z": r"\Z", "Z": _END, "R": rf"(?>\r\n|[{_SETS['v']}])", "e": r"\x1b"}
_TOKEN = (
    r"(?s)\\Q.*?(?:\\E|\Z)|\\[pPx]\{[^}]*\}|\\[pPc].|\\k<\w+>|\\0[0-3]?[0-7]{1,2}|\\x\w\w"
    r"|\\u[dD][89abAB]\w\w\\u\w{4}|\\u\w{4}|\\.|\(\?[a-zA-Z-]*[:)]|\[\^?\]?|\{\d+(?:,\d*)?\}|."
)


class Pattern:
    __slots__ = ("compiled", "source")

    def __init__(self, source: str, flags: str = "") -> None:
        self.source = source
        try:
            translated = _Translator(flags).translate(source)
            self.compiled: Any = regex.compile(f"(?-f){translated}", regex.V1)
        except (regex.error, ValueError, OverflowError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise Unsupported(f"/{source[:80]}/ is not a regular expression ({cause})") from None

    def __str__(self) -> str:
        return self.source

    def split(self, text: str, limit: int = 0) -> list[str]:
        parts: list[str] = []
        start = 0
        for found in self.compiled.finditer(text):
            if len(parts) == limit - 1:
                break
            if found.end():
                parts.append(text[start : found.start()])
                start = found.end()
        if not parts:
            return [text]
        parts.append(text[start:])
        while not limit and parts and not parts[-1]:
            parts.pop()
        return parts

    def replacer(self, replacement: str) -> Callable[[str], str]:
        compiled = self.compiled

        def refuse(_: object) -> str:
            raise ValueError(f"'{replacement}' names no group. A dollar sign is written \\\\$")

        try:
            return partial(compiled.sub, _template(replacement, compiled))
        except LookupError:
            # In Java it is an error only once something matches.
            return partial(compiled.sub, refuse)


pattern_of = lru_cache(maxsize=256)(Pattern)


@lru_cache(maxsize=256)
def _template(replacement: str, compiled: Any) -> str:
    def translate(found: re.Match[str]) -> str:
        if found[1]:
            return found[1].replace("\\", "\\\\")
        if not (digits := found[2]):
            return rf"\g<{compiled.groupindex[found[3]]}>"
        # A second digit belongs to the reference only if there is such a group.
        size = 2 if int(digits[:2]) <= compiled.groups else 1
        return rf"\g<{range(compiled.groups + 1)[int(digits[:size])]}>{digits[size:]}"

    return re.sub(r"(?s)\\(.)|\$(\d+)|\$\{(\w+)\}|[$\\]", translate, replacement)


class _Translator:
    def __init__(self, flags: str) -> None:
        self.flags = [set(flags)]
        self.sizes = [0]
        self.last_size = 1
        self.sets = 0

    def translate(self, source: str) -> str:
        start = "(?i)" if "i" in self.flags[0] else ""
        pieces = [
            self._in_set(token) if self.sets else self._outside(token)
            for token in re.findall(_TOKEN, source)
        ]
        return start + "".join(pieces)

    def _in_set(self, token: str) -> str:
        if token[0] == "[":
            self.sets += 1
            return token.replace("]", r"\]")
        self.sets -= token == "]"
        if token[0] == "\\":
            return self._escape(token)
        # To `regex`, || and ~~ are operators, and [: starts a POSIX class.
        return re.sub(r"[|~:]", r"\\\g<0>", token)

    def _outside(self, token: str) -> str:
        flags = self.flags[-1]
        self._count(token)
        if token[0] == "[":
            return self._in_set(token)
        if token[0] == "\\":
            return self._escape(token)
        if token[0] == "(":
            return self._group(token)
        if token == ")" and len(self.flags) > 1:
            self.flags.pop()
        if token == ".":
            return "(?s:.)" if "s" in flags else f"[^{_ENDS}]"
        if token == "^" and "m" in flags:
            return rf"(?:(?<![^{_ENDS}])(?!\Z|(?<=\r)\n))"
        if token == "$":
            return rf"(?![^{_ENDS}]|(?<=\r)\n)" if "m" in flags else _END
        if token == "{":
            raise ValueError(r"a { that counts nothing is written \{")
        if not token.isascii() and "i" in flags and not flags & {"u", "U"}:
            return f"(?-i:{token})"
        return token

    def _group(self, token: str) -> str:
        on, _, off = token[2:-1].partition("-")
        if set(on + off) - set("idmsuxU"):
            raise ValueError(f"{token} has an unknown flag")
        flags = (self.flags[-1] | set(on)) - set(off)
        if token.endswith(")"):
            self.flags.pop()
        self.flags.append(flags)
        if not on + off:
            return token
        on, off = ("".join(f for f in "ix" if (f in flags) is wanted) for wanted in (True, False))
        return f"(?{on}-f{off}{token[-1]}"

    def _count(self, token: str) -> None:
        if token[0] == "(" and token[-1] != ")":
            self.sizes.append(0)
        elif token[0] == "{" and len(token) > 1:
            grown = self.last_size * max(1, int(token[1:-1].partition(",")[0]))
            self.sizes[-1] += grown - self.last_size
            self.last_size = grown
        else:
            self.last_size = self.sizes.pop() + 1 if token == ")" and len(self.sizes) > 1 else 1
            self.sizes[-1] += self.last_size
        if self.sizes[-1] > MAX_UNROLLED:
            raise ValueError(f"it repeats more than {MAX_UNROLLED:,} times")

    def _escape(self, token: str) -> str:
        letter, rest = token[1:2], token[2:]
        is_unicode = "U" in self.flags[-1]
        negation = "^" if letter.isupper() else ""
        if letter.lower() in _SETS and not (is_unicode and letter in "dwsDWS"):
            return f"[{negation}{_SETS[letter.lower()]}]"
        if letter in ("p", "P"):
            name = rest.strip("{}")
            if name in _POSIX and not is_unicode:
                return f"[{negation}{_POSIX[name]}]"
            return rf"\{letter}{{{re.sub(r'^(java|Is(?=[A-Z][a-z]?$))', '', name)}}}"
        if letter == "Q":
            return "".join(rf"\U{ord(c):08x}" for c in rest.removesuffix(r"\E"))
        if letter == "k":
            return f"(?P={rest[1:-1]})"
        if letter in ("0", "x", "u", "c"):
            return rf"\U{_code(letter, rest):08x}"
        if letter.isalpha() and letter.isascii() and letter not in "dwsDWSbBAGXtnrfazZRe":
            raise ValueError(f"{token} means nothing")
        return _ANCHORS.get(letter, token)


def _code(letter: str, rest: str) -> int:
    if letter == "c":
        return ord(rest or "@") ^ 64
    if "\\u" in rest:
        return ord(bytes.fromhex(rest.replace("\\u", "")).decode("utf-16-be"))
    return int(rest.strip("{}"), 8 if letter == "0" else 16)
