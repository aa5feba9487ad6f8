"""A description proposed from the file itself."""
