"""Copies of what the database knows, kept in the store, from which it is rebuilt."""
