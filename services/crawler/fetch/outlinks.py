"""Finds links and embeds in pages, style sheets, sitemaps and feeds. Runs in a child process."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from accessio.services.crawler.fetch.streams import parse_xml, stream_parts
from accessio.services.crawler.frontier.links import (
    AUDIO,
    EMBED,
    HTML_TYPES,
    LARGEST_READ,
    LINK,
    PLAYER,
    REDIRECT,
    SITEMAP,
    STREAM_PART,
    VIDEO,
    is_stream,
)
from accessio.shared.fetching import Response
from accessio.shared.fetching.bodies import decompressed
from accessio.shared.fetching.urls import is_normal, resolve
from accessio.shared.html.parsing import Node, base_url, parse_html
from accessio.shared.html.references import (
    LAZY_BACKGROUNDS,
    css_references,
    is_lazy_source,
    is_srcset,
    parse_refresh,
)
from accessio.shared.text.decoding import escape_undecoded
from accessio.shared.text.xml_sitemaps import is_sitemap, sitemap_entries

LONGEST_LINK = 8192
MOST_LINKS = 100_000

_CARRYING = (
    "href",
    "src",
    "srcset",
    "style",
    "background",
    "data-src",
    "data-srcset",
    "data-bgset",
    *LAZY_BACKGROUNDS,
)
_LAZY_TAGS = ("img", "source", "iframe")
_CARRIERS = ",".join(
    (
        *(f"[{name}]" for name in _CARRYING),
        *_LAZY_TAGS,
        "style,meta,object,video",
    )
)
_STYLING = frozenset(("style", *LAZY_BACKGROUNDS))
_EMBEDDING_RELS = re.compile(r"(?i)stylesheet|icon|preload|manifest|prefetch|image").search
_IDLE_RELS = re.compile(r"(?i)dns-prefetch|preconnect|pingback").search
_PLAYERS = re.compile(
    r"(?i)//(?:[\w-]+\.)*(?:youtube(?:-nocookie)?\.com/(?:embed|v)/|player\.vimeo\.com/"
    r"|dailymotion\.com/(?:embed|player)|players\.brightcove\.net/|kaltura\.com/|wistia\.\w+/"
    r"|soundcloud\.com/player|open\.spotify\.com/embed|facebook\.com/plugins/video"
    r"|player\.twitch\.tv/|panopto\.\w+/|video\.ibm\.com/embed|archive\.org/embed/"
    r"|jwplayer\.com/players/|libsyn\.com/embed|embed\.podcasts\.apple\.com/)"
    r"|//[^/]+/(?:[^?]*/)?(?:video-?|media-?|audio-?)?player(?:[/.?]|$)"
).search
_SRCSET = re.compile(r"[\s,]*(\S*[^\s,])(?:,+|\s+[^,]*|$)")

References = Iterable[tuple[str, str]]  # kind, and the address as written


def header_links(response: Response) -> list[str]:
    references = []
    if location := response.location:
        references.append((REDIRECT, location))
    if response.status < 400 and "refresh" in response.headers:
        references.extend(_refresh(response.headers["refresh"]))
    return resolved(references, response.url) if references else []


def body_links(response: Response, path: str) -> list[str]:
    """Raises `FetchError` for a body that unpacks to too much, or not at all."""
    content, kind, url = response.decoded(LARGEST_READ), response.media_type, response.url
    if is_stream(url, kind):
        return resolved(((STREAM_PART, part) for part in stream_parts(content, url)), url)
    if kind in HTML_TYPES or (not kind and b"<html" in content[:1024].lower()):
        return html_links(content, url, response.headers.get("content-type"))
    if kind == "text/css":
        return resolved(_css(content.decode(errors="surrogateescape")), url)
    if content.startswith(b"\x1f\x8b"):
        content = b"".join(decompressed([content], "gzip", LARGEST_READ))
    if content[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return resolved(_xml(content.lstrip()), url)
    if path.rstrip(REDIRECT).endswith(SITEMAP):
        lines = escape_undecoded(content.decode("utf-8-sig", "surrogateescape")).split()
        return resolved(((SITEMAP, line) for line in lines if line.startswith("http")), url)
    return []


def html_links(page: bytes | str, url: str, content_type: str | None = None) -> list[str]:
    root = parse_html(page, content_type)
    references: dict[tuple[str, str], None] = {}
    has_base = False
    for node in _carriers(root):
        tag, attributes = node.tag, node.attributes
        if tag == "a" and _STYLING.isdisjoint(attributes):
            if href := attributes.get("href"):
                references[LINK, href.partition("#")[0]] = None
        else:
            has_base |= tag == "base"
            references.update(dict.fromkeys(_element(node, attributes)))
    return resolved(references, (has_base and resolve(base_url(root, url))) or url)


def _carriers(root: Node) -> list[Node]:
    # Lexbor looks a name up anew at every element, unless the document has met it once.
    sample = root.parser.create_node("p").attrs
    for name in _CARRYING:
        sample[name] = ""
    return root.css(_CARRIERS)


def resolved(references: References, base: str) -> list[str]:
    folder = base.partition("?")[0].rpartition("/")[0] + "/"
    origin = base[: base.index("/", 8)]
    links: dict[str, None] = {}
    for kind, reference in references:
        if not reference or len(reference) > LONGEST_LINK or reference[0] == "#":
            continue
        url: str | None = (origin if reference[0] == "/" else folder) + reference
        if ":" in reference or reference[0] == "?" or reference[:2] == "//":
            url = _resolve(reference, base if reference[0] == "?" else folder)
        elif not is_normal(url or ""):
            url = _resolve(reference, base if reference.lstrip()[:1] in "?#" else folder)
        if url:
            links[kind + url] = None
            if len(links) >= MOST_LINKS:
                break
    return list(links)


_resolve = lru_cache(10_000)(resolve)


def _element(node: Node, attributes: dict[str, str | None]) -> Iterator[tuple[str, str]]:
    tag = node.tag
    for name, value in attributes.items():
        if not value:
            continue
        if name in ("href", "xlink:href"):
            if tag in ("a", "area"):
                yield LINK, value
            elif tag == "link":
                rel = attributes.get("rel") or ""
                if not _IDLE_RELS(rel):
                    yield EMBED if _EMBEDDING_RELS(rel) else LINK, value
            elif tag in ("image", "use", "script"):
                yield EMBED, value
        elif _is_source(tag, name, value):
            yield _embed_kind(node, value), value
        elif is_srcset(name):
            yield from ((EMBED, candidate) for candidate in _SRCSET.findall(value))
        elif name in ("poster", "data-poster", "background"):
            yield EMBED, value
        elif name in LAZY_BACKGROUNDS and ("/" in value or "." in value):
            yield from _css(value) if "(" in value else [(EMBED, value)]
        elif name == "style" and "(" in value:
            yield from _css(value)
        elif name == "http-equiv" and value.lower() == "refresh":
            yield from _refresh(attributes.get("content") or "")
    if tag == "style":
        yield from _css(node.text())


def _is_source(tag: str | None, name: str, value: str) -> bool:
    if name in ("src", "data-src") or (name == "data" and tag == "object"):
        return True
    return tag in _LAZY_TAGS and is_lazy_source(name, value)


def _embed_kind(node: Node, reference: str) -> str:
    tag = node.parent.tag if node.tag == "source" and node.parent else node.tag
    if tag in ("audio", "video"):
        return AUDIO if tag == "audio" else VIDEO
    if tag in ("iframe", "embed", "object"):
        address = reference if "//" in reference else f"//host/{reference}"
        if _PLAYERS(address):
            return PLAYER
    return EMBED


def _refresh(value: str) -> Iterator[tuple[str, str]]:
    if refresh := parse_refresh(value):
        yield REDIRECT, refresh.target


def _css(text: str) -> Iterator[tuple[str, str]]:
    return ((EMBED, reference) for reference in css_references(text))


def _xml(content: bytes) -> Iterator[tuple[str, str]]:
    root = parse_xml(content)
    if root is None:
        return
    kind = str(root.tag).rpartition("}")[2]
    if is_sitemap(root):
        for entry in sitemap_entries(root):
            yield from ((SITEMAP, address) for address in (entry.address, *entry.pictures))
    elif kind in ("rss", "feed", "RDF"):
        for link in root.iter("{*}link", "enclosure"):
            yield LINK, link.get("href") or link.get("url") or (link.text or "").strip()
    elif kind == "svg":
        for image in root.iter("{*}image", "{*}use"):
            yield EMBED, image.get("href") or image.get("{http://www.w3.org/1999/xlink}href") or ""
