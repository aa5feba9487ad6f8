"""Finds records by their descriptions and by the text of their files."""
