"""The named filters of a placeholder."""

import html
import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

from accessio.services.transformer import values
from accessio.services.transformer.date_columns import DateColumn
from accessio.services.transformer.date_variables import (
    DATE_VARIABLES,
    date_variables,
    without_date,
)
from accessio.services.transformer.placeholders import Placeholder, Text, parse
from accessio.services.transformer.values import Value, joined, listed
from accessio.shared.errors import BadInput
from accessio.shared.marc.languages import marc_language
from accessio.shared.records.drafts import Flag
from accessio.shared.text.garbled import repair
from accessio.shared.text.js_regex import MATCH_SECONDS, compile_typed
from accessio.shared.text.months import fold
from accessio.shared.text.names import invert_name, is_corporate, split_names
from accessio.shared.text.spelling import suggestion

if TYPE_CHECKING:
    import regex

REGEX_SECONDS = 20.0  # for one pattern over all rows


class Reading:
    """What filters share while one set of rows is filled."""

    def __init__(self, date_order: str | None, date_language: str | None = None) -> None:
        self.date_order, self.date_language = date_order, date_language
        self.date_columns: list[DateColumn] = []
        self.flags: list[Flag] = []  # of the row in hand

    def forget_dates(self) -> None:
        """One run's rows say nothing of the next run's order of day and month."""
        for column in self.date_columns:
            column.forget()

    def date_column(self) -> DateColumn:
        self.date_columns.append(DateColumn(self.date_order, self.date_language))
        return self.date_columns[-1]


class SlowRegex(BadInput):
    """It would be as slow on the other rows, so the whole run stops."""


class Filter(NamedTuple):
    # One letter an argument: t text, n number, r regex, f date format. Capitals are optional.
    arguments: str
    label: str
    apply: Callable[..., Value]
    whole: bool = False  # it takes the list, not each item


class Pattern:
    """A librarian's regex, with a limit on its time."""

    def __init__(self, source: str) -> None:
        self.compiled = compile_typed(source)
        self.source, self.seconds, self.spent = source, MATCH_SECONDS, 0.0

    def run(self, method: Callable[..., Any], *arguments: Any) -> Any:
        began = time.process_time()
        try:
            if self.spent > REGEX_SECONDS:
                raise TimeoutError
            return method(*arguments, timeout=self.seconds)
        except TimeoutError:
            raise SlowRegex(f"The regex '{self.source}' takes too long. Simplify it.") from None
        finally:
            self.spent += time.process_time() - began


class DateFormat:
    def __init__(self, text: str, reading: Reading) -> None:
        pieces = parse(text)
        names = [piece.variable for piece in pieces if isinstance(piece, Placeholder)]
        if not names:
            raise BadInput("a date's format has placeholders, as in date('{month} {d}, {yyyy}').")
        for name in names:
            if name not in DATE_VARIABLES:
                raise BadInput(f"'{name}' is no part of a date. {suggestion(name, DATE_VARIABLES)}")
        getters = tuple(lambda parts, name=name: parts[name] for name in names)
        self.text = Text(tuple(map(str, pieces[::2])), getters, ())
        self.reading, self.column = reading, reading.date_column()

    def apply(self, text: str) -> Value:
        date = self.column.read(text)
        if date is None:
            self.reading.flags.append(Flag("unusable_value", f"'{text[:100]}' is not a date."))
        elif date.doubtful:
            message = (
                f"'{text[:100]}' was read as {date.display}, but can be read in another way. "
                "If day and month could be swapped, set date_order."
            )
            self.reading.flags.append(Flag("ambiguous_date", message))
        return self.text.fill(date_variables(date))


def _found(match: "regex.Match[str]") -> str:
    return next(filter(None, match.groups()), "") if match.groups() else match[0]


def _regex(text: str, pattern: Pattern) -> str:
    match = pattern.run(pattern.compiled.search, text)
    return _found(match) if match else ""


def _regex_all(text: str, pattern: Pattern) -> list[str]:
    def find(timeout: float) -> list[str]:
        return [_found(match) for match in pattern.compiled.finditer(text, timeout=timeout)]

    return list(pattern.run(find))


def _regex_replace(text: str, pattern: Pattern, replacement: str = "") -> str:
    size = len(text)

    def fill(match: "regex.Match[str]") -> str:
        nonlocal size
        groups = (match[0], *match.groups(), *[""] * 9)
        filled = re.sub(r"\$(\d)", lambda number: groups[int(number[1])] or "", replacement)
        values.check_size(size := size + len(filled) - len(match[0]))
        return filled

    return str(pattern.run(pattern.compiled.sub, fill, text))


def _replace(text: str, old: str, new: str = "") -> str:
    values.check_size(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new) if old else text


def _split(text: str, mark: str = ";", most: int = -1) -> list[str]:
    return text.split(mark, most) if mark else [text]


_SMALL_WORD = re.compile(r"(?i)an?|and|a[st]|but|by|for|from|in|n?or|o[fn]|the|to|vs?\.|via|with")


def _title_case(text: str) -> str:
    words = (text.lower() if text.isupper() else text).split(" ")
    for at, word in enumerate(words):
        inside = 0 < at < len(words) - 1 and not words[at - 1].endswith((":", "?", "!"))
        if inside and _SMALL_WORD.fullmatch(word) and word != "A":
            words[at] = word.lower()
        elif re.fullmatch(r"(?:[a-z]\.){2,}\W*|(?=\w\w)x{0,3}(?:ix|iv|v?i{0,3})\W*", word):
            words[at] = word.upper()
        elif word.islower():
            words[at] = re.sub(r"(?:^|(?<=[-/(“\"]))\w", lambda letter: letter[0].upper(), word)
    return " ".join(words)


def _plain_text(markup: str) -> str:
    markup = re.sub(r"(?is)<(script|style)\b.*?(?:</\1>|$)", "", markup)
    markup = re.sub(r"(?i)<(?:br|/?(?:p|div|li|tr|h\d))\b[^<>]*>", "\n", markup)
    return html.unescape(re.sub(r"</?[A-Za-z!][^<>]*>", "", markup))


def _item(items: list[str], number: int) -> str:
    at = number - 1 if number > 0 else number
    return items[at] if number and -len(items) <= at < len(items) else ""


def _truncate(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length + 1].rsplit(" ", 1)[0][:length]


def _basename(address: str) -> str:
    last = re.split("[?#]", address)[0].rstrip("/").rpartition("/")[2]
    return re.sub(r"\.[A-Za-z][A-Za-z0-9]{1,4}$", "", unquote(last))


FILTERS: dict[str, Filter] = {
    "regex": Filter("r", "The first match, or its group in brackets", _regex),
    "regex_all": Filter("r", "Every match, as a list", _regex_all),
    "regex_replace": Filter("rT", "Replace each match; $1 is its first group", _regex_replace),
    "replace": Filter("tT", "Replace a text wherever it occurs", _replace),
    "before": Filter("t", "What comes before a text", lambda t, mark: _split(t, mark)[0]),
    "after": Filter("t", "What comes after a text", lambda t, mark: _split(t, mark, 1)[-1]),
    "number": Filter("", "The first number", lambda t: "".join(re.findall("[0-9]+", t)[:1])),
    "pad": Filter("n", "Fill with zeros to a width", lambda t, width: t.zfill(min(width, 100))),
    "truncate": Filter("n", "Cut after a word, within a length", _truncate),
    "line": Filter("n", "One line; -1 is the last", lambda t, n: _item(t.split("\n"), n)),
    "lines": Filter("", "The lines, as a list", lambda text: text.split("\n")),
    "trim": Filter(
        "T", "Remove these characters from both ends", lambda t, c=" ": t.strip(c + " ")
    ),
    "upper": Filter("", "UPPER CASE", str.upper),
    "lower": Filter("", "lower case", str.lower),
    "title": Filter("", "Title Case", _title_case),
    "sentence": Filter("", "Sentence case", str.capitalize),
    "slug": Filter("", "lower-case-with-hyphens", lambda t: "-".join(re.findall(r"\w+", fold(t)))),
    "strip_html": Filter("", "The text of HTML", _plain_text),
    "repair": Filter("", "Mend garbled accents and quotation marks", repair),
    "basename": Filter("", "An address's file name, without its extension", _basename),
    "date": Filter("F", "Read a date, and write it in a format", lambda t, form: form.apply(t)),
    "without_date": Filter("", "A heading less its date", without_date),
    "names": Filter("", "Split a byline into a list of names", split_names),
    "invert": Filter("", "Surname first; a corporate name stays as it is", invert_name),
    "name_type": Filter(
        "", "personal or corporate", lambda name: "corporate" if is_corporate(name) else "personal"
    ),
    "language": Filter("", "A language's MARC code", lambda text: marc_language(text) or text),
    "split": Filter("T", "Split into a list, at ; by default", _split),
    "join": Filter("T", "Join a list, with ; by default", joined, whole=True),
    "first": Filter("", "A list's first item", lambda v: _item(listed(v), 1), whole=True),
    "last": Filter("", "A list's last item", lambda v: _item(listed(v), -1), whole=True),
    "item": Filter("n", "A list's item, from 1", lambda v, n: _item(listed(v), n), whole=True),
    "default": Filter(
        "t", "A text or variable for when it is empty", lambda v, d: v or d, whole=True
    ),
}


def apply_filter(named: Filter, value: Value, arguments: list[Any]) -> Value:
    if named.whole:
        return values.value_of(named.apply(value, *arguments))
    if isinstance(value, str):
        return value and values.value_of(named.apply(value, *arguments))
    results = (listed(values.value_of(named.apply(item, *arguments))) for item in value)
    return values.gathered(results)
