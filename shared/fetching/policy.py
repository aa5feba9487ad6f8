"""Which addresses may be dialled. The fetcher, API clients and the browser all ask here."""

import asyncio
import os
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.request import (  # type: ignore[attr-defined]
    getproxies_environment,
    proxy_bypass_environment,
)

from accessio.shared.fetching.failures import FetchError
from accessio.shared.settings import allowed_networks

_CLOSED = tuple(
    ip_network(network)
    for network in (
        "0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16",
        "172.16.0.0/12", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "192.168.0.0/16",
        "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3",
        "168.63.129.16/32",  # a cloud's internal endpoint in public space
        # All of IPv6 outside 2000::/3, which shuts out NAT64; then Teredo, examples and 6to4.
        "::/3", "4000::/2", "8000::/1", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
    )
)  # fmt: skip


class AddressPolicy:
    """Public addresses, and the private ranges that `ACCESSIO_ALLOW_NETWORKS` lists."""

    def __init__(self, allow_networks: str = "") -> None:
        self._allowed = allowed_networks(allow_networks)
        self._proxies: dict[str, str] = {}
        if any(name.lower().endswith("_proxy") for name in os.environ):
            self._proxies = getproxies_environment()

    def allows(self, address: str) -> bool:
        ip = _as_address(address)
        if ip is None:
            return False
        if any(ip in network for network in self._allowed):
            return True
        return not any(ip in network for network in _CLOSED)

    async def resolve(self, name: str) -> list[str]:
        """The allowed addresses of a host. Dial one of these, never the name again."""
        if _as_address(name):
            found = [name]
        else:
            try:
                answers = await asyncio.get_running_loop().getaddrinfo(
                    name, None, type=socket.SOCK_STREAM
                )
            except (OSError, UnicodeError):
                raise unknown_host(name) from None
            found = list(dict.fromkeys(str(answer[4][0]) for answer in answers))
        if allowed := [address for address in found if self.allows(address)]:
            return allowed
        raise refusal(name, found[0])

    def proxy_for(self, scheme: str, name: str) -> str | None:
        """The institution's outbound proxy for a host, from `https_proxy` and its kin."""
        proxy = self._proxies.get(scheme) or self._proxies.get("all")
        if not proxy:
            return None
        ip = _as_address(name)
        # Through a proxy, loopback would mean the proxy's own machine.
        if f".{name}".rstrip(".").endswith(".localhost") or (ip and ip.is_loopback):
            return None
        if proxy_bypass_environment(name, self._proxies):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"

    async def check_proxied(self, name: str) -> None:
        """Judge a host that the outbound proxy will dial. Names unknown here are left to it."""
        try:
            await self.resolve(name)
        except FetchError as error:
            if error.cause == "refused":
                raise


def refusal(name: str, address: str) -> FetchError:
    where = name if name == address else f"{name} ({address})"
    return FetchError(
        f"{where} is on a private network, so it was not fetched. "
        "To allow it, list its range in ACCESSIO_ALLOW_NETWORKS.",
        "refused",
    )


def unknown_host(name: str) -> FetchError:
    return FetchError(f"No host named {name} was found.", "dns", transient=True)


def _as_address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        ip = ip_address(text)
    except ValueError:
        return None
    return ip.ipv4_mapped or ip if isinstance(ip, IPv6Address) else ip
