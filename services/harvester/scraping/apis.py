"""A page of a JSON API to rows. Runs in children."""

import json
import re
from typing import Any
from urllib.parse import parse_qs, urlsplit

import msgspec

from accessio.services.harvester.scraping.pages import ListingPage, PageLink
from accessio.shared.errors import BadInput
from accessio.shared.html.parsing import absolute_url
from accessio.shared.records.drafts import Row
from accessio.shared.sources.credentials import with_parameters
from accessio.shared.text.spelling import suggestion

_ITEM_NAMES = ("items", "results", "data", "records", "packages", "documents", "docs", "value")
_NEXT_NAME = re.compile(r"(?i)(.*\.)?next[_-]?(page)?[_-]?(url|uri|link)?(\.(href|url))?")
_CURSOR_NAME = re.compile(r"(?i)(.*\.)?(next[_-]?(page)?[_-]?(cursor|token|offset)?|has_?more)")
_NEXT_HEADER = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel\s*=\s*["']?(?:[\w ]* )?next\b""", re.I)
_ESCAPE = re.compile(rb"(?i)\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(?P<half>ud[89a-f][0-9a-f]{2}))")
_ADDRESS = ("http://", "https://", "/", "?")
_COUNT_NAME = re.compile(r"(?i)(.*\.)?(count|total[_-]?(count|results|items|records)?|numfound)")


def read_api(
    api: dict[str, Any], asked: str, url: str, body: bytes, link_header: str
) -> ListingPage:
    """`asked` is the address before redirects, which is the one that paging counts on."""
    try:
        answer = _decoded(body.removeprefix(b"\xef\xbb\xbf"))
        values = _flattened(answer if isinstance(answer, dict) else {"": answer})
        items = _items(values, api["items"])
        rows = [_flattened(item) if isinstance(item, dict) else {"value": item} for item in items]
    except (ValueError, RecursionError) as error:
        raise BadInput(f"the answer is not usable JSON ({error})") from None
    page = ListingPage(url, [*rows])
    if following := _following(api, values, len(rows), asked, url, link_header):
        page.entries.append(PageLink(following, "paging"))
    elif not any(api[key] for key in ("next", "page", "offset")) and rows:
        page.stopped_early = _unfollowed(values, len(rows) if asked == api["url"] else None)
    return page


def _decoded(body: bytes) -> Any:
    try:
        return msgspec.json.decode(body)
    except msgspec.DecodeError:
        # Some programs cut a text off between the two UTF-16 halves of an emoji.
        mended = _ESCAPE.sub(lambda found: rb"\ufffd" if found["half"] else found[0], body)
        # Others write a missing number as NaN.
        return json.loads(mended.decode(), parse_constant=lambda _: None)


def _flattened(value: dict[str, Any], prefix: str = "") -> Row:
    """`{"a": {"b": 1}}` is the column `a.b`. Lists stay lists."""
    row: Row = {}
    for name, inner in value.items():
        if isinstance(inner, dict) and inner:
            row |= _flattened(inner, f"{prefix}{name}.")
        else:
            row[prefix + name] = None if inner == {} else _storable(inner)
    return row


def _storable(value: Any) -> Any:
    """Messages hold no number of over 64 bits."""
    if isinstance(value, list):
        return [_storable(inner) for inner in value]
    if isinstance(value, dict):
        return {name: _storable(inner) for name, inner in value.items()}
    return str(value) if isinstance(value, int) and value.bit_length() > 63 else value


def _items(values: Row, path: str | None) -> list[Any]:
    lists = {name: value for name, value in values.items() if isinstance(value, list)}
    if path:
        if path in lists or values.get(path, "") is None:
            return lists.get(path, [])
        hint = suggestion(path, lists) if lists else "It has no other."
        raise BadInput(f"api.items: the answer has no list '{path}'. {hint}")
    if _is_empty_page(values, lists):
        return []
    names = [name for name, found in lists.items() if found and isinstance(found[0], dict)]
    usual = [name for name in lists if _is_usual(name)]
    names = usual or [name for name in names if name != "errors"] or list(lists)
    if len(names) == 1 and names != ["errors"]:
        return lists[names[0]]
    if not names or names == ["errors"]:
        raise BadInput(f"the answer holds no list of items, only {', '.join(list(values)[:10])}")
    raise BadInput(f"the answer holds several lists ({', '.join(names)}); name one as api.items")


def _is_usual(name: str) -> bool:
    return name.rpartition(".")[2].lower() in _ITEM_NAMES


def _is_empty_page(values: Row, lists: Row) -> bool:
    """Its lists are all empty or null, so none need be chosen."""
    if any(lists.values()) or any(value and "error" in n.lower() for n, value in values.items()):
        return False
    nulls = [name for name, value in values.items() if value is None and _is_usual(name)]
    return bool(nulls or lists.keys() - {"errors"})


def _following(
    api: dict[str, Any], values: Row, count: int, asked: str, url: str, link_header: str
) -> str | None:
    if parameter := api["page"] or api["offset"]:
        given = parse_qs(urlsplit(asked).query).get(parameter, ["0"])[0]
        if not given.isdecimal():
            raise BadInput(f"the query parameter '{parameter}' should be a whole number")
        number = int(given) + (1 if api["page"] else count)
        return with_parameters(asked, {parameter: str(number)}) if count else None
    if path := api["next"]:
        if not (value := values.get(path)):
            if path not in values and count and (hint := _unfollowed(values, None)):
                raise BadInput(f"api.next: the answer has no '{path}'; {hint}")
            return None
        if api["cursor"]:
            return with_parameters(asked, {api["cursor"]: str(value)}) if count else None
        if not isinstance(value, str) or not re.search("[/?]", value):
            raise BadInput(f"api.next: '{path}' is no address; name its parameter as api.cursor")
        return absolute_url(url, value)
    if header := _NEXT_HEADER.search(link_header):
        return absolute_url(url, header[1])
    for name, value in values.items():
        if _NEXT_NAME.fullmatch(name) and isinstance(value, str) and value.startswith(_ADDRESS):
            return absolute_url(url, value)
    return None


def _unfollowed(values: Row, count: int | None) -> str | None:
    """Signs of further pages that nothing leads to."""
    advice = "say how to turn pages with api.next, api.page or api.offset"
    for name, value in values.items():
        if value and (_CURSOR_NAME.fullmatch(name) or _NEXT_NAME.fullmatch(name)):
            return f"'{name}' shows that there is more: {advice}"
    # Only on a first page does the total tell. An empty next address has the last word.
    if count is None or any("next" in name.lower() for name in values):
        return None
    for name, value in values.items():
        if _COUNT_NAME.fullmatch(name) and isinstance(value, int) and value > count:
            return f"it gave {count:,} of {value:,} items: {advice}"
    return None
