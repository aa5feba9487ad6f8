"""What services know of a record: drafts, documents, flags, MODS, and named queries."""
