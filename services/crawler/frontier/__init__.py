"""Which addresses a crawl knows, has visited, and visits next."""
