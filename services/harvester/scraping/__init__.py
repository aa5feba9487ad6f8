"""Walks a source's listing (a sitemap's pages, a feed or an API) and gives its rows."""
