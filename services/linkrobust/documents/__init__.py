"""Documents and their links."""
