"""A small statistics office's site, served on loopback for as long as the demo lasts."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from accessio.demo.bulletins import bulletin

_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>
<style>
body {{ font: 16px/1.5 sans-serif; margin: 0 }}
header {{ background: #1f405e; color: #fff; padding: 1em 2em }}
main, aside {{ padding: 1em 2em; max-width: 44em }}
aside {{ background: #fdf3d7 }}
td, th {{ padding: .2em 1em; text-align: left }}
</style>
<header>Sample Statistics Office</header><aside class="banner">{banner}</aside>
<main><h1>{title}</h1>{body}</main></html>"""

_ITEM = """<li class="publication"><a href="{}">{}</a>
<time>{}</time> <span class="authors">{}</span>{}</li>"""

_TABLE_LINK = ' <span class="table"><a href="/files/prices.csv">Table 1</a></span>'
_TABLE = "Group,Change in a year (per cent)\nFood,3.1\nHousing,1.9\nAll items,{}\n"

_PUBLICATIONS = (
    ("/releases/calendar.html", "Release calendar for the year", "April 9, 2024", "Press Office"),
    ("/files/prices.pdf", "Consumer prices in March", "April 9, 2024", "A. Example and B. Sample"),
    ("/files/harbour.pdf", "Harbour traffic, first quarter", "April 2, 2024", "C. Placeholder"),
    ("/files/libraries.pdf", "Library visits over the winter", "March 2024", "A. Example"),
)

_CALENDAR = """<p>The Office publishes its bulletins at nine in the morning on the days below.</p>
<h2>Second quarter</h2><table><tr><th>Bulletin<th>Day
<tr><td>Consumer prices<td>14 May<tr><td>Harbour traffic<td>2 July</table>
<p>Each follows our <a href="/methods.html">published methods</a>.</p>"""

_METHODS = "<p>Prices are collected in the second week of each month, in the same 400 shops.</p>"


class SamplePublisher:
    """Change an attribute, and the site changes."""

    def __init__(self) -> None:
        self.banner = "Our reading room is open until six."
        self.oldest_first = False
        self.saved_at = "20240409090000Z"
        self.inflation = "2.4"
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler_for(self))
        self.origin = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def content(self, path: str) -> bytes | None:
        listed = _PUBLICATIONS[:: -1 if self.oldest_first else 1]
        items = (_ITEM.format(*item, _TABLE_LINK * ("prices" in item[0])) for item in listed)
        if path == "/files/prices.csv":
            return _TABLE.format(self.inflation).encode()
        pages = {
            "/": ("Publications", f"<ul>{''.join(items)}</ul>"),
            "/releases/calendar.html": (_PUBLICATIONS[0][1], _CALENDAR),
            "/methods.html": ("How we count", _METHODS),
        }
        findings = {
            "/files/prices.pdf": f"Prices were {self.inflation} per cent higher than a year ago.",
            "/files/harbour.pdf": "In all, 1,204 vessels called, 3 per cent more than last year.",
            "/files/libraries.pdf": "Visits rose in every month of the winter but December.",
        }
        if path in pages:
            title, body = pages[path]
            return _PAGE.format(title=title, banner=self.banner, body=body).encode()
        if path not in findings:
            return None
        title = next(item[1] for item in _PUBLICATIONS if item[0] == path)
        lines = (findings[path], "All figures are invented.", "", "Our methods are described at")
        bars = [40 + ord(letter) * 7 % 45 for letter in title[:6]]
        return bulletin(title, [*lines, f"{self.origin}/methods.html"], bars, self.saved_at)


def _handler_for(publisher: SamplePublisher) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if (body := publisher.content(self.path)) is None:
                self.send_error(404)
                return
            self.send_response(200)
            types = {"pdf": "application/pdf", "csv": "text/csv"}
            self.send_header("Content-Type", types.get(self.path[-3:], "text/html"))
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            pass

    return Handler
