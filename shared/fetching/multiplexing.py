"""Runs many of libcurl's transfers on the event loop."""

import asyncio
import math
import selectors
from time import monotonic

import pycurl


class Multiplexer:
    """The loop watches one selector, which holds all of curl's sockets.

    pycurl's `AsyncCurlMulti` gives the loop a socket and a timer for each request, and takes them
    back. That adds an eighth to a fetch.
    """

    def __init__(self, kept_connections: int) -> None:
        self._sockets = selectors.DefaultSelector()
        self._watched: set[int] = set()
        self._running: dict[pycurl.Curl, asyncio.Future[None]] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self._is_called = self._is_closed = False
        self._timer: asyncio.Handle | None = None
        self._timer_due = math.inf
        self._multi = pycurl.CurlMulti()
        self._multi.setopt(pycurl.M_MAXCONNECTS, kept_connections)
        self._multi.setopt(pycurl.M_SOCKETFUNCTION, self._watch)

    async def perform(self, curl: pycurl.Curl) -> None:
        """Raises `pycurl.error`. However it ends, curl has let go of the handle."""
        if self._is_closed:
            raise RuntimeError("The fetcher has been closed")
        if self._loop is None:
            self._loop = asyncio.get_running_loop()
            self._loop.add_reader(self._sockets.fileno(), self._advance)
        self._multi.add_handle(curl)
        done = self._running[curl] = self._loop.create_future()
        self._advance_soon()
        try:
            await done
        finally:
            if curl in self._running:
                self._release(curl)
                self._advance_soon()

    def close(self) -> None:
        """Transfers under way are cancelled."""
        self._is_closed = True
        for curl in list(self._running):
            self._release(curl).cancel()
        if self._timer:
            self._timer.cancel()
        if self._loop:
            self._loop.remove_reader(self._sockets.fileno())
            self._loop = None
        self._multi.close()
        self._sockets.close()

    def _watch(self, wanted: int, socket: int, *_: object) -> None:
        # curl and `selectors` both have 1 for reading and 2 for writing.
        if socket in self._watched:
            self._watched.remove(socket)
            self._sockets.unregister(socket)
        if events := wanted & pycurl.POLL_INOUT:
            self._sockets.register(socket, events)
            self._watched.add(socket)

    def _advance_soon(self) -> None:
        if self._loop and not self._is_called:
            self._is_called = True
            self._loop.call_soon(self._advance)

    def _advance(self) -> None:
        self._is_called = False
        if self._is_closed:
            return
        try:
            for key, events in self._sockets.select(0):
                self._multi.socket_action(key.fd, events)
            self._multi.socket_action(pycurl.SOCKET_TIMEOUT, 0)
        except pycurl.error as error:
            for curl in list(self._running):
                self._end(curl, error)
        _, succeeded, failed = self._multi.info_read()
        for curl in succeeded:
            self._end(curl, None)
        for curl, code, message in failed:
            self._end(curl, pycurl.error(code, message))
        self._set_timer()

    def _end(self, curl: pycurl.Curl, error: Exception | None) -> None:
        done = self._release(curl)
        if done.cancelled():
            return
        if error:
            done.set_exception(error)
        else:
            done.set_result(None)

    def _release(self, curl: pycurl.Curl) -> asyncio.Future[None]:
        self._multi.remove_handle(curl)
        return self._running.pop(curl)

    def _set_timer(self) -> None:
        """One that will ring too early is left to do so."""
        seconds = self._multi.timeout() / 1000
        if seconds >= 0 and (due := monotonic() + seconds) < self._timer_due:
            if self._timer:
                self._timer.cancel()
            self._timer_due = due
            self._timer = asyncio.get_running_loop().call_later(seconds, self._ring)

    def _ring(self) -> None:
        self._timer_due = math.inf
        self._advance()
