"""A second look at a listing page that has been read. Runs in children."""

from msgspec.structs import replace

from accessio.services.harvester.scraping.doubts import addresses_in, doubts_of_page, stated_total
from accessio.services.harvester.scraping.outline import elements_of
from accessio.services.harvester.scraping.pages import ListingPage, PageLink
from accessio.shared.errors import TooLarge
from accessio.shared.html.parsing import base_url, parse_html


def checked(
    page: ListingPage, html: bytes, content_type: str | None, follows_pages: bool, is_first: bool
) -> ListingPage:
    """The page with its doubts."""
    root = parse_html(html, content_type)
    try:
        elements = elements_of(root)
    except TooLarge:
        return page
    taken = addresses_in(e.row if isinstance(e, PageLink) else e for e in page.entries)
    doubts = doubts_of_page(elements, base_url(root, page.url), taken, follows_pages, is_first)
    return replace(page, doubts=doubts, stated_total=stated_total(elements) if is_first else None)
