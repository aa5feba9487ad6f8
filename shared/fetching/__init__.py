"""The one way to the outside web: under the address policy, politely, and within limits."""

from accessio.shared.fetching.bodies import Body
from accessio.shared.fetching.exchange import Request, Response
from accessio.shared.fetching.failures import FetchError, HostBusy
from accessio.shared.fetching.fetcher import Fetcher
from accessio.shared.fetching.policy import AddressPolicy
from accessio.shared.fetching.urls import normalise, redacted

__all__ = [
    "AddressPolicy",
    "Body",
    "FetchError",
    "Fetcher",
    "HostBusy",
    "Request",
    "Response",
    "normalise",
    "redacted",
]
