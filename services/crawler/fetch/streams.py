"""The parts of segmented streams: HLS playlists and DASH manifests."""

import itertools
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urljoin

from lxml import etree

_HLS_URI = re.compile(r'URI="([^"]+)"')
_DURATION = re.compile(r"P(?:0Y)?(?:0M)?(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_PLACEHOLDER = re.compile(r"\$(\w*)(?:%0(\d{1,2})d)?\$")


def parse_xml(content: bytes) -> etree._Element | None:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, recover=True)
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError:
        return None


def is_live(content: bytes) -> bool:
    """A live stream has no end, so no capture of it is whole."""
    return (b"#EXTINF" in content and b"#EXT-X-ENDLIST" not in content) or bool(
        re.search(rb"""<(?:\w+:)?MPD[^>]*\stype=["']dynamic""", content[:4096])
    )


def stream_parts(content: bytes, url: str) -> Iterator[str]:
    if b"#EXTM3U" in content[:16]:
        for line in content.decode("utf-8-sig", "replace").splitlines():
            yield from _HLS_URI.findall(line) if line.startswith("#") else [line.strip()]
    elif (root := parse_xml(content)) is not None:
        for representation in root.iter("{*}Representation"):
            # One with a faulty number or address must not cost the others.
            with suppress(ValueError, OverflowError):
                yield from _dash_parts(representation, url)


def _dash_parts(representation: etree._Element, base: str) -> Iterator[str]:
    levels = [*reversed(list(representation.iterancestors())), representation]
    template: dict[str, str] = {}
    timeline: list[etree._Element] = []
    listed: list[str] = []
    seconds = 0.0
    for level in levels:
        base = urljoin(base, (level.findtext("{*}BaseURL") or "").strip())
        length = level.get("mediaPresentationDuration") or level.get("duration") or ""
        if found := _DURATION.fullmatch(length):
            parts = zip(found.groups(), (86_400, 3600, 60, 1), strict=True)
            seconds = sum(float(amount or 0) * unit for amount, unit in parts)
        if (given := level.find("{*}SegmentTemplate")) is not None:
            template.update(given.items())
            timeline = given.findall("{*}SegmentTimeline/{*}S") or timeline
        if own := level.findall("{*}SegmentList/*"):
            listed = [part.get("media") or part.get("sourceURL") or "" for part in own]
    if "media" not in template:
        yield from (urljoin(base, part) for part in listed or [""])
        return
    values = {
        "": "$",
        "RepresentationID": representation.get("id", ""),
        "Bandwidth": representation.get("bandwidth", ""),
    }

    def filled(pattern: str) -> str:
        address = _PLACEHOLDER.sub(lambda m: values.get(m[1], "").zfill(int(m[2] or 0)), pattern)
        return urljoin(base, address)

    if "initialization" in template:
        yield filled(template["initialization"])
    end = seconds * int(template.get("timescale", 1))
    step = int(template.get("duration", 0))
    times = _times(timeline, end) if timeline else range(0, math.ceil(end), step) if step else ()
    for number, time in zip(itertools.count(int(template.get("startNumber", 1))), times):
        values |= {"Number": str(number), "Time": str(time)}
        yield filled(template["media"])


def _times(timeline: list[etree._Element], end: float) -> Iterator[int]:
    time = 0
    for entry in timeline:
        time, step, repeats = int(entry.get("t", time)), int(entry.get("d", 1)), entry.get("r", 0)
        count = int(repeats) + 1 if int(repeats) >= 0 else math.ceil((end - time) / max(step, 1))
        for _ in range(count):
            yield time
            time += step
