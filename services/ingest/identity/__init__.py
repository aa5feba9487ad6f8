"""Which record a row or document belongs to, and whether it is a revision."""
