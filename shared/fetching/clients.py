"""httpx clients for calls to APIs, under the address policy."""

from typing import Any

import httpcore
import httpx

from accessio.shared.fetching.failures import FetchError
from accessio.shared.fetching.policy import AddressPolicy
from accessio.shared.settings import USER_AGENT


def guarded_client(
    policy: AddressPolicy, user_agent: str = USER_AGENT, **options: Any
) -> httpx.AsyncClient:
    """Takes httpx's options. A closed address or unknown host raises `FetchError`."""
    headers = httpx.Headers(options.pop("headers", None))
    headers.setdefault("User-Agent", user_agent)
    options.setdefault("timeout", 30)
    return httpx.AsyncClient(transport=_Routes(policy), headers=headers, **options)


class _Routes(httpx.AsyncBaseTransport):
    """Direct and guarded, or through the institution's proxy."""

    def __init__(self, policy: AddressPolicy) -> None:
        self._policy = policy
        self._by_proxy: dict[str | None, httpx.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        proxy = self._policy.proxy_for(request.url.scheme, request.url.host)
        if proxy:
            await self._policy.check_proxied(request.url.host)
        if proxy not in self._by_proxy:
            transport = self._by_proxy[proxy] = _transport(proxy)
            if not proxy:
                # httpx does not pass on httpcore's `network_backend` argument.
                if not isinstance(transport._pool._network_backend, httpcore.AsyncNetworkBackend):
                    raise RuntimeError("This httpx cannot be held to the address policy")
                transport._pool._network_backend = _GuardedNetwork(self._policy)
        return await self._by_proxy[proxy].handle_async_request(request)

    async def aclose(self) -> None:
        for transport in self._by_proxy.values():
            await transport.aclose()


def _transport(proxy: str | None) -> httpx.AsyncHTTPTransport:
    if proxy and not proxy.lower().startswith(("http://", "https://")):
        raise FetchError(
            "Calls to APIs need an HTTP proxy in https_proxy, http_proxy or all_proxy.", "connect"
        )
    try:
        return httpx.AsyncHTTPTransport(proxy=proxy)
    except OSError as error:
        raise FetchError(f"SSL_CERT_FILE cannot be read ({error.strerror}).", "tls") from None


class _GuardedNetwork(httpcore.AsyncNetworkBackend):
    def __init__(self, policy: AddressPolicy) -> None:
        self._policy = policy
        self._network: Any = httpcore.AnyIOBackend()

    async def connect_tcp(
        self, host: str, port: int, *options: Any, **named: Any
    ) -> httpcore.AsyncNetworkStream:
        failure: Exception = FetchError(f"Could not connect to {host}.", "connect", transient=True)
        for address in await self._policy.resolve(host):
            try:
                stream: httpcore.AsyncNetworkStream = await self._network.connect_tcp(
                    address, port, *options, **named
                )
                return stream
            except (httpcore.ConnectError, httpcore.ConnectTimeout) as error:
                failure = error
        raise failure
