"""What the library collected in a period."""
