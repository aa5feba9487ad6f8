"""A publisher's site on loopback, whose pages a test sets and whose requests it reads."""

import hashlib
import mimetypes
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Seen:
    method: str
    path: str
    headers: object
    body: bytes
    at: float


class Site:
    """`site["/path"] = ` bytes, text, a `Reply`, or a function from `Seen` to one of those.

    A path is looked up with its query, then without.
    """

    def __init__(self, host="127.0.0.1", etags=False, port=0):
        self.pages = {}
        self.requests = []
        self.etags = etags
        self._server = _Server((host, port), _Handler)
        self._server.site = self
        self.origin = f"http://{host}:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.pages = {}
        self._server.shutdown()
        self._server.server_close()

    def __setitem__(self, path, page):
        self.pages[path] = page

    def url(self, path="/"):
        return self.origin + path

    def paths(self):
        return [seen.path for seen in self.requests]

    def reply_to(self, seen):
        self.requests.append(seen)
        bare = seen.path.partition("?")[0]
        page = self.pages.get(seen.path, self.pages.get(bare, Reply("Not found", 404)))
        page = page(seen) if callable(page) else page
        reply = page if isinstance(page, Reply) else Reply(page)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        kind = mimetypes.guess_type(bare)[0] or "text/html; charset=utf-8"
        headers = {"Content-Type": kind, "Content-Length": len(body), **reply.headers}
        if self.etags and reply.status == 200:
            headers["ETag"] = f'"{hashlib.sha1(body).hexdigest()}"'
            if seen.headers.get("If-None-Match") == headers["ETag"]:
                return Reply(b"", 304, {"ETag": headers["ETag"]})
        return Reply(body, reply.status, headers)


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request, client_address):
        """Clients that hang up are part of the tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.site.reply_to(
            Seen(self.command, self.path, self.headers, body, time.time())
        )
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)
        # A Content-Length beyond the body makes a cut-off download.
        if int(reply.headers.get("Content-Length", 0)) > len(reply.body):
            self.close_connection = True

    do_HEAD = do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass
