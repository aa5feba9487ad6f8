"""The SOCKS5 proxy that every connection of Chromium goes through, WebSockets included."""

import asyncio
from asyncio import StreamReader, StreamWriter
from base64 import b64encode
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

from accessio.shared.fetching import AddressPolicy, FetchError

CONNECT_SECONDS = 15
_FAILURES_KEPT = 256
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_REFUSED = b"\x05\x02\x00\x01" + bytes(6)
_TLS = b"\x16"

Streams = tuple[StreamReader, StreamWriter]


class PolicyProxy:
    def __init__(self, policy: AddressPolicy) -> None:
        self._policy = policy
        self.url = ""
        self._server: asyncio.Server | None = None
        self._tunnels: set[asyncio.Task[None]] = set()
        # Chromium reports only that the proxy failed, so the reasons are kept here by host.
        self.failures: dict[str, FetchError] = {}

    async def start(self) -> None:
        if self._server is None:
            self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
            self.url = f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    async def close(self) -> None:
        if self._server:
            self._server.close()
            self._server = None
        for tunnel in self._tunnels:
            tunnel.cancel()
        await asyncio.gather(*self._tunnels, return_exceptions=True)

    def _accept(self, reader: StreamReader, writer: StreamWriter) -> None:
        tunnel = asyncio.create_task(self._tunnel(reader, writer))
        self._tunnels.add(tunnel)
        tunnel.add_done_callback(self._tunnels.discard)
        tunnel.add_done_callback(lambda _: writer.close())

    async def _tunnel(self, reader: StreamReader, writer: StreamWriter) -> None:
        with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            name, port = await _read_destination(reader, writer)
            try:
                far_reader, far_writer = await self._connect(name, port, (reader, writer))
            except FetchError as error:
                if len(self.failures) >= _FAILURES_KEPT:
                    self.failures.clear()
                self.failures[name] = error
                writer.write(_REFUSED)
                return
            await asyncio.gather(_relay(reader, far_writer), _relay(far_reader, writer))

    async def _connect(self, name: str, port: int, near: Streams) -> Streams:
        if not (self._policy.proxy_for("https", name) or self._policy.proxy_for("http", name)):
            far = await self._dial(name, port)
            near[1].write(_GRANTED)
            return far
        # Which outbound proxy applies depends on the scheme, which only the first bytes tell.
        await self._policy.check_proxied(name)
        near[1].write(_GRANTED)
        opening = await near[0].readexactly(1)
        if opening != _TLS:
            opening += await near[0].readuntil(b"\r\n\r\n")
        if proxy := self._policy.proxy_for("https" if opening == _TLS else "http", name):
            return await _through_outbound_proxy(proxy, name, port, opening)
        far = await self._dial(name, port)
        far[1].write(opening)
        return far

    async def _dial(self, name: str, port: int) -> Streams:
        for address in await self._policy.resolve(name):
            with suppress(OSError):
                async with asyncio.timeout(CONNECT_SECONDS):
                    return await asyncio.open_connection(address, port)
        raise FetchError(f"{name} accepts no connection on port {port}.", "connect", transient=True)


async def _read_destination(reader: StreamReader, writer: StreamWriter) -> tuple[str, int]:
    """RFC 1928, for the CONNECT command without authentication."""
    version, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(b"\x05\x00")
    _, command, _, kind = await reader.readexactly(4)
    if (version, command) != (5, 1):
        raise ValueError("not a SOCKS5 CONNECT")
    if kind == 3:
        name = (await reader.readexactly((await reader.readexactly(1))[0])).decode("ascii")
    else:
        name = str(ip_address(await reader.readexactly(4 if kind == 1 else 16)))
    return name.strip("[]"), int.from_bytes(await reader.readexactly(2))


async def _through_outbound_proxy(proxy: str, name: str, port: int, opening: bytes) -> Streams:
    where = urlsplit(proxy)
    secure = where.scheme == "https"
    async with asyncio.timeout(CONNECT_SECONDS):
        reader, writer = await asyncio.open_connection(
            where.hostname, where.port or (443 if secure else 1080), ssl=secure or None
        )
    target = (f"[{name}]:{port}" if ":" in name else f"{name}:{port}").encode()
    login = b""
    if where.username:
        pair = unquote(f"{where.username}:{where.password or ''}").encode()
        login = b"Proxy-Authorization: Basic %s\r\n" % b64encode(pair)
    if opening == _TLS or b"\r\nupgrade: websocket" in opening.lower():
        writer.write(b"CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n" % (target, target, login))
        if (await reader.readuntil(b"\r\n\r\n")).split()[1:2] != [b"200"]:
            writer.close()
            raise FetchError(f"The outbound proxy would not connect to {name}.", "connect")
    else:
        # Proxies seldom tunnel plain HTTP. One request a connection leaves one head to rewrite.
        opening = opening.replace(b" ", b" http://" + target, 1).removesuffix(b"\r\n")
        opening = opening.replace(b"\r\nConnection: keep-alive", b"")
        opening += b"Connection: close\r\n%s\r\n" % login
    writer.write(opening)
    return reader, writer


async def _relay(reader: StreamReader, writer: StreamWriter) -> None:
    try:
        with suppress(OSError):
            while (data := await reader.read(1 << 18)) and not writer.is_closing():
                writer.write(data)
                await writer.drain()
    finally:
        writer.close()
