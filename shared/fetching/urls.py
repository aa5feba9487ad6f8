"""Addresses as pages give them, made into addresses that can be requested."""

import re

import ada_url

from accessio.shared.fetching.failures import FetchError

LONGEST_URL = 65_536

# What a browser would leave exactly as it is. Most addresses are, and skip the parser.
is_normal = re.compile(
    r"https?://"
    r"(?:(?:(?!xn--)[a-z0-9-]+\.)*(?!xn--)[a-z][a-z0-9-]*"
    r"|(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\.){3}"
    r"(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9]))"
    r"(?::(?:[1-5][0-9]{4}|[1-9][0-9]{3}))?"
    r"(?:/(?!\.|%2[eE])[A-Za-z0-9_.~%!$&()*+,;=:@-]*)+"
    r"(?:\?[A-Za-z0-9_.~%!$&()*+,;=:@/?-]*)?"
).fullmatch
_USERINFO = re.compile(r"(?<=//)[^/?#]*@")
_SECRET_PARAMETER = re.compile(
    r"(?i)([?&;][\w.-]*(?:key|(?<!resumption)token|secret|password|signature|credential)=)[^&#]*"
)


def resolve(reference: str, base: str | None = None) -> str | None:
    """The HTTP(S) address that a browser would request, or None where there is none."""
    if is_normal(reference):
        return reference
    try:
        url = ada_url.join_url(base, reference) if base else ada_url.normalize_url(reference)
    except ValueError:
        return None
    return url.partition("#")[0] if url.startswith(("http://", "https://")) else None


def normalise(reference: str, base: str | None = None) -> str:
    """As `resolve`, raising `FetchError` for what cannot be fetched."""
    url = resolve(reference, base) if len(reference) <= LONGEST_URL else None
    if url is None:
        raise FetchError(f"“{redacted(reference)}” is not an http or https address.", "url")
    return url


def split(url: str) -> tuple[str, str, str, str]:
    """Scheme, user information, host with any port, and path with query of a normal address."""
    scheme, _, authority, rest = url.split("/", 3)
    user, _, host = authority.rpartition("@")
    return scheme[:-1], user, host, "/" + rest


def host_of(url: str) -> str:
    """The unit of politeness: the host of a normal address, with its port unless the default."""
    return url.split("/", 3)[2].rpartition("@")[2]


def name_of(host: str) -> str:
    """A host without port or brackets."""
    return host[1 : host.index("]")] if host.startswith("[") else host.partition(":")[0]


def redacted(url: str) -> str:
    """An address fit for messages and logs: short, and without passwords or keys."""
    text = _SECRET_PARAMETER.sub(r"\1…", _USERINFO.sub("", url, count=1))
    return text if len(text) <= 300 else text[:300] + "…"
