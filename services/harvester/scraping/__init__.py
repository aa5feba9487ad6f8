"""Walks a source's listing (a sitemap's pages, a feed or an API) and gives its rows."""

from accessio.services.harvester.scraping.walking import PageProblem, Slice, walk

__all__ = ["PageProblem", "Slice", "walk"]
