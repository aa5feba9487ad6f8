"""Text as people write it: dates, names, encodings and spelling."""
