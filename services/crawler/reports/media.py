"""Audio, video, embedded players and segmented streams, and how much of each was captured."""

import re
from collections.abc import Iterable, Iterator, Sequence

from accessio.services.crawler.frontier.links import (
    AUDIO,
    PLAYER,
    REDIRECT,
    STREAM_PART,
    VIDEO,
    is_stream,
)
from accessio.services.crawler.frontier.visits import Visit

COLUMNS = "url kind page captured parts parts_captured bytes detail"

_KINDS = {AUDIO: "audio", VIDEO: "video", PLAYER: "player"}
_EXTENSION = re.compile(
    r"(?i)\.(?:(mp3|m4a|aac|oga|ogg|opus|wav|flac|wma)|mp4|m4v|mov|webm|ogv|avi|wmv|flv|mpe?g)$"
).search


class Media:
    def __init__(self) -> None:
        self._items: dict[str, tuple[str, str]] = {}  # kind, and the page that has it
        self._parts: dict[str, list[str]] = {}
        self._segments: set[str] = set()
        self._redirects: dict[str, str] = {}
        self._reasons: dict[str, str] = {}
        self._visits: dict[str, Visit] = {}

    def add(self, visit: Visit, links: Sequence[str]) -> None:
        kind = visit.content_type
        if visit.location:
            self._redirects[visit.url] = visit.location
        elif visit.content_status >= 300 or visit.status <= 0 or "octet-stream" in kind:
            self._guess(visit.url, visit.via)
        elif is_stream(visit.url, kind):
            self._items[visit.url] = "stream", visit.via
        elif kind.startswith(("audio/", "video/")):
            self._items.setdefault(visit.url, (kind[:5], visit.via))
        for link in links:
            url = link[1:]
            if link[0] == REDIRECT:
                continue
            self._parts.setdefault(visit.url, []).append(url)
            if link[0] == STREAM_PART:
                self._segments.add(url)
            else:
                self._items[url] = "stream" if is_stream(url) else _KINDS[link[0]], visit.url

    def add_unvisited(self, url: str, via: str, reason: str) -> None:
        self._guess(url, via)
        if url in self._items or url in self._segments:
            self._reasons[url] = reason

    def rows(self, visits: Iterable[tuple[Visit, object]]) -> Iterator[tuple[object, ...]]:
        """`visits` is read only if there are media."""
        if not self._items:
            return
        wanted = {self._final(url) for url in (*self._items, *self._segments)}
        self._visits = {visit.url: visit for visit, _ in visits if visit.url in wanted}
        targets = {self._final(url) for url in wanted.union(self._items, self._segments) - wanted}
        segments = self._segments | targets
        for url, (kind, page) in self._items.items():
            if url not in segments:
                yield url, kind, page, *self._verdict(url, kind)

    def _guess(self, url: str, via: str) -> None:
        if is_stream(url):
            self._items.setdefault(url, ("stream", via))
        elif found := _EXTENSION(url.partition("?")[0]):
            self._items.setdefault(url, ("audio" if found[1] else "video", via))

    def _final(self, url: str) -> str:
        for _ in range(12):
            url = self._redirects.get(url, url)
        return url

    def _verdict(self, url: str, kind: str) -> tuple[str, int, int, int, str]:
        """How much, of how many parts how many whole, their bytes, and what is amiss."""
        files, leaves = [url], []
        seen = {url}
        for file in files:
            parts = self._parts.get(self._final(file), []) if kind in ("stream", "player") else []
            files += [part for part in dict.fromkeys(parts) if part not in seen]
            seen.update(parts)
            if not parts:
                leaves.append(file)
        faults = [fault for file in files if (fault := self._fault(file))]
        visits = [v for leaf in leaves if (v := self._visits.get(self._final(leaf)))]
        had = [visit for visit in visits if 200 <= visit.content_status < 300]
        if kind in ("stream", "player") and leaves == [url]:
            what = "playlist" if kind == "stream" else "player"
            detail = faults[0] if faults else f"the {what} was captured, but not what it plays"
            return "part" if had else "none", 0, 0, 0, detail
        whole = sum(self._fault(leaf) is None for leaf in leaves)
        size = sum(visit.held.size if visit.held else visit.size for visit in had)
        captured = "whole" if not faults else "part" if had else "none"
        return captured, len(leaves), whole, size, faults[0] if faults else ""

    def _fault(self, url: str) -> str | None:
        visit = self._visits.get(self._final(url))
        if visit is None:
            return self._reasons.get(url, "not fetched")
        if visit.content_status == 206:
            return "only a range of it was sent"
        if "live" in visit.notes:
            return "a live stream has no end"
        return visit.trouble or (None if visit.content_status < 300 else f"HTTP {visit.status}")
