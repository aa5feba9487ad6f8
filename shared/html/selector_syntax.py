"""Reads jQuery's flavour of CSS into steps. What standard CSS can say stays CSS text."""

import re
from dataclasses import dataclass, field

MAX_LENGTH = 10_000
MAX_DEPTH = 20

# A browser's snapshot of a page marks these, since markup alone cannot show them.
HIDDEN_MARK = "data-accessio-hidden"
NUMBER_MARK = "data-accessio-number"
LINK_MARK = "data-accessio-link"
FRAME_TAG = "accessio-frame"
SHADOW_TAG = "accessio-shadow"

POSITIONS = ("eq", "nth", "lt", "gt", "first", "last", "even", "odd")
_ALIASES = {
    "header": ":is(h1,h2,h3,h4,h5,h6)",
    "input": ":is(input,select,textarea,button)",
    "button": ":is(button,input[type=button])",
    "submit": ":is(input[type=submit],button[type=submit],button:not([type]))",
    "text": ":is(input[type=text],input:not([type]))",
    "selected": ":is(option[selected])",
    "parent": ":not(:empty)",
    **{kind: f":is(input[type={kind}])" for kind in ("checkbox", "radio", "file", "password")},
    **{kind: f":is(input[type={kind}])" for kind in ("image", "reset")},
}
_PLAIN = {
    *("first-child", "last-child", "only-child", "first-of-type", "last-of-type", "only-of-type"),
    *("empty", "root", "checked", "disabled", "enabled", "link", "any-link", "required"),
    *("optional", "hover", "focus", "active"),
}
_COUNTED = {"nth-child", "nth-last-child", "nth-of-type", "nth-last-of-type"}

_NAME = r"(?:\\[0-9a-fA-F]{1,6}\s?|\\.|[\w-]|[^\x00-\x7f])+"
_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_TAG = re.compile(rf"\*|{_NAME}")
_CLASS_OR_ID = re.compile(rf"([.#])({_NAME})")
_ATTRIBUTE = re.compile(
    rf"\[\s*((?:{_NAME}|:)++)\s*(?:([~|^$*!]?=)\s*({_STRING}|[^\]\"']*?)(\s+[iI])?\s*)?\]", re.S
)
_PSEUDO = re.compile(r":([\w-]+)(\()?")
_QUOTED_ARGUMENT = re.compile(rf"\s*({_STRING})\s*\)", re.S)
_COMBINATOR = re.compile(r"\s*([>+~]?)\s*")
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))", re.S)


@dataclass(frozen=True, slots=True)
class Filter:
    name: str  # a position, or contains, has, is, not, lang, visible, hidden
    text: str = ""
    number: int = 0
    paths: "tuple[Path, ...]" = ()


@dataclass(slots=True)
class Step:
    combinator: str  # one of " >+~"
    css: str = "*"
    filters: list[Filter] = field(default_factory=list)

    def add_css(self, css: str) -> None:
        # After a position, order matters: `li:first.new` is not `li.new:first`.
        if any(f.name in POSITIONS or f.paths for f in self.filters):
            self.filters.append(Filter("is", paths=([Step(" ", css)],)))
        else:
            self.css += css


Path = list[Step]


def parse(css: str) -> tuple[Path, ...]:
    """One path for each part between commas; `_parent_` is the empty path. Raises ValueError."""
    if len(css) > MAX_LENGTH:
        raise ValueError(f"it is longer than {MAX_LENGTH:,} characters")
    reader = _Reader(css)
    paths = reader.paths(0)
    if reader.at < len(css):
        raise reader.unexpected()
    return paths


def standard_css(path: Path) -> str | None:
    if not path or any(step.filters for step in path):
        return None
    return "".join(f" {step.combinator} {step.css}" for step in path).strip()


def without_marks(html: str) -> str:
    return re.sub(r' data-accessio-\w+="[^"]*"', "", html)


def _unescape(text: str) -> str:
    if text[:1] in ("'", '"') and text[-1] == text[0]:
        text = text[1:-1]
    return _ESCAPE.sub(lambda m: chr(min(int(m[1], 16), 0x10FFFF)) if m[1] else m[2], text)


def _quote(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda m: f"\\{ord(m[0]):x} ", text) + '"'


def _identifier(text: str) -> str:
    """jQuery accepts names that CSS does not, such as `#2024`."""
    return re.sub(r"^-?\d|^-$", lambda m: "".join(f"\\{ord(c):x} " for c in m[0]), text)


class _Reader:
    def __init__(self, css: str) -> None:
        self.css, self.at = css, 0

    def take(self, pattern: re.Pattern[str] | str) -> re.Match[str] | None:
        if found := re.compile(pattern).match(self.css, self.at):
            self.at = found.end()
        return found

    def unexpected(self) -> ValueError:
        rest = self.css[self.at : self.at + 20]
        return ValueError(f"cannot read it from {rest!r}" if rest else "it ends too early")

    def paths(self, depth: int) -> tuple[Path, ...]:
        if depth > MAX_DEPTH:
            raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
        paths = [self.path(depth)]
        while self.take(r",[\s,]*") and self.at < len(self.css):
            paths.append(self.path(depth))
        return tuple(paths)

    def path(self, depth: int) -> Path:
        steps: Path = []
        is_parent = depth == 0 and self.take(r"\s*_parent_(?![\w-])")
        while not ((steps or is_parent) and self.take(r"\s*(?=[,)]|\Z)")):
            joint = self.take(_COMBINATOR)
            if not joint or ((steps or is_parent) and not joint[0]):
                raise self.unexpected()
            steps.append(Step(joint[1] or " "))
            self.compound(steps, depth)
        return steps

    def compound(self, steps: Path, depth: int) -> None:
        start = self.at
        if tag := self.take(_TAG):
            steps[-1].css = _identifier(tag[0])
        while True:
            if named := self.take(_CLASS_OR_ID):
                steps[-1].add_css(named[1] + _identifier(named[2]))
            elif attribute := self.take(_ATTRIBUTE):
                name, operator, value, any_case = attribute.groups()
                name = _identifier(re.sub(r"(?<!\\):", r"\\:", name))
                test = f"{operator.lstrip('!')}{_quote(_unescape(value))}" if operator else ""
                css = f"[{name}{test}{any_case or ''}]"
                steps[-1].add_css(f":not({css})" if operator == "!=" else css)
            elif pseudo := self.take(_PSEUDO):
                self.pseudo(steps, pseudo[1].lower(), bool(pseudo[2]), depth)
            elif self.at == start:
                raise self.unexpected()
            else:
                return

    def pseudo(self, steps: Path, name: str, has_argument: bool, depth: int) -> None:
        step = steps[-1]
        if name in ("has", "not", "is", "where") and has_argument:
            self.nested(step, "is" if name == "where" else name, depth)
            return
        argument = self.argument() if has_argument else ""
        if name in ("contains", "lang") and has_argument:
            step.filters.append(Filter(name, text=_unescape(argument)))
        elif name in POSITIONS[:4]:
            if not re.fullmatch(r"\s*[+-]?[0-9]{1,9}\s*", number := _unescape(argument)):
                raise ValueError(f":{name}() needs a whole number")
            step.filters.append(Filter(name, number=int(number)))
        elif name in (*POSITIONS, "visible", "hidden"):
            step.filters.append(Filter(name))
        elif name in _COUNTED:
            step.add_css(f":{name}({argument})")
        elif name in _PLAIN or name in _ALIASES:
            step.add_css(_ALIASES.get(name, f":{name}"))
        elif name == "iframe":
            steps.append(Step("+", FRAME_TAG))
        elif name == "shadow-root":
            steps.append(Step(">", SHADOW_TAG))
        else:
            raise ValueError(f":{name} is not supported")

    def nested(self, step: Step, name: str, depth: int) -> None:
        if quoted := self.take(_QUOTED_ARGUMENT):
            paths = _Reader(quoted[1][1:-1]).paths(depth + 1)
        else:
            paths = self.paths(depth + 1)
            if not self.take(r"\)"):
                raise self.unexpected()
        simple = all(len(path) == 1 and not path[0].filters for path in paths)
        if simple and name != "has" and all(path[0].combinator == " " for path in paths):
            step.add_css(f":{name}({','.join(path[0].css for path in paths)})")
        else:
            step.filters.append(Filter(name, paths=paths))

    def argument(self) -> str:
        if quoted := self.take(_QUOTED_ARGUMENT):
            return quoted[1]
        start, depth = self.at, 1
        while depth:
            if not (bracket := self.take(r"(?s:\\.|[^()\\])*+([()])")):
                raise ValueError("a bracket is not closed")
            depth += 1 if bracket[1] == "(" else -1
        return self.css[start : self.at - 1]
