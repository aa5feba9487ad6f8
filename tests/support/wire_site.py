"""A loopback server that sends exactly the bytes it is given, and logs both directions."""

import socketserver
import threading
import time
from contextlib import suppress
from dataclasses import dataclass


@dataclass
class Exchange:
    url: str
    request: bytes
    at: float
    sent: bytes = b""  # of a page given as bytes

    def header(self, name):
        lines = (line.partition(": ") for line in self.request.decode("latin-1").split("\r\n"))
        return next((value for key, _, value in lines if key.lower() == name), None)


def message(body=b"", status=200, kind="text/html", **headers):
    """Underscores in header names stand for hyphens, and None leaves a header out."""
    body = body.encode() if isinstance(body, str) else body
    fields = {"Content_Type": kind, "Content_Length": len(body), **headers}
    lines = (f"{k.replace('_', '-')}: {v}\r\n" for k, v in fields.items() if v is not None)
    return f"HTTP/1.1 {status} Reply\r\n{''.join(lines)}\r\n".encode() + body


def redirect(location, status=302, **headers):
    return message(status=status, kind=None, Location=location, **headers)


def chunked(body, size=7, **headers):
    pieces = (body[at : at + size] for at in range(0, len(body), size))
    framed = b"".join(b"%x\r\n%b\r\n" % (len(piece), piece) for piece in pieces) + b"0\r\n\r\n"
    return message(framed, Content_Length=None, Transfer_Encoding="chunked", **headers)


class WireSite(dict):
    """Maps a path to a message, to HTML text, or to a function of the `Exchange` giving either.

    A function may also yield pieces; then the connection is closed after them.
    The path "*" stands for all others.
    """

    def __init__(self, host="127.0.0.1", tls=None):
        self.log = []
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.origin = f"http{'s' * bool(tls)}://{host}:{self._server.server_address[1]}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def url(self, path="/"):
        return self.origin + path

    def paths(self):
        return [exchange.url.removeprefix(self.origin) for exchange in self.log]


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256


class _Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):
            while self._answer():
                pass

    def _answer(self):
        site, request = self.server.site, b""
        while not request.endswith(b"\r\n\r\n"):
            if not (line := self.rfile.readline()):
                return False
            request += line
        path = request.split()[1].decode("latin-1")
        exchange = Exchange(site.origin + path, request, time.time())
        exchange.request += self.rfile.read(int(exchange.header("content-length") or 0))
        site.log.append(exchange)
        page = site.get(path, site.get("*", message("Not found", 404)))
        page = page(exchange) if callable(page) else page
        page = message(page) if isinstance(page, str) else page
        if isinstance(page, bytes):
            exchange.sent = page
            self.wfile.write(page)
            return True
        for piece in page:
            self.wfile.write(piece)
        return False
