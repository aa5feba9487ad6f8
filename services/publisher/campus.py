"""Whether a request comes from one of the library's own networks."""

from ipaddress import ip_address

from fastapi import Request

from accessio.services.publisher.addresses import PublisherSettings
from accessio.shared.settings import Settings


def is_on_campus(request: Request, settings: Settings) -> bool:
    """A proxy may stand on campus itself, so whom it speaks for must be there too."""
    callers = [request.client.host if request.client else ""]
    if forwarded := ",".join(request.headers.getlist("x-forwarded-for")):
        callers.append(forwarded.rpartition(",")[2].strip())
    try:
        addresses = [ip_address(caller) for caller in callers]
    except ValueError:
        return False
    networks = settings.of(PublisherSettings).campus()
    plain = (getattr(address, "ipv4_mapped", None) or address for address in addresses)
    return all(any(address in network for network in networks) for address in plain)
