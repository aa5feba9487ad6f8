"""The headers of each hop, and who may see the secret ones."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from urllib.parse import unquote_to_bytes

from accessio.shared.fetching.exchange import Request, Response
from accessio.shared.fetching.failures import FetchError
from accessio.shared.fetching.urls import host_of, name_of, resolve, split

TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII).fullmatch
_LINE_BREAK = re.compile(r"[\r\n\0]").search
_CREDENTIALS = ("authorization", "cookie")
_OURS_TO_SET = ("host", "content-length", "transfer-encoding", "connection", "expect", "upgrade")


def header_lines(
    request: Request, first: str, url: str, agent: str, history: Sequence[Response]
) -> tuple[list[bytes], list[bytes]]:
    """The lines that may be recorded, and the secret ones. `first` is the address first asked."""
    _, user, host, _ = split(url)
    lines = {
        "host": f"Host: {host}",
        "user-agent": f"User-Agent: {agent}",
        "accept": "Accept: */*",
        "accept-encoding": f"Accept-Encoding: {'identity' if request.wire else 'gzip'}",
    }
    secret: dict[str, str] = {}
    if request.headers:
        lines |= _lines(request.headers)
        if history and not _may_share(first, url):
            for name in _CREDENTIALS:
                lines.pop(name, None)
    if request.etag:
        lines |= _lines({"If-None-Match": request.etag})
    if request.last_modified:
        lines |= _lines({"If-Modified-Since": request.last_modified})
    if request.body is not None:
        lines.setdefault("content-type", "Content-Type: application/x-www-form-urlencoded")
        lines["content-length"] = f"Content-Length: {len(request.body)}"
        secret["expect"] = "Expect:"  # tells curl to send none
    if user:
        pair = unquote_to_bytes(user if ":" in user else user + ":")
        secret["authorization"] = f"Authorization: Basic {b64encode(pair).decode()}"
    if request.secret_headers and _may_share(resolve(request.secret_for or first), url):
        secret |= _lines(request.secret_headers)
    if history and (cookies := cookies_for(history, url)):
        holder = secret if "cookie" in secret else lines
        given = holder.get("cookie")
        holder["cookie"] = f"{given}; {cookies}" if given else f"Cookie: {cookies}"
    return (
        [line.encode() for name, line in lines.items() if name not in secret],
        [line.encode() for line in secret.values()],
    )


def _lines(headers: Mapping[str, str]) -> dict[str, str]:
    lines = {}
    for name, value in headers.items():
        if not TOKEN(name) or _LINE_BREAK(value):
            raise FetchError(f"The header “{name[:40]}” has a character that HTTP forbids.", "url")
        if value.strip() and name.lower() not in _OURS_TO_SET:
            lines[name.lower()] = f"{name}: {value}"
    return lines


def _may_share(owner: str | None, url: str) -> bool:
    """The same host and port, and never from https down to http."""
    if owner is None or host_of(owner) != host_of(url):
        return False
    return url.startswith("https") or not owner.startswith("https")


def cookies_for(history: Sequence[Response], url: str) -> str:
    """Some publishers set a cookie in a redirect and refuse whoever comes without it."""
    name = "." + name_of(host_of(url))
    jar = {}
    for hop in history:
        setter = "." + name_of(host_of(hop.url))
        for cookie in hop.headers.get("set-cookie", "").split("\n"):
            pair, *attributes = (part.strip() for part in cookie.split(";"))
            flags = dict(attribute.lower().partition("=")[::2] for attribute in attributes)
            domain = "." + flags.get("domain", "").strip(".")
            shared = domain.count(".") > 1 and setter.endswith(domain) and name.endswith(domain)
            safe = "secure" not in flags or url.startswith("https")
            if (
                "=" in pair
                and safe
                and (host_of(hop.url) == host_of(url) or shared)
                and not _LINE_BREAK(pair)
            ):
                jar[pair.partition("=")[0]] = pair
    return "; ".join(jar.values())
