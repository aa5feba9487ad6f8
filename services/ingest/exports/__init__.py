"""Copies of records for the library's own systems."""
