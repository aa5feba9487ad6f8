"""Keeps a database and a store together: one identity, and positions that can be compared."""
