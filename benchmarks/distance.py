"""A proxy on loopback that makes a server seem far away, busy or slow, and counts requests."""

import asyncio
import threading
import time

import uvloop

from tests.support.servers import free_port

TOO_MANY = b"HTTP/1.1 429 Too Many Requests\r\nContent-Length: 0\r\n\r\n"


class Distance:
    """Each request waits `delay` seconds. While `refusing`, it is answered with 429."""

    def __init__(self, delay):
        self.delay, self.refusing, self.requests = delay, False, []
        self.upstream = None  # a port
        self._port = free_port()
        self.origin = f"http://127.0.0.1:{self._port}"
        self._loop = uvloop.new_event_loop()

    def __enter__(self):
        listen = self._loop.create_server(lambda: _Client(self), "127.0.0.1", self._port)
        self._server = self._loop.run_until_complete(listen)
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._server.close)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()


class _Client(asyncio.Protocol):
    def __init__(self, distance):
        self._distance = distance

    def connection_made(self, transport):
        self._transport, loop = transport, asyncio.get_running_loop()
        connect = loop.create_connection(
            lambda: _Server(transport), "127.0.0.1", self._distance.upstream
        )
        self._upstream = loop.create_task(connect)

    def data_received(self, request):
        self._distance.requests.append(time.monotonic())
        asyncio.get_running_loop().call_later(self._distance.delay, self._forward, request)

    def _forward(self, request):
        if not self._upstream.done():
            self._upstream.add_done_callback(lambda _: self._forward(request))
        elif self._transport.is_closing() or self._upstream.result()[0].is_closing():
            return
        elif self._distance.refusing:
            self._transport.write(TOO_MANY)
        else:
            self._upstream.result()[0].write(request)

    def connection_lost(self, _):
        self._upstream.add_done_callback(lambda connected: connected.result()[0].close())


class _Server(asyncio.Protocol):
    def __init__(self, client):
        self._client = client

    def data_received(self, data):
        if not self._client.is_closing():
            self._client.write(data)

    def connection_lost(self, _):
        self._client.close()
