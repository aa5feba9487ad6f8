"""The pages that an XML sitemap lists. Runs in children."""

import zlib

from lxml import etree

from accessio.services.harvester.scraping.extraction import is_page
from accessio.services.harvester.scraping.pages import ListingPage, PageLink, Role
from accessio.shared.errors import BadInput
from accessio.shared.html.parsing import absolute_url
from accessio.shared.sources.web_scraper import Rule
from accessio.shared.text.js_regex import first_match
from accessio.shared.text.xml_sitemaps import is_sitemap, sitemap_entries

MAX_BYTES = 64 << 20  # the protocol allows 50 MB


def read_xml_sitemap(rule: Rule, role: Role | None, url: str, body: bytes) -> ListingPage:
    """`role` is that of the listed pages, or None when they are not to be opened."""
    root = _parse(body)
    page = ListingPage(url)
    for entry in sitemap_entries(root):
        address = absolute_url(url, entry.address or None)
        if address and entry.is_sitemap:
            page.entries.append(PageLink(address, "index", rule.id))
        elif address and _is_wanted(rule, address, entry.priority):
            row = {rule.column_names[0]: address}
            page.entries.append(
                PageLink(address, role, rule.id, row) if role and is_page(address) else row
            )
    return page


def _parse(body: bytes) -> etree._Element:
    try:
        if body.startswith(b"\x1f\x8b"):
            body = zlib.decompressobj(wbits=31).decompress(body, MAX_BYTES + 1)
        if len(body) > MAX_BYTES:
            raise BadInput(f"it unpacks to more than {MAX_BYTES >> 20} MB")
        root = etree.fromstring(body.lstrip(), etree.XMLParser(resolve_entities=False))
    except (zlib.error, etree.XMLSyntaxError) as error:
        raise BadInput(f"it is not an XML sitemap: {error}") from None
    if not is_sitemap(root):
        raise BadInput("it is not an XML sitemap: it has no <urlset> or <sitemapindex>")
    return root


def _is_wanted(rule: Rule, url: str, priority: float) -> bool:
    pattern = rule.sitemap_xml_url_regex
    return priority >= rule.sitemap_xml_minimum_priority and first_match(pattern, url) is not None
