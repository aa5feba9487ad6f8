"""A link is one letter for its kind, then its address. A page's links are stored packed."""

import zlib
from collections.abc import Iterable
from urllib.parse import quote

import deflate

from accessio.shared.fetching import Response

LINK, EMBED, REDIRECT, SITEMAP = "L", "E", "R", "M"
AUDIO, VIDEO, PLAYER, STREAM_PART = "A", "V", "Y", "G"
MEDIA_KINDS = AUDIO + VIDEO + PLAYER + STREAM_PART

LARGEST_READ = 50 << 20  # also the most that a sitemap may be
HTML_TYPES = ("text/html", "application/xhtml+xml")
STREAM_TYPES = frozenset(
    {
        "application/vnd.apple.mpegurl", "application/x-mpegurl", "audio/mpegurl",
        "audio/x-mpegurl", "application/dash+xml",
    }
)  # fmt: skip


def hop_of(kind: str) -> str:
    """A kind's letter in a hop path."""
    return EMBED if kind in MEDIA_KINDS else kind


def pack_links(links: Iterable[str]) -> bytes | None:
    text = "\n".join(links)
    return bytes(deflate.zlib_compress(text.encode(), 1)) if text else None


def unpack_links(packed: bytes | None) -> list[str]:
    return zlib.decompress(packed).decode().split("\n") if packed else []


def link_into_crawl(url: str) -> str:
    """Where a link leads from a capture that the API shows."""
    address, mark, fragment = url.partition("#")
    return f"capture?url={quote(address, safe='')}{mark}{fragment}"


def is_stream(url: str, media_type: str = "") -> bool:
    return media_type in STREAM_TYPES or url.partition("?")[0].endswith((".m3u8", ".mpd"))


def has_links(response: Response, path: str) -> bool:
    """Whether the body is worth reading. Links on error pages are dropped, as by Heritrix."""
    kind = response.media_type
    return response.ok and (
        kind in (*HTML_TYPES, "text/css", "")
        or kind.endswith(("/xml", "+xml"))
        or is_stream(response.url, kind)
        or _may_be_sitemap(response.url, kind, path)
    )


def _may_be_sitemap(url: str, kind: str, path: str) -> bool:
    if url.endswith(".xml.gz"):
        return True
    listed = path.rstrip(REDIRECT).endswith(SITEMAP)
    if kind == "text/plain":
        return listed and ("sitemap" in url.lower() or path.rstrip(REDIRECT) == "PM")
    return listed and kind in ("application/gzip", "application/x-gzip")
