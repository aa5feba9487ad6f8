"""Web Scraper Cloud."""
