"""What became of an address: one line of the crawl log."""

import hashlib
import re
from typing import Literal

import msgspec
from msgspec import Struct

from accessio.shared.warc.writing import Original

# Heritrix's codes for an address that got no HTTP answer.
DNS_FAILED, CONNECT_FAILED, CONNECTION_LOST, TIMED_OUT = -1, -2, -3, -4
UNUSABLE, ROBOTS_UNREADABLE = -7, -61
BLOCKED, OVER_QUOTA, OVER_TIME, ROBOTS_FORBID = -5002, -5003, -5004, -9998
# Left alone on purpose, which is no failure.
DISREGARDS = frozenset(
    {-4000, -4001, -4002, -5000, -5001, BLOCKED, OVER_QUOTA, OVER_TIME, -6000, ROBOTS_FORBID}
)
MEANINGS = {
    DNS_FAILED: "host not found",
    CONNECT_FAILED: "could not connect",
    CONNECTION_LOST: "connection lost",
    TIMED_OUT: "timed out",
    -6: "host not found",
    UNUSABLE: "unusable address",
    -8: "retries used up",
    ROBOTS_UNREADABLE: "robots.txt could not be read",
    -404: "deemed not found",
    -5000: "out of scope",
    -5001: "excluded",
    BLOCKED: "blocked by policy",
    OVER_QUOTA: "seed's limit on documents or bytes",
    OVER_TIME: "seed's time limit",
    ROBOTS_FORBID: "forbidden by robots.txt",
}

# Notes on a response that met a limit. The first two are Heritrix's.
LIMIT_NOTES = {
    "lenTrunc": "response too large",
    "timeTrunc": "response too slow",
    "cutOff": "response cut off",
    "unpackLimit": "compression bomb",
    "unreadable": "links could not be read",
    "browserFailed": "browser could not finish",
}

TAKEN_DOWN, CLOSED = "takenDown", "closed"

Novelty = Literal["novel", "duplicate", "not-modified"]

_SESSION = re.compile(
    r"(?i);jsessionid=[\w.-]+|(?<=[?&])(?:jsessionid|phpsessid|sid)=[0-9a-z]{26,32}(?=&|$)"
)
_MEDIA_TYPE = re.compile(r"[!-+\--:<-~]{1,100}")


class Held(Struct, array_like=True):
    """The copy in the WARCs, with which the next crawl compares."""

    original: Original
    content: str  # its digest without chunk framing
    status: int
    media_type: str
    size: int
    chunked: bool
    etag: str | None
    last_modified: str | None


class Visit(Struct, array_like=True):
    url: str
    path: str  # of hops
    via: str
    seed: int  # its place among the seeds; -1 if unknown
    status: int
    started: float
    seconds: float = 0
    media_type: str = "unknown"
    size: int = 0  # of the body
    # As Heritrix counts them: with headers, and after a 304 with the earlier body.
    counted_bytes: int = 0
    digest: str = ""
    novelty: Novelty = "novel"
    tries: int = 1
    notes: tuple[str, ...] = ()
    location: str | None = None
    problem: str | None = None
    has_media: bool = False  # among its links
    held: Held | None = None
    warc: int = -1
    offset: int = 0
    length: int = 0
    # Of the browser's picture and text: how far after `offset` each record begins, and its length.
    views: tuple[tuple[int, int], ...] = ()

    @property
    def view_spans(self) -> list[tuple[int, int]]:
        return [(self.offset + start, length) for start, length in self.views]

    @property
    def is_taken_down(self) -> bool:
        return TAKEN_DOWN in self.notes or CLOSED in self.notes

    @property
    def content_status(self) -> int:
        return self.held.status if self.held else self.status

    @property
    def content_type(self) -> str:
        return self.held.media_type if self.held else self.media_type

    @property
    def truncated(self) -> bool:
        return any(note in ("lenTrunc", "timeTrunc", "cutOff") for note in self.notes)

    @property
    def trouble(self) -> str | None:
        """What a curator should know of it."""
        if self.is_taken_down:
            return "taken down"
        if self.status <= 0:
            return self.problem or MEANINGS.get(self.status, f"code {self.status}")
        for note in self.notes:
            if note in LIMIT_NOTES:
                return self.problem or LIMIT_NOTES[note]
        # Having no robots.txt is no trouble.
        if self.status >= (500 if is_robots(self.path) else 400):
            return f"HTTP {self.status}"
        return None


class FrontierEntry(Struct):
    """An address to visit."""

    url: str
    path: str
    via: str
    seed: int
    key: int
    id: int | None = None  # None if it is fetched without having been queued
    deferrals: int = 0
    held: Held | None = None  # by the previous crawl
    held_links: bytes | None = None

    def visit(self, status: int, started: float, problem: str | None = None) -> Visit:
        return Visit(self.url, self.path, self.via, self.seed, status, started, problem=problem)


encode_visit = msgspec.msgpack.Encoder().encode
decode_visit = msgspec.msgpack.Decoder(Visit).decode


def identity(url: str) -> str:
    """Without session ids. Case and `www` count, since servers may differ by them."""
    return _SESSION.sub("", url) if "=" in url else url


def key_of(url: str) -> int:
    digest = hashlib.blake2b(identity(url).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def is_robots(path: str) -> bool:
    return path.rstrip("R").endswith("P")


def is_pdf(url: str, media_type: str) -> bool:
    """Servers often send PDFs as mere bytes."""
    return media_type in ("application/pdf", "application/x-pdf") or (
        not media_type.startswith("text/") and url.partition("?")[0].lower().endswith(".pdf")
    )


def origin_of(url: str) -> str:
    return url[: url.index("/", 8)]


def reported_type(content_type: str) -> str:
    found = _MEDIA_TYPE.match(content_type)
    return found[0] if found else "no-type"
