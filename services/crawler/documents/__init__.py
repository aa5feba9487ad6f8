"""Which of a crawl's documents nobody has catalogued, and their way to review."""
