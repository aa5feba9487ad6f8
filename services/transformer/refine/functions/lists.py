"""Functions of lists, objects and truth values, and those that take any value."""

from datetime import datetime
from typing import Any

import msgspec

from accessio.services.transformer.refine.functions import (
    ANY,
    AS_TEXT,
    BOOLEAN,
    LIST,
    NUMBER,
    NUMBER_OR_NULL,
    TEXT,
    Function,
)
from accessio.services.transformer.refine.java_formats import format_date, format_number
from accessio.services.transformer.refine.table import FieldList, is_plain
from accessio.services.transformer.refine.values import (
    NUMBERS,
    Error,
    HasFields,
    JsonArray,
    is_true,
    shown,
    text_of,
)

MAX_ITEMS = 1_000_000

_NO_ITEM = Error("there is nothing at that position")


def field_of(holder: Any, name: str) -> Any:
    if isinstance(holder, HasFields) or type(holder) is FieldList:
        return holder.field(name)
    if type(holder) is dict:
        return holder.get(name)
    return holder if type(holder) is Error else None


def _get(holder: Any, start: Any, end: Any = None) -> Any:
    if type(start) is str:
        return field_of(holder, start)
    if holder is None or type(start) not in NUMBERS:
        return None
    if end is not None:
        part = _slice(holder, start, end)
        return None if part == [] else part
    items = holder if isinstance(holder, list) else text_of(holder)
    at = int(start) if start >= 0 else max(0, len(items) + int(start))
    if at < len(items):
        return items[at]
    return None if type(holder) is JsonArray else _NO_ITEM


def _slice(whole: Any, start: float, end: float | None = None) -> Any:
    if whole is None:
        return None
    items = whole if type(whole) is str or isinstance(whole, list) else text_of(whole)
    part = items[int(start) : None if end is None else int(end)]
    return FieldList(part) if type(whole) is FieldList else part


def _length(value: Any) -> Any:
    if value is None:
        return Error("null has no length")
    return len(value if type(value) is str or isinstance(value, list) else text_of(value))


def _join(items: list[Any], separator: str) -> str:
    try:
        if items and items[0]:
            return separator.join(items)
    except TypeError:
        pass
    texts = [text_of(item) for item in items if item is not None]
    # No separator is written until there is something before it.
    first = next((at for at, text in enumerate(texts) if text), len(texts))
    return separator.join(texts[first:])


def _sort(items: list[Any]) -> list[Any]:
    present = [item for item in items if item is not None]
    if len(set(map(type, present))) > 1:
        raise TypeError("the items are of different types")
    return sorted(present) + [None] * (len(items) - len(present))


def _uniques(items: list[Any]) -> list[Any]:
    if is_plain(items):
        return list(dict.fromkeys(items))
    return list({(type(item), text_of(item)): item for item in items}.values())


def _range(*bounds: Any) -> list[int]:
    numbers = range(*map(int, ",".join(map(text_of, bounds)).replace(".0", "").split(",")))
    if len(numbers) > MAX_ITEMS:
        raise ValueError(f"more than {MAX_ITEMS:,} numbers")
    return list(numbers)


def _has_field(holder: Any, name: Any) -> bool:
    return name in holder if type(holder) is dict else field_of(holder, name) is not None


def _parse_json(text: str) -> Any:
    def marked(value: Any) -> Any:
        if type(value) is dict:
            return {name: marked(inner) for name, inner in value.items()}
        return JsonArray(map(marked, value)) if type(value) is list else value

    try:
        return marked(msgspec.json.decode(text))
    except (msgspec.DecodeError, RecursionError):
        raise ValueError("it is not JSON") from None


def _to_string(value: Any, pattern: str | None = None) -> str:
    if pattern is None:
        return shown(value)
    if type(value) in NUMBERS:
        return format_number(pattern, value)
    if type(value) is not datetime:
        raise TypeError("only a date or a number takes a format")
    return format_date(pattern, value)


def _type(value: Any) -> str:
    names = {str: "string", datetime: "date", int: "number", float: "number", bool: "boolean"}
    if isinstance(value, list):
        return "array"
    return "undefined" if value is None else names.get(type(value), "object")


Function("[]", lambda *items: list(items), more=ANY)
Function("get", _get, ANY, ANY, NUMBER_OR_NULL, optional=1, gives_null=True)
Function("slice substring", _slice, ANY, NUMBER, NUMBER_OR_NULL, optional=1, gives_null=True)
Function("length", _length, ANY)
Function("join", _join, LIST, TEXT)
Function("reverse", lambda items: items[::-1], LIST)
Function("sort", _sort, LIST)
Function("uniques", _uniques, LIST)
Function("inArray", list.__contains__, LIST, TEXT)
Function("range", _range, ANY, ANY, ANY, optional=2)
Function("hasField", _has_field, ANY, ANY)
Function("parseJson", _parse_json, AS_TEXT, gives_null=True)
Function("toString", _to_string, ANY, TEXT, optional=1)
Function("type", _type, ANY)
Function(
    "coalesce", lambda *all_: next((v for v in all_ if v is not None), None), ANY, ANY, more=ANY
)
Function("and", lambda a, b, *more: a and b and all(map(is_true, more)), BOOLEAN, BOOLEAN, more=ANY)
Function("or", lambda a, b, *more: a or b or any(map(is_true, more)), BOOLEAN, BOOLEAN, more=ANY)
Function("xor", lambda a, b, *_: a != b, BOOLEAN, BOOLEAN, more=ANY)
Function("not", lambda truth: not truth, BOOLEAN)
