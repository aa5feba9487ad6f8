"""Where files are kept, and what they are called there."""
