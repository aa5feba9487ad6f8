"""One request and its response, through libcurl."""

import os
import socket
import time
from typing import Any, cast

import certifi
import pycurl

from accessio.shared.fetching.bodies import Body
from accessio.shared.fetching.exchange import Request, Response, parse_head
from accessio.shared.fetching.failures import FetchError, readable_size
from accessio.shared.fetching.policy import AddressPolicy, refusal, unknown_host
from accessio.shared.fetching.urls import host_of, name_of, redacted

_TLS_FAULTS = (pycurl.E_PEER_FAILED_VERIFICATION, pycurl.E_SSL_CACERT_BADFILE)


class Transfer:
    """A curl handle that is used again and again. Options are set only when they change."""

    def __init__(self, policy: AddressPolicy) -> None:
        self._policy = policy
        self._lines: list[bytes] = []
        self._body = Body()
        self._limit = self._declared_limit = 0
        self._refused: str | None = None
        self._disk_fault: OSError | None = None
        self._options: tuple[object, ...] = ()
        self._proxy: str | None = None
        self._trusts = False
        self.curl = curl = pycurl.Curl()
        curl.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
        curl.setopt(pycurl.NOSIGNAL, 1)
        curl.setopt(pycurl.NOPROXY, "")
        curl.setopt(pycurl.HTTP_CONTENT_DECODING, 0)
        curl.setopt(pycurl.BUFFERSIZE, 1 << 20)
        curl.setopt(pycurl.LOW_SPEED_LIMIT, 1)
        curl.setopt(pycurl.HEADERFUNCTION, self._lines.append)
        curl.setopt(pycurl.WRITEFUNCTION, self._receive)
        curl.setopt(pycurl.OPENSOCKETFUNCTION, self._open_socket)

    def prepare(self, request: Request, url: str, headers: list[bytes], proxy: str | None) -> None:
        curl = self.curl
        self._lines.clear()
        self._body = Body(request.to_file, request.spool_folder)
        self._declared_limit = request.max_bytes
        self._limit = min(request.max_bytes, request.max_undeclared_bytes or request.max_bytes)
        self._refused = self._disk_fault = None
        curl.setopt(pycurl.URL, url)
        # Left to itself, curl respells escapes, which breaks signed addresses.
        to_proxy = proxy and proxy.startswith("http") and url.startswith("http:")
        curl.setopt(pycurl.REQUEST_TARGET, url if to_proxy else url[url.index("/", 8) :])
        refuse_at_once = not request.wire and request.method != "HEAD"
        curl.setopt(pycurl.MAXFILESIZE_LARGE, request.max_bytes if refuse_at_once else 0)
        if not self._trusts and (url[4] == "s" or proxy):
            curl.setopt(pycurl.CAINFO, os.environ.get("SSL_CERT_FILE") or certifi.where())
            self._trusts = True
        options = (
            request.method, request.body, request.wire, request.seconds, request.idle_seconds,
            headers, proxy,
        )  # fmt: skip
        if options != self._options:
            self._options = options
            self._configure(request, headers, proxy)

    def _configure(self, request: Request, headers: list[bytes], proxy: str | None) -> None:
        curl = self.curl
        self._proxy = proxy
        curl.setopt(pycurl.PROXY, proxy or "")
        curl.setopt(pycurl.HTTPGET, 1)
        curl.setopt(pycurl.NOBODY, request.method == "HEAD")
        if request.body is not None:
            curl.setopt(pycurl.POSTFIELDS, request.body)
        curl.setopt(pycurl.CUSTOMREQUEST, request.method)
        # WARC has no place for HTTP/2 frames.
        version = pycurl.CURL_HTTP_VERSION_1_1 if request.wire else pycurl.CURL_HTTP_VERSION_2TLS
        curl.setopt(pycurl.HTTP_VERSION, version)
        curl.setopt(pycurl.HTTP_TRANSFER_DECODING, not request.wire)
        curl.setopt(pycurl.HTTPHEADER, headers)
        curl.setopt(pycurl.TIMEOUT_MS, max(1, int(request.seconds * 1000)))
        curl.setopt(pycurl.CONNECTTIMEOUT_MS, max(1, int(request.idle_seconds * 1000)))
        curl.setopt(pycurl.LOW_SPEED_TIME, max(1, round(request.idle_seconds)))

    def response(self, request: Request, url: str, started: float) -> Response | None:
        """What has arrived, if the head has. The body now belongs to the caller."""
        body, self._body = self._body, _NOTHING
        status = self.curl.getinfo(pycurl.RESPONSE_CODE)
        head = _last_head(self._lines) if status >= 200 else None
        if head is None:
            return None
        response = Response(url, status, parse_head(head), body, head, started, 0)
        response.seconds = time.time() - started
        if request.wire:
            response.wire = True
            response.address = "" if self._proxy else self.curl.getinfo(pycurl.PRIMARY_IP)
        return response

    def abandon(self) -> None:
        self._body.disown_path()
        self._body = _NOTHING

    def failure(self, error: pycurl.error, request: Request, url: str, took: float) -> Exception:
        code, detail = cast(tuple[int, str], error.args)
        name, address = name_of(host_of(url)), redacted(url)
        if self._disk_fault:
            return self._disk_fault
        if code == pycurl.E_COULDNT_CONNECT and self._refused:
            return refusal(name, self._refused)
        if code in (pycurl.E_WRITE_ERROR, pycurl.E_FILESIZE_EXCEEDED):
            limit = readable_size(self._limit)
            return FetchError(f"{address} is larger than the limit of {limit}.", "size")
        if code == pycurl.E_COULDNT_RESOLVE_HOST:
            return unknown_host(name)
        if code in (pycurl.E_COULDNT_CONNECT, pycurl.E_COULDNT_RESOLVE_PROXY):
            whom = "the outbound proxy" if self._proxy else host_of(url)
            return FetchError(
                f"Could not connect to {whom} for {address}.", "connect", transient=True
            )
        if code == pycurl.E_OPERATION_TIMEDOUT:
            if took >= request.seconds - 0.05:
                fault = f"did not finish within the limit of {request.seconds:g} seconds"
            else:
                fault = f"sent nothing for {request.idle_seconds:g} seconds"
            return FetchError(f"{address} {fault}.", "timeout", transient=True)
        if code in _TLS_FAULTS:
            return FetchError(f"The certificate of {name} cannot be trusted: {detail}", "tls")
        if code == pycurl.E_URL_MALFORMAT:
            return FetchError(f"“{address}” is not a usable address.", "url")
        if code == pycurl.E_PARTIAL_FILE:
            return FetchError(f"The download of {address} was cut off.", "lost", transient=True)
        return FetchError(f"The connection for {address} failed: {detail}", "lost", transient=True)

    def _receive(self, data: bytes) -> int | None:
        body = self._body
        try:
            if body.size + len(data) > self._limit and not self._raise_limit(len(data)):
                body.write(data[: self._limit - body.size])
                return 0
            body.write(data)
        except OSError as error:
            self._disk_fault = error
            return 0
        return None

    def _raise_limit(self, arriving: int) -> bool:
        if "content-length" in parse_head(_last_head(self._lines) or b""):
            self._limit = self._declared_limit
        return self._body.size + arriving <= self._limit

    def _open_socket(self, _purpose: int, target: Any) -> socket.socket | int:
        if not self._proxy and not self._policy.allows(target.addr[0]):
            self._refused = target.addr[0]
            return pycurl.SOCKET_BAD
        try:
            return socket.socket(target.family, target.socktype, target.protocol)
        except OSError:
            return pycurl.SOCKET_BAD


_NOTHING = Body()


def _last_head(lines: list[bytes]) -> bytes | None:
    """A proxy's head and interim ones (100, 103) come before the real one, trailers after it."""
    head = None
    start = 0
    for at, line in enumerate(lines):
        if len(line) < 3 and line.isspace():
            if lines[start].startswith(b"HTTP/"):
                head = b"".join(lines[start : at + 1])
            start = at + 1
    return head
