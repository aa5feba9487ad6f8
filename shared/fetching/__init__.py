"""The one way to the outside web: under the address policy, politely, and within limits."""

from importlib import import_module
from typing import TYPE_CHECKING

from accessio.shared.fetching.bodies import Body
from accessio.shared.fetching.exchange import Request, Response
from accessio.shared.fetching.failures import FetchError, HostBusy
from accessio.shared.fetching.urls import normalise, redacted

if TYPE_CHECKING:
    from accessio.shared.fetching.fetcher import Fetcher
    from accessio.shared.fetching.policy import AddressPolicy
else:

    def __getattr__(name):
        """Child processes only read responses. They start a third sooner without what dials."""
        if name not in ("Fetcher", "AddressPolicy"):
            raise AttributeError(name)
        return getattr(import_module("accessio.shared.fetching.fetcher"), name)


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
