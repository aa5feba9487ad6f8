"""What a crawl is asked to do, and which addresses belong to it."""
