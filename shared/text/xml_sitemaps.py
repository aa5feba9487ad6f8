"""What an XML sitemap lists. ResourceSync's lists are larger, and have a streaming reader."""

from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

SITEMAP_ROOTS = ("urlset", "sitemapindex")


class SitemapEntry(NamedTuple):
    address: str  # as written
    is_sitemap: bool
    priority: float
    pictures: list[str]


def is_sitemap(root: etree._Element) -> bool:
    return str(root.tag).rpartition("}")[2] in SITEMAP_ROOTS


def sitemap_entries(root: etree._Element) -> Iterator[SitemapEntry]:
    for entry in root.iter("{*}url", "{*}sitemap"):
        try:
            priority = float(entry.findtext("{*}priority") or "")
        except ValueError:
            priority = 0.5  # the protocol's default
        yield SitemapEntry(
            (entry.findtext("{*}loc") or "").strip(),
            str(entry.tag).endswith("sitemap"),
            priority,
            [(loc.text or "").strip() for loc in entry.iterfind("*/{*}loc")],
        )
