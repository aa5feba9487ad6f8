"""How well a crawl's pages replay, and patches for what they lack."""
