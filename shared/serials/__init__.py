"""Serials: which one a record belongs to, its run of issues, and the gaps in that."""
