"""A listener on a closed loopback address, and a resolver whose names lead to it."""

import socket
import socketserver
import threading
from collections import Counter
from contextlib import contextmanager

ALLOWED, CLOSED = "127.0.0.1", "127.0.0.2"
_A_RECORD = b"\0\1"


@contextmanager
def _serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield
        server.shutdown()


@contextmanager
def canary(port):
    """Yields the list of all that reaches the closed address: even a bare connection, or UDP."""
    met = []

    def note(request, *_):
        met.append(request)

    tcp, udp = (k((CLOSED, port), note) for k in (socketserver.TCPServer, socketserver.UDPServer))
    with _serving(tcp), _serving(udp):
        yield met


@contextmanager
def resolver():
    """`changing-*.internal` is allowed at the first asking only. Every other name is closed."""
    asked = Counter()

    def answer(request, client, _):
        query, listener = request
        end = query.index(0, 12) + 5
        question, record = query[12:end], b""
        if question[-4:-2] == _A_RECORD:
            asked[question] += 1
            address = ALLOWED if b"changing" in question and asked[question] == 1 else CLOSED
            record = b"\xc0\x0c\0\1\0\1" + bytes(4) + b"\0\4" + socket.inet_aton(address)
        counts = bytes([0, 1, 0, bool(record), 0, 0, 0, 0])
        listener.sendto(query[:2] + b"\x81\x80" + counts + question + record, client)

    with _serving(socketserver.UDPServer((ALLOWED, 53), answer)):
        yield
