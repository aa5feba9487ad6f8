"""Rules that pass over forms and the like."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from urllib.parse import unquote, urlsplit

from accessio.shared.describing.stand_ins import title_in, words_in
from accessio.shared.errors import BadInput
from accessio.shared.text.months import fold

MOST_RULES = 200
LONGEST_RULE = 200
USUAL_RULES = (
    "form", "forms", "* form", "form #*", "* application form *", "* request form *",
    "* order form *", "* registration form *", "* permit application", "* license application",
    "employment application", "job application", "* fillable *", "* template", "w #",
    "* job description *", "* job posting *", "* vacancy announcement *", "* flyer *",
    "* lunch menu *", "formulaire *", "formulario *", "formular *", "*antragsformular*",
)  # fmt: skip


def checked_rules(typed: Iterable[str]) -> list[str]:
    rules = list(dict.fromkeys(filter(None, (" ".join(rule.split()) for rule in typed))))
    if len(rules) > MOST_RULES:
        raise BadInput(f"There can be {MOST_RULES} rules, and these are {len(rules):,}.")
    for rule in rules:
        if len(rule) > LONGEST_RULE or not rule.isprintable():
            raise BadInput(f"“{rule[:60]}” is not a rule. One is a few words, such as “* form”.")
        if not re.search(r"[^\W_]|#", rule):
            raise BadInput(f"The rule “{rule}” has no word, so it would pass over all or nothing.")
    return rules


class Rules:
    """A rule is the whole of a name, a folder, a link or a title. `*` is anything, `#` a digit."""

    def __init__(self, rules: Sequence[str]) -> None:
        self._patterns = [(rule, _pattern(rule)) for rule in rules]

    def passing_over(self, url: str, name: str, link_text: str, title: str | None) -> str | None:
        """Why, in words, if a rule does."""
        folders = unquote(urlsplit(url).path).split("/")[1:-1]
        texts = [
            ("name", words_in(name)),
            ("name", name),
            ("link", title_in(link_text) or link_text),
            ("title", title or ""),
            *(("folder", folder) for folder in folders),
        ]
        for what, text in texts:
            plain = f" {_plain(text)} "
            for rule, pattern in self._patterns:
                if fnmatchcase(plain, pattern):
                    return f"The rule “{rule}” fits its {what}, “{text[:100]}”."
        return None


def _plain(text: str, kept: str = "") -> str:
    """Words alone, also where a name runs them together as in OrderForm2024."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=\d)", " ", text)
    return " ".join(re.sub(rf"[^\w{kept}]|_", " ", fold(apart)).split())


def _pattern(rule: str) -> str:
    """A star at either end may also stand for no word at all."""
    spaced = re.sub(r"^ \*", "*", f" {_plain(rule, '*#')} ")
    return re.sub(r"\* $", "*", spaced).replace("#", "[0-9]")
