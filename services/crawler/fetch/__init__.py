"""Fetches a crawl's addresses, and finds the links in them."""
