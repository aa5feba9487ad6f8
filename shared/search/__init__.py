"""Indexes that follow the database by its journal of changes, each on its process's own disk."""
