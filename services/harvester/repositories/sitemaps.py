"""ResourceSync documents, read as a stream."""

from collections.abc import Iterator
from itertools import chain, pairwise

from accessio.services.harvester.repositories.entries import Entry, parse_hashes
from accessio.services.harvester.repositories.faulty_xml import Element, Refused, Xml, local_name
from accessio.shared.fetching.urls import resolve
from accessio.shared.text.w3c_time import parse_time
from accessio.shared.text.xml_sitemaps import SITEMAP_ROOTS

LONGEST_URI = 8192
_MD, _LN = "{http://www.openarchives.org/rs/terms/}md", "{http://www.openarchives.org/rs/terms/}ln"
_LOC = "{http://www.sitemaps.org/schemas/sitemap/0.9}loc"
_NAMES: dict[object, str] = {
    _LOC: "loc",
    _MD: "md",
    _LN: "ln",
    _LOC.replace("}loc", "}lastmod"): "lastmod",
}


class Item:
    """An entry with all its attributes and links, or the same of a document's root."""

    __slots__ = ("links", "loc", "md", "modified", "pdf")

    def __init__(self, children: list[Element] | Element, base: str) -> None:
        self.loc = ""
        self.modified: str | None = None
        self.pdf: str | None = None
        self.md: dict[str, str] = {}
        self.links: dict[str, str] = {}
        for child in children:
            name = _NAMES.get(child.tag) or local_name(child)
            if name == "loc":
                self.loc = _address(child.text, base)
            elif name == "md":
                self.md.update(child.items())
            elif name == "lastmod":
                self.modified = child.text
            elif name == "ln":
                relation = child.get("rel", "").strip().lower()
                url = _address(child.get("href"), base)
                self.links.setdefault(relation, url)
                if relation == "describes" and (
                    child.get("type") == "application/pdf" or url.lower().endswith(".pdf")
                ):
                    self.pdf = url

    @property
    def capability(self) -> str | None:
        return self.md.get("capability", "").strip().lower() or None

    def time(self, name: str) -> float | None:
        return parse_time(self.md.get(name))

    def entry(self) -> Entry:
        md = self.md.get
        length, change = md("length", "").strip(), md("change")
        return Entry(
            self.loc,
            parse_hashes(md("hash")),
            int(length) if length.isdecimal() and len(length) < 19 else None,
            md("type"),
            parse_time(self.modified),
            parse_time(md("datetime")),
            change and change.strip().lower(),
            md("path"),
            self.pdf,
        )


class Sitemap:
    """`root` is known at once. Iterate once; that raises if the document turns out cut off."""

    def __init__(self, xml: Xml, url: str) -> None:
        if xml.kind not in SITEMAP_ROOTS:
            raise Refused(f"{xml.name} is not a ResourceSync document.")
        self.xml = xml
        self.url = url
        self.is_index = xml.kind == "sitemapindex"
        self.has_gaps = False  # an entry had no usable address
        self.has_old_changes = False
        elements = xml.elements("{*}url", "{*}sitemap")
        first = next(elements)
        top = first.getroottree().getroot()
        self.root = Item(list(top.iterchildren("{*}md", "{*}ln")), url)
        self._top, self._elements = top, chain([first], elements)

    def __iter__(self) -> Iterator[Item]:
        return self.items()

    def items(self, since: float = 0) -> Iterator[Item]:
        """Without the changes before `since`, which are most of a Change List."""
        top = self._top
        for element in self._elements:
            if element.getparent() is top:
                while element.getprevious() is not None:
                    del top[0]
                md = next(element.iterchildren(_MD), None) if since else None
                if md is not None and (parse_time(md.get("datetime")) or since) < since:
                    self.has_old_changes = True
                    continue
                item = Item(element, self.url)
                if 0 < len(item.loc) <= LONGEST_URI:
                    yield item
                else:
                    self.has_gaps = True

    @property
    def is_whole(self) -> bool:
        """Once read: whether absence from it proves anything."""
        return not self.has_gaps and not self.xml.followed_by_junk


def last_changes(changes: list[Entry]) -> list[Entry]:
    """Each resource's last change, also from lists that run newest first or in no order."""
    dated = all(change.changed is not None for change in changes)
    times = [change.changed if dated else change.lastmod for change in changes]
    # `lastmod` says nothing of order, except in lists that are merely sorted by it.
    if None not in times and (dated or not any(change.is_gone for change in changes)):
        known = [time or 0 for time in times]
        if known and known[0] > known[-1] and all(a >= b for a, b in pairwise(known)):
            changes = changes[::-1]
        if dated:
            changes = sorted(changes, key=lambda change: change.changed or 0)
    return list({change.uri: change for change in changes}.values())


def _address(text: str | None, base: str) -> str:
    """What cannot be fetched stays as it is, to fail by name."""
    text = (text or "").strip()
    return text and (resolve(text, base) or text)
