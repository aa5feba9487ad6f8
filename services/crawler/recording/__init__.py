"""Responses into WARC files, and back out of them."""
