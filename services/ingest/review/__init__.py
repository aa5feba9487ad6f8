"""What staff do with records."""
