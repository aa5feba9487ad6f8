"""The process pool, and batching of small jobs."""
