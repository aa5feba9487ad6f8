"""GREL's functions. Each module here defines some, with the kinds of argument they take."""

import importlib
from collections.abc import Callable
from datetime import datetime
from typing import Any

from accessio.services.transformer.refine.java_regex import Pattern
from accessio.services.transformer.refine.table import FieldList
from accessio.services.transformer.refine.values import (
    LISTS,
    NONE,
    NUMBERS,
    STORABLE,
    Elements,
    Error,
    Unsupported,
    text_of,
)
from accessio.shared.errors import BadInput
from accessio.shared.text.spelling import nearest

# What bad arguments make a function raise. Its value is then an Error.
FAULTS = (ValueError, TypeError, LookupError, ArithmeticError, Unsupported, BadInput)

Kind = frozenset[type]
TEXT: Kind = frozenset({str})
AS_TEXT: Kind = frozenset({str})  # told from TEXT by identity: all but null is made text
TEXT_OR_PATTERN: Kind = frozenset({str, Pattern})
NUMBER: Kind = NUMBERS
NUMBER_OR_NULL: Kind = NUMBERS | {NONE}
BOOLEAN: Kind = frozenset({bool})
DATE: Kind = frozenset({datetime})
LIST: Kind = LISTS | {FieldList, Elements}
ANY: Kind = STORABLE | LIST | {dict}  # the usual types: any other will do too

# In the order of their use, since each is imported only when a name has not been found yet.
MODULES = ("lists", "text", "numbers", "dates", "coding", "markup")
FUNCTIONS: dict[str, "Function"] = {}
_NEEDS_OPENREFINE = {
    *("phonetic", "detectLanguage", "unicodeType", "parseUri", "scriptText", "jsonize"),
    *("random", "randomNumber", "multinomial", "factn"),
}


class Function:
    def __init__(
        self,
        names: str,
        work: Callable[..., Any],
        *kinds: Kind,
        optional: int = 0,
        more: Kind | None = None,
        gives_null: bool = False,
        prepare: Callable[..., Callable[[Any], Any]] | None = None,
    ) -> None:
        """`gives_null`: for unfit arguments. `prepare`: `work`, given all but its first."""
        self.name = names.split()[0]
        self.work = work
        self.kinds = kinds
        self.least = len(kinds) - optional
        self.more = more
        self.prepare = prepare
        self.unfit = None if gives_null else Error(f"{self.name} cannot take these arguments")
        FUNCTIONS.update(dict.fromkeys(names.split(), self))

    def call(self, arguments: list[Any]) -> Any:
        for argument in arguments:
            if type(argument) is Error:
                return argument
        if not self._fit(arguments):
            return self.unfit
        try:
            return self.work(*arguments)
        except FAULTS as fault:
            return self.failure(fault)

    def bind(self, constants: list[Any]) -> tuple[Kind, Callable[[Any], Any]] | None:
        """The types that the first argument may have as it is, and the call that awaits it."""
        arguments = [None, *constants]
        if not self.kinds or not self._fit(arguments, start=1):
            return None
        work, rest = self.work, arguments[1:]
        if self.prepare:
            return self.kinds[0], self.prepare(*rest)
        return self.kinds[0], (lambda first: work(first, *rest)) if rest else work

    def failure(self, fault: Exception) -> Error:
        return Error(f"{self.name}: {fault}")

    def _fit(self, arguments: list[Any], start: int = 0) -> bool:
        kinds, more = self.kinds, self.more
        if len(arguments) < self.least:
            return False
        for at in range(start, len(arguments)):
            kind = kinds[at] if at < len(kinds) else more
            if kind is None:
                return False
            if kind is not ANY and type(arguments[at]) not in kind:
                if kind is not AS_TEXT or arguments[at] is None:
                    return False
                arguments[at] = text_of(arguments[at])
        return True


def function_named(name: str) -> Function:
    for module in MODULES:
        if name not in FUNCTIONS:
            importlib.import_module(f"{__name__}.{module}")
    if name in FUNCTIONS:
        return FUNCTIONS[name]
    meant = name not in _NEEDS_OPENREFINE and nearest(name, FUNCTIONS, cutoff=0.8)
    hint = f". Is it {meant}()?" if meant else ""
    raise Unsupported(f"the function {name}() is not supported{hint}")
