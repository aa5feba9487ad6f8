"""An error as a page, for a person who has followed a link to a route that programs use too."""

from collections.abc import Mapping
from html import escape

from fastapi import Request
from fastapi.responses import HTMLResponse

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
}
_PAGE = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>body{{font:16px/1.5 system-ui,sans-serif;max-width:40rem;margin:3rem auto;padding:0 1rem;
overflow-wrap:anywhere}}li{{margin:.5rem 0}}</style>
<main><h1>{title}</h1><p>{message}</p><ul>{items}</ul></main>
"""


def is_from_browser(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def notice(status: int, title: str, message: str, ways_on: Mapping[str, str]) -> HTMLResponse:
    """`ways_on` maps the words of each link to its address, which the caller has checked."""
    items = "".join(
        f'<li><a href="{escape(url)}">{escape(words)}</a></li>' for words, url in ways_on.items()
    )
    page = _PAGE.format(title=escape(title), message=escape(message), items=items)
    return HTMLResponse(page, status, _HEADERS)
