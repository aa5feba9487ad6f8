"""Whether a request comes from one of the library's own networks."""

from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import TYPE_CHECKING

from accessio.shared.settings import FromEnvironment, Settings

if TYPE_CHECKING:
    from fastapi import Request


class CampusSettings(FromEnvironment, frozen=True, kw_only=True):
    campus_networks: str = ""  # separated by commas

    def __post_init__(self) -> None:
        self.campus()

    def campus(self) -> list[IPv4Network | IPv6Network]:
        try:
            return [ip_network(each) for each in self.campus_networks.replace(",", " ").split()]
        except ValueError as fault:
            raise ValueError(f"ACCESSIO_CAMPUS_NETWORKS is like 192.0.2.0/24: {fault}") from None


def is_on_campus(request: "Request", settings: Settings) -> bool:
    """A proxy may stand on campus itself, so whom it speaks for must be there too."""
    callers = [request.client.host if request.client else ""]
    if forwarded := ",".join(request.headers.getlist("x-forwarded-for")):
        callers.append(forwarded.rpartition(",")[2].strip())
    try:
        addresses = [ip_address(caller) for caller in callers]
    except ValueError:
        return False
    networks = settings.of(CampusSettings).campus()
    plain = (getattr(address, "ipv4_mapped", None) or address for address in addresses)
    return all(any(address in network for network in networks) for address in plain)
