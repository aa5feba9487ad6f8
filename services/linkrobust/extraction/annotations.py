"""Link annotations, checked against the addresses printed beneath them."""

import ctypes
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import pypdfium2_raw as pdfium

from accessio.services.linkrobust.extraction import addresses
from accessio.services.linkrobust.extraction.found import Bands, Box, FoundLink, Problem
from accessio.services.linkrobust.extraction.page_text import PageText
from accessio.shared.text.decoding import escape_undecoded

_FOR_THE_WEB = re.compile(r"(?:https?|ftp):|www\.|(?:dx\.)?doi\.org/|10\.\d{4}", re.I)
_WELL_JOINED = 3


def annotated_links(document: Any, page: PageText) -> tuple[list[FoundLink], list[Problem]]:
    """A link that runs over several lines has an annotation for each; they become one link."""
    links: list[FoundLink] = []
    faulty: dict[str, None] = {}
    for target, boxes in _targets(document, page):
        if not (url := _url(target)):
            faulty[target] = None
            continue
        text = " ".join(" ".join(map(page.text_in, boxes)).split())
        text = text.replace("\x02", "-").replace("\ufffe", "-")
        if links and links[-1].url == url and _adjoins(links[-1].boxes[-1], boxes[0]):
            links[-1].boxes += boxes
            links[-1].text = f"{links[-1].text} {text}".strip()[: addresses.LONGEST]
        else:
            links.append(
                FoundLink(url=url, page=page.number, text=text, found_by="annotation", boxes=boxes)
            )
    return links, [
        Problem(
            page.number,
            "bad_annotation",
            f"A link leads to “{target[:100]}”, which is no web address.",
        )
        for target in faulty
    ]


def _targets(document: Any, page: PageText) -> Iterator[tuple[str, list[Box]]]:
    position, link = ctypes.c_int(), pdfium.FPDF_LINK()
    buffer = ctypes.create_string_buffer(addresses.LONGEST + 1)
    while pdfium.FPDFLink_Enumerate(page.page, position, link):
        action = pdfium.FPDFLink_GetAction(link)
        size = pdfium.FPDFAction_GetURIPath(document, action, buffer, len(buffer))
        size = size or pdfium.FPDFAction_GetFilePath(action, buffer, len(buffer))
        if size > len(buffer):
            yield f"an address of {size - 1:,} characters", []
        elif size:
            written = ctypes.string_at(buffer, size - 1)
            target = re.sub(r"(?i)^doi:\s*", "", _decoded(written).strip("\0 \t\r\n"))
            if _FOR_THE_WEB.match(target):
                yield target, _boxes(link, page.number)


def _decoded(written: bytes) -> str:
    if written.startswith(b"\xfe\xff"):
        return written.decode("utf-16", "replace")
    return escape_undecoded(written.decode("utf-8-sig", "surrogateescape"))


def _url(target: str) -> str | None:
    target = re.sub(rf"[\x00-\x1f\x7f{addresses.INVISIBLE}]|(?:%20|%0[AD])+$", "", target)
    target = re.sub(r"^https?://(?:(?:dx\.)?doi\.org/)?(?=https?://)", "", target)
    if target.count(")") > target.count("(") or target.count("]") > target.count("["):
        target = addresses.trim(target)
    return addresses.to_url(target.replace(" ", "%20"))


def _boxes(link: Any, number: int) -> list[Box]:
    area, corners = pdfium.FS_RECTF(), pdfium.FS_QUADPOINTSF()
    pdfium.FPDFLink_GetAnnotRect(link, area)
    shapes = [
        (
            (corners.x1, corners.x2, corners.x3, corners.x4),
            (corners.y1, corners.y2, corners.y3, corners.y4),
        )
        for index in range(min(pdfium.FPDFLink_CountQuadPoints(link), 100))
        if pdfium.FPDFLink_GetQuadPoints(link, index, corners)
    ]
    return [
        Box(number, *(round(edge, 2) for edge in (min(xs), min(ys), max(xs), max(ys))))
        for xs, ys in shapes or [((area.left, area.right), (area.bottom, area.top))]
    ]


def _adjoins(last: Box, following: Box) -> bool:
    height = max(last.top - last.bottom, 1)
    drop = last.bottom - following.bottom
    if abs(drop) < height / 2:
        return following.left - last.right < height
    return 0 < drop < 3 * height and following.left < last.right


def reconcile(
    annotated: list[FoundLink], printed: list[tuple[FoundLink, float]]
) -> list[FoundLink]:
    """One link where an annotation and the text beneath it mean the same address."""
    links = list(annotated)
    above = Bands((box, link) for link in annotated for box in link.boxes)
    for text, confidence in printed:
        if not any(_absorbs(link, text, confidence) for link in above.touching(text.boxes)):
            links.append(text)
    return links


def _absorbs(link: FoundLink, text: FoundLink, confidence: float) -> bool:
    target, read = _loosely(link.url), _loosely(text.url)
    covers = all(any(box.touches(own) for own in link.boxes) for box in text.boxes)
    if target == read or target in map(_loosely, text.alternatives):
        if "#" in text.url and unquote(link.url).count("#") > link.url.count("#"):
            link.url = text.url
        if len(text.boxes) > len(link.boxes) or not covers:
            link.boxes = text.boxes
    elif target.rstrip(".,;:") == read:
        link.url = text.url
    elif read.startswith(target) and len(text.boxes) > 1:
        # Word processors link only the first line of an address that was typed with a break.
        cut_short = confidence >= _WELL_JOINED and not link.url.endswith("/")
        if _spells(link) and cut_short and not covers:
            link.url, link.boxes, link.alternatives = text.url, text.boxes, text.alternatives
        elif covers and not _spells(link):
            return False
        else:
            text = link
    elif target.startswith(read) and _spells(link):
        text = link
    else:
        # A host and path without a scheme is a label, and the annotation says what for.
        return covers and not _FOR_THE_WEB.match(text.text)
    link.found_by, link.text = "text+annotation", text.text
    return True


def _loosely(address: str) -> str:
    bare = addresses.identity(addresses.spell(address).replace(" ", ""))
    return bare.removeprefix("www.").replace("-", "")


def _spells(link: FoundLink) -> bool:
    """Whether the text under an annotation is its target. Low marks may fall outside it."""
    written, target = (re.sub(r"[\W_]", "", _loosely(text)) for text in (link.text, link.url))
    return written == target
