"""Web pages: parsing, selectors, soft 404s, and the addresses in them."""
