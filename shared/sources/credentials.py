"""A source's secret headers and keys, and the one site that may see them."""

import re
from base64 import b64encode
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, quote_plus, unquote, unquote_plus, urlencode

from msgspec import Struct
from msgspec.structs import replace

from accessio.shared.fetching import Fetcher, FetchError, Request, Response
from accessio.shared.fetching.urls import host_of, redacted, resolve
from accessio.shared.sources.address_secrets import MASK, is_secret, masked, unmasked

_LOG_IN = re.compile(r"(?i)(https?://)([^/?#]*)@")
_PUBLIC_HEADERS = {"accept", "accept-language", "content-type", "origin", "referer", "user-agent"}


class Credentials(Struct, frozen=True):
    home: str  # an address on the site that they belong to
    headers: dict[str, str] = {}
    keys: dict[str, str] = {}  # query parameters
    # What the masks in a record's address stand for, on whichever site that is.
    masks: dict[str, str] = {}

    def __repr__(self) -> str:
        return "<Credentials>"

    def __bool__(self) -> bool:
        return bool(self.headers or self.keys or self.masks)

    def belong_to(self, url: str) -> bool:
        """The same host and port, and never from HTTPS down to HTTP."""
        home, other = resolve(self.home), resolve(url)
        if not home or not other or host_of(home) != host_of(other):
            return False
        return other.startswith("https:") or home.startswith("http:")

    def signed(self, url: str) -> str:
        """`url` with the keys if it is on the home site, and without them if it is not."""
        if not self.keys:
            return url
        url = self.unsigned(url)
        return with_parameters(url, self.keys) if self.belong_to(url) else url

    def unsigned(self, url: str) -> str:
        given = _parameters(url)
        return with_parameters(url, {n: None for n, v in self.keys.items() if given.get(n) == v})

    def scrubbed(self, value: Any) -> Any:
        """A text, or rows, without any secret that the site echoed."""
        if isinstance(value, dict):
            return {name: self.scrubbed(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [self.scrubbed(inner) for inner in value]
        if not isinstance(value, str):
            return value
        if value.startswith(("http://", "https://")):
            value = self.unsigned(value)
        value = masked(value, self.masks.values()) if self.masks else value
        private = [v for name, v in self.headers.items() if name.lower() not in _PUBLIC_HEADERS]
        for secret in (*self.keys.values(), *private, *(v.rpartition(" ")[2] for v in private)):
            # A very short one would blot out ordinary words and numbers.
            if len(secret) >= 6:
                for spelling in (secret, quote(secret, safe=""), quote_plus(secret)):
                    value = value.replace(spelling, MASK)
        return value

    async def fetch(self, fetcher: Fetcher, request: Request) -> Response:
        """As `fetcher.fetch`. No secret is left in the response's `url` or in an error."""
        if not self:
            return await fetcher.fetch(request)
        url = unmasked(request.url, self.masks)
        request = replace(request, url=url, secret_headers=self.headers, secret_for=self.home)
        try:
            response = await self._follow(fetcher, request)
        except FetchError as error:
            error.args = (self.scrubbed(str(error)),)
            raise
        response.url = masked(self.unsigned(response.url), self.masks.values())
        return response

    async def _follow(self, fetcher: Fetcher, request: Request) -> Response:
        if not self.keys:
            return await fetcher.fetch(request)
        url = request.url
        # Hop by hop, since a redirect can carry the query to another host.
        for _ in range(request.redirects + 1):
            response = await fetcher.fetch(replace(request, url=self.signed(url), redirects=0))
            if not (response.location and request.redirects):
                return response
            url = response.location
        raise FetchError(f"{redacted(request.url)} redirects too often.", "redirects")


def with_parameters(url: str, changes: Mapping[str, str | None]) -> str:
    """Set query parameters, or remove those given as None. The rest keep their spelling."""
    if not changes:
        return url
    address, mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    pairs = [p for p in query.split("&") if p and unquote_plus(p.partition("=")[0]) not in changes]
    pairs += [urlencode({name: value}) for name, value in changes.items() if value is not None]
    return f"{path}{'?' * bool(pairs)}{'&'.join(pairs)}{mark}{fragment}"


def lift_secrets(url: str) -> Credentials:
    """The password and keys typed into an address; `home` is the address without them."""
    headers = {}
    if log_in := _LOG_IN.match(url):
        user, _, password = log_in[2].partition(":")
        token = b64encode(f"{unquote(user)}:{unquote(password)}".encode()).decode()
        headers["Authorization"] = f"Basic {token}"
        url = log_in[1] + url[log_in.end() :]
    keys = {name: value for name, value in _parameters(url).items() if is_secret(name, value)}
    return Credentials(with_parameters(url, dict.fromkeys(keys)), headers, keys)


def _parameters(url: str) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in url.partition("#")[0].partition("?")[2].split("&"))
    return {unquote_plus(name): unquote_plus(value) for name, _, value in pairs}
